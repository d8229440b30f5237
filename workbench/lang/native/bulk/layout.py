"""What the routines and their callers agree on."""

from workbench.native.structs import Integer, Struct

BLOCK = 32
"""A convolution keeps this many sums in registers."""
TILE = 2048
"""It works down this many rows at a time, so that the columns under the kernel stay in the cache."""
RUNNING_SUM, RUNNING_PRODUCT, RUNNING_MAX, RUNNING_MIN = range(4)


class Convolution(Struct):
    """The sizes of the data and of the kernel, and the part of the full result that is wanted, counted from 0."""

    rows = Integer()
    columns = Integer()
    kernel_rows = Integer()
    kernel_columns = Integer()
    top = Integer()
    bottom = Integer()
    left = Integer()
    right = Integer()


class Transform(Struct):
    """NumPy's loops with their data, and an array seen as three dimensions, of which the middle one is transformed."""

    complex_loop = Integer()
    complex_data = Integer()
    real_loop = Integer()
    real_data = Integer()
    before = Integer()
    length = Integer()
    after = Integer()
    source_itemsize = Integer()
    is_inverse = Integer()
