"""Turns recipes into segments."""

from __future__ import annotations

import weakref

from workbench.trace_records import NOT_FUSED
from workbench.vp import net, settings, threads
from workbench.vp.array import Array, make_fit
from workbench.vp.device import Built
from workbench.vp.forms import Plan
from workbench.vp.layout import BLANK, ISSUED, NEEDS_MEMORY, NEEDS_ROOM, NO_KEY, NOT_NEGATIVE, PLACED, WORKERS, Variant
from workbench.vp.signs import launching

deferred: dict[object, weakref.ref[Array]] = {}
"""Recipes that variables hold, by the statement that made them."""


def store(recipe: Array, extent: Array | None = None, extent_level: int = 0, why: str = "") -> Array:
    """Issue the segment that computes a recipe, which becomes a stored array. `why` says what ended its fusion."""
    key = net.store_quickly(recipe, why) if extent is None else NO_KEY
    if key != ISSUED:
        make_fit(recipe.size, recipe.dtype)
        kernel = Kernel(recipe, recipe, True, why and NOT_FUSED + why, key, extent, extent_level)
        kernel.issue()
        _mark_stored(recipe, kernel)
    return recipe


def stored(array: Array, why: str) -> Array:
    """The same for an array that may be stored already."""
    return array if array.leaves is None else store(array, why=why)


def store_on_device(recipe: Array, library_time: float) -> bool:
    """The same, but only if a device outbids a library call that takes this long on one core."""
    make_fit(recipe.size, recipe.dtype)
    kernel = Kernel(recipe, recipe, True, "", NO_KEY)
    kernel.library_time = library_time
    if is_issued := settings.placer.place(kernel):
        _mark_stored(recipe, kernel)
    return is_issued


def _mark_stored(recipe: Array, kernel: Kernel) -> None:
    if kernel.is_not_negative:
        recipe.facts = (recipe.facts or 0) | NOT_NEGATIVE
    recipe.form = recipe.form.leaf
    recipe.leaves = recipe.domain = None
    recipe.uses = 0


def launch(value: Array, target: Array, is_blank: bool = True, note: str = "") -> None:
    """Issue `target = value`. A target with no buffer gets one; a blank one's buffer holds nothing worth keeping."""
    if (key := net.launch_quickly(value, target, note, is_blank)) != ISSUED:
        Kernel(value, target, is_blank, note, key).issue()


class Kernel:
    """A launch that needs more than the quick path: a plan, room, memory, a device's bid, or a new job in the trace."""

    library_time = 0.0  # unless 0, the CPU has a library call for it, and only a device may run the kernel

    def __init__(
        self,
        value: Array,
        target: Array,
        is_blank: bool,
        note: str,
        job_key: int,
        extent: Array | None = None,
        extent_level: int = 0,
    ) -> None:
        leaves = value.leaves or (value,)
        pattern = net.pattern_of(leaves)
        self.plan, _, self.is_not_negative = launching(value.form, pattern)
        self.inputs = net.inputs_of(leaves, pattern)
        self.target = target
        self.domain, self.axis = value.domain or (target.shape, -1)
        self.is_blank = is_blank
        self.note = note
        self.job_key = job_key
        self.extent = extent
        self.extent_level = extent_level

    def issue(self) -> None:
        threads.start(WORKERS)
        net.state.is_quick = True
        if self.extent is not None or not self.submit(is_placed=False):
            settings.placer.place(self)

    def submit(self, is_placed: bool) -> bool:
        """Issue it on the CPU, or as a habit says. False where it is not yet placed and there must be bids."""
        extent = 0 if self.extent is None else net.block_of(self.extent.buffer)
        arguments = self.plan.address, self.inputs, self.target, self.domain, self.axis
        manner, has_reclaimed = PLACED * is_placed | BLANK * self.is_blank, False
        while (status := net.submit(*arguments, manner, extent, self.extent_level)) < 0:
            if status == NEEDS_ROOM:
                net.make_room()
            elif status != NEEDS_MEMORY:
                return False
            elif has_reclaimed:
                raise MemoryError
            else:
                reclaim_memory()
                has_reclaimed = True
        identity, has_turned_hot = divmod(status, 2)
        if has_turned_hot:
            _specialise(self.plan)
        if settings.trace and not is_placed:
            habit = net.object_at(net.segment_record(identity).payload)
            settings.trace.add_kernel(identity, self, *((habit.decision, habit.variety) if habit else ()))
        return True


def reclaim_memory() -> None:
    net.drain("memory")
    net.trim_pool(0)


def _specialise(plan: Plan) -> None:
    variant, trace = Variant(net.state.hot_variant), settings.trace
    net.state.hot_variant = 0
    line = trace.locate() if trace else 0

    def deliver(address: int, built: Built) -> None:
        variant.kernel[0] = address
        if trace:
            trace.add_build("cpu", plan.program, built, line)

    settings.host.specialise(plan.program, variant, deliver)
