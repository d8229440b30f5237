"""Cost-ahead placement: each device bids for a kernel, and the lowest bid gets it."""

from __future__ import annotations

from collections.abc import Callable

from workbench.trace_records import CPU, Bid
from workbench.vp import net, settings
from workbench.vp.accelerator import Accelerator
from workbench.vp.array import allocate
from workbench.vp.device import Built, DeviceError, warn_once
from workbench.vp.jobs import ISSUE_TIME, MOST_LAYOUTS, Decision, Habit, Job
from workbench.vp.launch import Kernel
from workbench.vp.layout import NONE, WORKERS

# A device is only looked for, and a kernel only built for it, once the CPU has been given this much such work.
_WORTH_LOOKING = 3_000_000
# Bids take longer than a launch. By the number of wins in a row, this many kernels follow the winner without any.
_REPEATS = (0, 3, 15, 63)
_ASKED_FOR, _ALONE = "the device was asked for", "no other device is in use"


Finder = Callable[[], "list[Accelerator] | None"]
"""Gives the devices on offer, or None while it is still looking for them."""


class Placer:
    def __init__(self, find: Finder | None = None, is_forced: bool = False) -> None:
        self._find = find
        self.is_forced = is_forced
        self.accelerators: list[Accelerator] = []  # those found so far
        self.habits: dict[int, Habit] = {}
        self._offered = 0

    def floor(self) -> int:
        """The CPU takes a kernel estimated below this without asking for bids."""
        if self._find is None:
            return net.NEVER
        return NONE if self.is_forced else ISSUE_TIME * net.crews[WORKERS].count

    def look(self) -> list[Accelerator] | None:
        """The devices on offer. The search runs in the background, and this is None until it has ended."""
        return self._find() if self._find else []

    def may_offload(self) -> bool:
        return self.is_forced or bool(self.accelerators)

    def why_unopposed(self) -> str:
        return _ALONE if self._find is None else "too small to be worth a device's launch"

    def place(self, kernel: Kernel) -> bool:
        """False where it is left to the library call that the CPU has for it."""
        target, job = kernel.target, Job(kernel)
        accelerators = self._accelerators(job)
        for accelerator in accelerators or ():
            accelerator.make_room()
        if target.buffer is None:
            target.buffer = allocate(target.size, target.dtype, may_queue=True)
        bids, offers, reason = self._collect_bids(kernel, job, accelerators)
        winner = min(offers if self.is_forced and offers else bids, key=lambda name: bids[name].total)
        faster, last = list[str](), self.habits.pop(job.key, None)
        wins = last.wins + 1 if last and last.decision.device == winner else 1
        if offers:
            reason = _ASKED_FOR if self.is_forced else _explain(winner, bids) if settings.trace else ""
            pace = bids[winner].launch + bids[winner].run
            faster = [name for name, bid in bids.items() if bid.launch + bid.run < pace]
            job.note_reuse(has_fastest_won=not faster)
            reason = self._prepare_rivals(job, [offers[name] for name in faster if name != CPU]) or reason
        again = _ASKED_FOR if self.is_forced else f"{winner} won the last bids for this work, and needs no transfer"
        if winner != CPU:
            try:
                if (built := self._kernel(job, offers[winner])) is not None:
                    habit = job.habit(Decision(winner, again, bids), wins, offers[winner], built)
                    job.issue_on(offers[winner], habit)
                    self._keep(job, habit)
                    _record(kernel, job, Decision(winner, reason, bids))
                    return True
                reason = f"the kernel for {winner} is not built yet"
            except DeviceError as error:
                warn_once(f"work moves from {winner} to the CPU: {error}", winner)
                reason = f"{winner} could not take it: {error}"
        if kernel.library_time:
            return False
        job.issue_on_cpu(winner == CPU)
        # While a faster device lacks only the data, each kernel must count towards moving them.
        if winner == CPU and accelerators and not faster and kernel.extent is None:
            self._keep(job, job.habit(Decision(CPU, again if offers else reason, bids), wins, None, None))
        _record(kernel, job, Decision(CPU, reason, bids))
        return True

    def _keep(self, job: Job, habit: Habit) -> None:
        if len(self.habits) >= MOST_LAYOUTS:
            self.habits.clear()
        self.habits[job.key], habit.record.repeats = habit, _REPEATS[min(habit.wins, len(_REPEATS)) - 1]

    def _collect_bids(
        self, kernel: Kernel, job: Job, accelerators: list[Accelerator] | None
    ) -> tuple[dict[str, Bid], dict[str, Accelerator], str]:
        """The bids, the devices that made one, and why the last of the others did not."""
        bids, offers = {CPU: job.cpu_bid()}, {}
        if kernel.extent is not None:
            return bids, {}, "its size is not known yet, and its data is on the host"
        reason = "no device is open yet" if accelerators is None else _ALONE
        for accelerator in accelerators or ():
            name = accelerator.device.name
            if accelerator.queue.is_lost or (accelerator.unbuildable and job.variety in accelerator.unbuildable):
                reason = f"{name} has failed on it"
            elif not accelerator.device.supports(kernel.plan.program):
                reason = f"{name} lacks its operations or classes"
            elif not (self.is_forced or job.repays_its_issue(accelerator, bids[CPU])):
                reason = self.why_unopposed()
            else:
                bids[name], offers[name] = job.device_bid(accelerator), accelerator
        return bids, offers, reason

    def _accelerators(self, job: Job) -> list[Accelerator] | None:
        self._offered += job.cpu_time
        if self._find is None:
            return []
        if not self.is_forced and self._offered < _WORTH_LOOKING:
            return None
        found = self._find()
        self.accelerators = found or []
        if found == []:
            self._find = None
            net.state.offload_floor = self.floor()
        return found

    def _prepare_rivals(self, job: Job, rivals: list[Accelerator]) -> str:
        """Start building for devices that lost only for want of the data, since reuse may yet send it there."""
        for accelerator in rivals:
            try:
                self._kernel(job, accelerator)
            except DeviceError as error:
                name = accelerator.device.name
                warn_once(f"work moves from {name} to the CPU: {error}", name)
                return f"{name} could not take it: {error}"
        return ""

    def _kernel(self, job: Job, accelerator: Accelerator) -> object:
        trace, device, program = settings.trace, accelerator.device, job.variety.program
        line = trace.locate() if trace else 0

        def on_built(built: Built) -> None:
            if trace:
                trace.add_build(device.name, program, built, line)

        try:
            return device.kernel(job.variety, self.is_forced, on_built)
        except DeviceError:
            accelerator.unbuildable.add(job.variety)
            raise


def _record(kernel: Kernel, job: Job, decision: Decision) -> None:
    """Of the segment that has just been issued."""
    if settings.trace:
        settings.trace.add_kernel(net.state.next_id - 1, kernel, decision, job.variety)


def _explain(winner: str, bids: dict[str, Bid]) -> str:
    rival = min((name for name in bids if name != winner), key=lambda name: bids[name].total)
    won, beat = bids[winner], bids[rival]
    causes = {
        f"{rival} is busy": beat.queued - won.queued,
        f"the data would have to move to {rival}": beat.transfer - won.transfer,
        f"a launch on {rival} costs more than it saves": beat.launch - won.launch,
        f"it runs faster than on {rival}": beat.run - won.run,
    }
    return f"lowest bid: {max(causes, key=causes.__getitem__)}"
