"""The text of `workbench devices`."""

from __future__ import annotations

from workbench.backends.cpu.device import the_cpu
from workbench.backends.opencl import discovery
from workbench.vp.processor import core_count


def report() -> str:
    cpu = the_cpu()
    lines = [
        f"cpu      {cpu.description}, {core_count()} cores",
        f"         each core: {1 / cpu.rates.per_weight:.0f} G operations/s, {1 / cpu.rates.per_byte:.0f} GB/s",
    ]
    found = discovery.find(gpus_only=False)
    for name, description, accelerator, problem in found:
        lines.append(f"{name:9}{description}")
        if accelerator is None:
            lines.append(f"         not used: {problem}")
            continue
        rates = accelerator.device.rates
        lines.append(
            f"         {1 / rates.per_weight:.0f} G operations/s, {1 / rates.per_byte:.0f} GB/s, "
            f"{rates.launch / 1e3:.0f} us a launch, upload {1 / rates.per_uploaded_byte:.1f} GB/s, "
            f"download {1 / rates.per_downloaded_byte:.1f} GB/s"
        )
        if not accelerator.device.is_gpu:
            lines.append(
                "         this is the CPU itself, so only --device opencl uses it, and only where there is no GPU"
            )
    return "\n".join(lines if found else [*lines, "No OpenCL device was found."])
