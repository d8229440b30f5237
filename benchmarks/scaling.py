"""Time and memory at the usual size of an input and at ten times it: `python benchmarks/scaling.py [TASK...]`.

Each run has a process of its own. Time is CPU time, and memory is the rise of the peak, both counted from after a
small run of the same task. The exit status is 1 if either grows more than 15 times.
"""

import collections
import io
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import verdict

# Half as much again as proportion, since a larger input also leaves the processor's caches.
MOST_GROWTH = 15
# Smaller readings are mostly noise, and count as these.
LEAST_SECONDS, LEAST_MEGABYTES = 0.02, 4


def lines_of(template, count):
    return "".join(template.format(k=k, near=k % 50) for k in range(1, count + 1))


def script(lines):
    block = "a{near} = {k} * 2 + 1;\nif a{near} > 0\n    x(2) = abs(a{near} - 1) / 2;\nend\ntotal = total + x(end);\n"
    count = lines // 5
    return f"total = 0; x = [0 0];\n{lines_of(block, count)}assert(total == {count * (count + 1) // 2})"


def functions(lines):
    count = lines // 5
    definitions = lines_of("function y = f{k}(x)\ny = x + 1;\nend\n\n", count)
    return f"x = 0;\n{lines_of('x = f{k}(x);', count)}\nassert(x == {count})\n{definitions}"


def variables(count):
    return lines_of("v{k} = {k};\n", count) + f"assert(v{count} == {count})"


def branches(count):
    return f"x = {count};\nif x == 0\n" + lines_of("elseif x == {k}\ny = {k};\n", count) + "end\nassert(y == x)"


def number_literal(count):
    return f"x = [{lines_of('{k}.5 -1 2 3e2;', count // 4)}];\nassert(numel(x) == {count})"


def mixed_literal(count):
    rows = lines_of("'row{k}', {k}, a, NaN\n", count // 4)
    return f"a = 1; x = {{{rows}}};\nassert(numel(x) == {count})"


def long_sum(count):
    return f"f = @(x) 0{' + x' * count};\nassert(f(1) == {count})"


def delimited_text(rows):
    Path("rows.csv").write_text("n,name,value\n" + lines_of('{k},"item, {near}",{k}.25\n', rows))
    return f"t = readtable('rows.csv'); assert(height(t) == {rows})"


def json_text(count):
    Path("items.json").write_text(json.dumps([{"n": k, "at": [k, 2], "name": "item"} for k in range(count)]))
    return f"s = jsondecode(fileread('items.json')); assert(numel(s) == {count})"


def segments(count):
    """Of 1,024 elements, the least that makes one. The run is traced, and the count is checked against the trace."""
    # Sums of a constant array would be folded, and issue nothing.
    return f"x = (-1023:0)';\nfor k = 1:{count}\nx = x + 1;\nend\nassert(x(end) == {count})"


USUAL_SIZES = {
    script: 5_000,
    functions: 5_000,
    variables: 5_000,
    branches: 2_500,
    number_literal: 10_000,
    mixed_literal: 10_000,
    long_sum: 2_500,
    delimited_text: 20_000,
    json_text: 10_000,
    segments: 1_000_000,
}
TASKS = {task.__name__: task for task in USUAL_SIZES}
Cost = collections.namedtuple("Cost", "seconds megabytes")


def used():
    return Cost(time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)


def measure(task, size):
    from workbench import Session
    from workbench.lang.loops import site

    # A compiled loop would issue no segments.
    site.HOT_TIME = 1 << 62
    session = Session(device="cpu", workers=2, trace=task is segments, stdout=io.StringIO())
    Path("small.m").write_text(task(100))
    session.run("small.m")
    Path("large.m").write_text(task(size))
    before = used()
    session.run("large.m")
    cost = [after - start for after, start in zip(used(), before, strict=True)]
    if task is segments:
        with session._recorded() as history:
            assert history.dropped + len(history.segments) >= size
    return cost


def cost_of(name, size):
    command = [sys.executable, __file__, "--measure", name, str(size)]
    return Cost(*json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout))


def main(names):
    if unknown := set(names) - set(TASKS):
        return f"There is no task called {', '.join(sorted(unknown))}. The tasks are {', '.join(TASKS)}."
    print(f"{'task':16}{'usual size':>11}{'seconds':>9}{'at 10x':>8}{'ratio':>7}{'MB':>8}{'at 10x':>8}{'ratio':>7}")
    faults = []
    for name in names or TASKS:
        size = USUAL_SIZES[TASKS[name]]
        usual, large = cost_of(name, size), cost_of(name, 10 * size)
        slower = large.seconds / max(usual.seconds, LEAST_SECONDS)
        larger = large.megabytes / max(usual.megabytes, LEAST_MEGABYTES)
        times = f"{usual.seconds:9.2f}{large.seconds:8.2f}{slower:7.1f}"
        print(f"{name:16}{size:11,}{times}{usual.megabytes:8.0f}{large.megabytes:8.0f}{larger:7.1f}", flush=True)
        faults += [f"the time of {name}"] * (slower > MOST_GROWTH) + [f"the memory of {name}"] * (larger > MOST_GROWTH)
    return verdict(faults)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            print(json.dumps(measure(TASKS[sys.argv[2]], int(sys.argv[3]))))
    else:
        sys.exit(main(sys.argv[1:]))
