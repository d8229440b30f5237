"""Native code that starts OpenCL kernels and waits for them. Only the build helper imports `calls`."""


def build() -> bytes:
    from workbench.backends.opencl.driver import calls  # noqa: F401  (importing compiles)
    from workbench.native import jit

    return jit.build()
