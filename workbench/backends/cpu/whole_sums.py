"""Sums of integers or logicals that were converted to double, as in `sum(mask)` and `mean(image(:))`.

Every partial sum of a chunk is exact, so adding the integers first gives the same bits, and saves the conversions.
"""

from __future__ import annotations

from workbench.backends.lowering import Fold, Lowered, State
from workbench.backends.primitives import F64, I32, Term, constant


class WholeSum(Fold):
    """Of 32-bit integers it keeps a sum that wraps, and the sum of their upper halves, which does not."""

    def __init__(self, whole: Term) -> None:
        self.locates = False
        self.summand: State = (whole.to(I32), (whole >> 16).to(I32))[: 2 if whole.dtype.itemsize == 4 else 1]
        self.initial = tuple(constant(0, I32) for _ in self.summand)

    def merge(self, earlier: State, later: State) -> State:
        return tuple(first + second for first, second in zip(earlier, later, strict=True))

    def result(self, state: State) -> Term:
        if len(state) == 1:
            return state[0].to(F64)
        wrapped, upper = state
        return upper.to(F64) * 2.0**16 + (wrapped - (upper << 16)).to(F64)


def whole_sum(reduction: str | None, lowered: Lowered) -> WholeSum | None:
    element = lowered.element
    if reduction != "sum" or not isinstance(element, Term) or (element.primitive, element.dtype) != ("convert", F64):
        return None
    (source,) = element.arguments
    return WholeSum(source) if source.dtype.kind in "biu" and source.dtype.itemsize <= 4 else None
