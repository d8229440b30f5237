"""Memory, a disk or a device that runs out is an error that can be caught, or costs time; nothing is lost."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest
from net_support import StandIn, bench_with, segments
from process_support import run, run_python

from workbench.backends.opencl import discovery, kernels
from workbench.backends.opencl.device import OpenCLDevice
from workbench.vp import memory
from workbench.vp.device import DeviceError

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")

GREEDY = [
    "x = rand(4e6, 1)",
    "x = sin(kept(:) + (1:2000))",
    "x = sort(rand(3e6, 1))",
    "x = fft(rand(1500))",
    "x = rand(2000, 20) * rand(20, 2000)",
    "x = (triu(rand(2000)) + 99 * eye(2000)) \\ ones(2000, 1) * ones(1, 2000)",
    "x = [kept(:) + (1:999), kept(:) - (1:999)]",
    "x = []; x(4e6) = 1",
    "x = zeros(2000); x(1) = 1",
    "x = repmat('ab', 1, 1e7)",
    "x = cell(2000)",
    "x = find(rand(4e6, 1) > 0.1)",
    "x = zeros(1, 0); for j = 1:3e6, x(end + 1) = j; end",
]
FILL = """
clear hoard x, hoard = {{}};
try
    for k = 1:100, {}; hoard{{end + 1}} = x; end
catch problem
    clear hoard x, fprintf('%s %d\\n', problem.identifier, sum(kept(:) + ones(1600, 1)));
end
"""


@on_linux
def test_under_a_cap_on_address_space():
    """As `ulimit -v` sets it. Libraries are loaded first, since they need many addresses."""
    status, output, errors = run_python(f"""
        import resource
        from workbench import Session
        session = Session(device="cpu")
        session.eval("kept = magic(40); x = sort(fft(rand(600) \\\\ rand(600) * rand(600)));")
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + (300 << 20), resource.RLIM_INFINITY))
        for greedy in {GREEDY!r}:
            session.eval({FILL!r}.format(greedy))
    """)
    assert (status, output.splitlines()) == (0, ["MATLAB:nomem 1282400"] * len(GREEDY)), errors


@on_linux
@pytest.mark.parametrize("greedy", [one for one in GREEDY if "repmat" not in one])
def test_under_a_cap_that_the_system_enforces_by_killing(greedy, bench, monkeypatch):
    bench.eval("kept = magic(40);")
    most = memory._resident() + (200 << 20)
    monkeypatch.setattr(memory, "limit", lambda: most)
    assert bench.output(FILL.format(greedy)) == "MATLAB:nomem 1282400\n"
    assert bench["k"] < 15


@pytest.mark.parametrize(
    ("groups", "files"),
    [
        ("0::/jobs/7", {"jobs/7/memory.max": "max", "jobs/memory.max": 1 << 30}),
        ("0::/", {"memory.max": 1 << 30}),
        ("4:memory:/outside/view\n0::/", {"memory/memory.limit_in_bytes": 1 << 30}),
    ],
)
def test_the_cap_of_a_container_or_a_job_is_found(groups, files, tmp_path, monkeypatch):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in {**files, "proc/self/cgroup": groups, "proc/meminfo": "SwapTotal: 0 kB"}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(memory, "_ROOT", tmp_path)
    assert memory.limit.__wrapped__() == int(0.95 * 2**30)


WRITERS = {
    "a.mat": "save(name, 'A')",
    "b.mat": "save(name, 'A', '-v6')",
    "c.mat": "save(name, 'A', '-v7.3')",
    "d.mat": "save(name, 'A', '-append')",
    "e.mat": "m = matfile(name, 'Writable', true); m.A = A",
    "f.txt": "save(name, 'A', '-ascii')",
    "g.csv": "writematrix(A, name)",
    "h.png": "imwrite(A, name)",
    "i.wav": "audiowrite(name, A(:), 8000)",
    "j.txt": "writelines(string(A(:)), name)",
    "k.csv": "csvwrite(name, A)",
    "l.xlsx": "writematrix(A, name)",
}


@on_linux
def test_a_disk_that_fills_during_a_write_leaves_the_old_file_whole(bench):
    """A limit on the size of files fails each library's own writes, part of the way."""
    for name, writer in WRITERS.items():
        bench.eval(f"A = 0.5; name = '{name}'; {WRITERS['a.mat'] if 'append' in writer else writer};")
    before = {name: Path(name).read_bytes() for name in os.listdir()}
    attempts = [f"name = '{name}'; try, {writer}; catch e, disp(e.message), end" for name, writer in WRITERS.items()]
    script = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (15000, 15000)); import workbench.__main__"
    status, output, errors = run("eval", "\n".join(["A = rand(200);", *attempts]), python=("-B", "-c", script))
    assert (status, errors) == (0, "")
    for name, message in zip(WRITERS, output.splitlines(), strict=True):
        assert name in message and "please report" not in message
    assert {name: Path(name).read_bytes() for name in os.listdir()} == before


def test_a_kernel_that_the_driver_cannot_build_runs_on_the_cpu(monkeypatch, capsys):
    device = OpenCLDevice("spoilt", discovery.usable(gpus_only=False)[0].device._device)
    monkeypatch.setattr(device._builder, "_load", lambda _: None)
    render = kernels.render
    monkeypatch.setattr(kernels, "render", lambda variety: f"{render(variety)} this is not C")
    bench = bench_with(device, is_forced=True)
    assert bench.output("x = 2 * (1:5000); y = x + 1; fprintf('%d', sum(y))") == "25010000"
    assert capsys.readouterr().err.count("warning") == 1


def test_a_device_that_fills_up_hands_its_values_and_its_work_to_the_cpu(capsys):
    device, granted = StandIn("filling"), []

    def allocate(size):
        if len(granted) == 3:
            raise DeviceError("it is full")
        granted.append(size)
        return device._real.allocate(size)

    device.allocate = allocate
    bench = bench_with(device, is_forced=True)
    bench.eval("c = {2 * (1:5000)};\nfor k = 2:6\nc{k} = c{k - 1} + k;\nend\nlast = c{6} - c{1};")
    np.testing.assert_array_equal(bench["last"], np.full((1, 5000), 20.0))
    assert [one.device for one in segments(bench, "c{k} =") if one.kind == "kernel"] == ["filling"] * 2 + ["cpu"] * 3
    assert capsys.readouterr().err.count("warning") == 1
