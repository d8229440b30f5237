"""A quick seeded share of the random programs. `python tests/differential` runs as many as wanted."""

import shutil
from collections import Counter

import pytest
from differential import comparison, octave
from differential.programs import draw, programs
from differential.rounds import described

from workbench.vp import expressions, writes
from workbench.vp.array import Array
from workbench.vp.forms import F64, operation


def assert_same(chosen, name):
    tally = Counter()
    for program, way, found in comparison.check(chosen, [name], tally):
        pytest.fail(f"{found}\n{described(program, way)}")
    return tally


def test_on_1_2_and_8_workers():
    tally = assert_same(draw(programs(), 150, 1), "net")
    assert tally["ended in an error"] < 20
    paths = "net", "base kernel", "fused", "split", "shared pass", "renamed", "caught an error"
    assert min(tally[path] for path in paths) > 10


def test_in_compiled_loops():
    tally = assert_same(draw(programs(has_loop=True), 50, 2), "loops")
    assert tally["compiled loop"] > 15
    assert tally["side exit"]
    assert tally["batches"]


def test_in_specialised_kernels():
    assert assert_same(draw(programs(), 4, 3), "specialised")["specialised kernel"]


def test_on_opencl():
    assert assert_same(draw(programs(), 2, 4), "opencl")["OpenCL"]


@pytest.mark.skipif(not shutil.which(octave.COMMAND[0]), reason="GNU Octave is not installed")
def test_against_octave():
    chosen, tally = draw(programs(is_portable=True), 20, 5), Counter()
    # The two have different random numbers.
    *found, control = octave.differences([*chosen, chosen[0]._replace(body="o1 = rand;")], tally)
    assert found == [""] * len(chosen)
    assert control.startswith("o1: number 1")
    assert tally["ended in an error"] < 5


def first_difference():
    chosen = draw(programs(), 200, 1)
    found = (one for program in chosen for one in comparison.check([program], ["net"], Counter()))
    program, way, _ = next(found)
    return program, way


def test_a_fault_in_renaming_is_caught(monkeypatch):
    """A write goes into memory that another variable still holds."""
    monkeypatch.setattr(writes, "_claim", lambda *_: True)
    program, way = first_difference()
    shorter = comparison.reduced(program, lambda program: comparison.differs(program, way))
    assert len(shorter.body) < len(program.body)
    monkeypatch.undo()
    assert not comparison.differs(program, way)


def test_a_fault_in_fusion_is_caught(monkeypatch):
    """A fused division becomes a product with the reciprocal, which changes no more than the last bit."""
    fuse = expressions._fuse

    def faulty(op, operands, shape, size):
        if op.name == "divide" and op.result == F64 and any(type(one) is Array and one.leaves for one in operands):
            op, operands = operation("times", F64, F64), (operands[0], fuse(op, (1.0, operands[1]), shape, size))
        return fuse(op, operands, shape, size)

    monkeypatch.setattr(expressions, "_fuse", faulty)
    program, way = first_difference()
    monkeypatch.undo()
    assert not comparison.differs(program, way)
