"""Sparse sums and Cholesky factors in native code. Only the build helper imports its modules, but for `layout`."""


def build() -> bytes:
    from workbench.lang.native.sparse import fronts, ordering, sums  # noqa: F401  (importing compiles)
    from workbench.native import jit

    return jit.build(vectorises=True)
