"""Mixed work in one desktop, for a long time: `python benchmarks/soak.py [MINUTES]`. It takes 20 by default.

It reports the memory of the kernel and of the window, and the size of the cache, and then what both use when idle.
It fails if memory goes on growing, if the cache passes its bound, or if either takes 1% of a core to do nothing.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from desktop import Desktop, offscreen_without_display
from timing import verdict

REPORTS = 20
IDLE_SECONDS = 30
# Over the second half of the run.
MOST_GROWTH = 0.05
# Small, so that the run reaches it.
CACHE_MEGABYTES = 3
FUNCTIONS = ("sin", "cos", "abs", "tanh", "atan", "floor", "sign")

EDITED = """function total = edited(n)
total = 0;
for k = 1:n
    total = total + mod(k, {number} + 2) * {number};
end
end
"""
CLASS = """classdef Counter < handle
    properties
        count = {number}
        payload = rand(200)
    end
    methods
        function bump(self), self.count = self.count + 1; end
    end
end
"""
# Each must end by printing nothing but what it is expected to; `{number}` is the round's, so the text is always new.
WORK = (
    ("A = rand(600 + {extra}); for k = 1:30, A = {first}({second}(A) + k) .* A; end, s = sum(A(:));", ""),
    ("B = A \\ (A + eye(size(A))); F = fft2(A); [~, order] = sort(A(:));", None),
    ("assert(edited(3e5) == sum(mod(1:3e5, {number} + 2)) * {number})", ""),
    ("c = Counter; c.bump(); assert(c.count == {number} + 1); clear c classes", ""),
    ("for k = 1:300, eval(sprintf('v = %d + k;', {number} * 1000 + k)); end, f = str2func('@(x) x + {number}');", ""),
    ("figure(1); plot(cumsum(randn(20000, 3))); title('round {number}'); legend('a', 'b', 'c'); drawnow", ""),
    ("h = figure; surf(peaks(40)); colorbar; drawnow; saveas(h, 'surface.png'); close(h)", ""),
    ("figure(2); imagesc(A); h = animatedline; for k = 1:20, addpoints(h, k, k); drawnow; end", ""),
    ("T = table((1:500)', rand(500, 1)); writetable(T, 't.csv'); U = readtable('t.csv'); save data A U, load data", ""),
    ("m = containers.Map; for k = 1:500, m(sprintf('%d-%d', k, {number})) = k; end", ""),
    ("[t, y] = ode45(@(t, y) [y(2); -y(1)], [0 20], [1 {number}]); r = regexp('a{number}', 'a{number}', 'match');", ""),
    ("for k = 1:200, try, error('soak:it', 'failure %d', k); catch problem, end, end", ""),
    ("fprintf('line %d\\n', 1:300)", "line 300"),
    ("missing_{number}(A)", "no variable or function"),
    ("x = (1 + ;", "^"),
    ("edited(ones(2), A, A)", "Error"),
)
STOPPED = "while true, A = sin(A) + 1; end"


def one_round(desktop, number):
    Path("edited.m").write_text(EDITED.format(number=number))
    Path("Counter.m").write_text(CLASS.format(number=number))
    first, second = (FUNCTIONS[digit] for digit in divmod(number % len(FUNCTIONS) ** 2, len(FUNCTIONS)))
    # Every stretch of rounds has arrays of all sizes, so that the stretches can be compared.
    extra = 77 * number % 200
    # Recording for a few rounds, and then starting afresh. Left on, it keeps a million segments.
    timeline = desktop.window.panes["Timeline"]
    if number % 6 == 0:
        timeline.reveal(takes_focus=False)
    elif number % 6 == 3:
        timeline.recording.clear()
        timeline.dock.close()
    for template, expected in WORK:
        code = template.format(number=number, first=first, second=second, extra=extra)
        desktop.run(code)
        printed = desktop.prompt.box.toPlainText().rpartition(code)[2].removesuffix(">> ").strip()
        assert expected is None or (expected in printed if expected else not printed), f"{code}\n{printed}"
    desktop.stall_and_stop(STOPPED, 0.1)


def cache_megabytes():
    return sum(file.stat().st_size for file in os.scandir(os.environ["WORKBENCH_CACHE"])) / 2**20


def idle_shares(processes):
    """Of a core. The waits of `Desktop` keep a fast timer, which this must not."""
    from PySide6.QtCore import QEventLoop, QTimer

    def used_after(seconds):
        loop = QEventLoop()
        QTimer.singleShot(1000 * seconds, loop.quit)
        loop.exec()
        return np.array([sum(process.cpu_times()[:2]) for process in processes])

    before = used_after(3)
    return (used_after(IDLE_SECONDS) - before) / IDLE_SECONDS


def main(minutes):
    desktop = Desktop()
    desktop.run("clc")  # by its end, the kernels are built
    processes = {"kernel": psutil.Process(desktop.window.kernel.process.pid), "window": psutil.Process()}
    print("minutes  rounds  kernel MB  window MB  cache MB  threads  open files")
    started, samples = time.monotonic(), []
    for report in range(1, REPORTS + 1):
        first = len(samples)
        while len(samples) == first or time.monotonic() - started < 60 * minutes * report / REPORTS:
            one_round(desktop, len(samples))
            samples.append([*(one.memory_info().rss / 2**20 for one in processes.values()), cache_megabytes()])
        kernel, window, cache = np.median(samples[first:], axis=0)
        counts = f"{processes['kernel'].num_threads():9}{len(processes['kernel'].open_files()):12}"
        spent = (time.monotonic() - started) / 60
        print(f"{spent:7.1f}{len(samples):8}{kernel:11.0f}{window:11.0f}{cache:10.1f}{counts}", flush=True)
    desktop.window.panes["Timeline"].reveal(takes_focus=False)
    faults = ["the cache's bound"] * (max(sample[2] for sample in samples) > 1.25 * CACHE_MEGABYTES)
    tenths = [np.median(part, axis=0) for part in np.array_split(samples, 10)]
    for name, growth, share in zip(processes, tenths[9] / tenths[4] - 1, idle_shares(processes.values()), strict=False):
        print(f"The {name}'s memory changed by {growth:+.1%} in the second half. Idle, it uses {share:.2%} of a core.")
        faults += [f"the {name}'s memory"] * bool(growth > MOST_GROWTH) + [f"the idle {name}"] * bool(share >= 0.01)
    desktop.window.shut_down()
    return verdict(faults)


if __name__ == "__main__":
    offscreen_without_display()
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {name: os.path.join(folder, name) for name in ("WORKBENCH_DATA", "WORKBENCH_CACHE")}
        os.environ["WORKBENCH_CACHE_MB"] = str(CACHE_MEGABYTES)
        os.chdir(folder)
        status = main(float(sys.argv[1]) if sys.argv[1:] else 20)
    sys.exit(status)
