"""Whatever happens to the kernel cache or to the compiler's process costs time, and nothing else."""

import errno
import gc
import os
import platform
import random
import shutil
import signal
import time
from pathlib import Path

import pytest
from loop_support import eager_compilation
from process_support import PATIENCE, finish, run, run_python, start
from support import Bench, await_specialised_kernels

from workbench.backends.cpu import specialiser
from workbench.backends.cpu.device import the_cpu
from workbench.native import cache, modules
from workbench.vp import device

# A hot kernel, a compiled loop and a loop for a rare class, with results that are whole numbers.
WORK = """
x = mod(1:200000, 7); for k = 1:40, x = mod(3 * x + k, 11); end
t = 0; for k = 1:300000, t = t + mod(k, 5); end
fprintf('%d %d %d', sum(x), t, sum(int8(1:2000) / 2 > 3))
"""
QUICKEST_TO_BUILD = "backends.cpu.interpreter"


@pytest.fixture(scope="module")
def answer():
    return Bench(sequential=True).output(WORK)


@pytest.fixture
def warm(tmp_path):
    """A copy of the engine's own modules from the tests' cache, since building them all takes seconds."""
    (folder := tmp_path / "cache").mkdir()
    for module in modules.ALL:
        shutil.copy(cache.folder() / modules._entry(module), folder)
    return folder


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKBENCH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_eight_processes_share_a_cold_cache_for_a_generic_cpu(tmp_path, answer):
    """Without fused multiply-add or wide vectors, too, the bits are the same."""
    bits = "y = sin(1:5000) .* exp((1:5000) / 900); fprintf(' %bx', sum(y), norm(y(1:3)))"
    options = {"WORKBENCH_CACHE": str(tmp_path / "cache"), "WORKBENCH_CPU": "generic"}
    results = [finish(one) for one in [start("eval", WORK + bits, "--device", "cpu", **options) for _ in range(8)]]
    assert [result[:2] for result in results] == [(0, answer + Bench().output(bits))] * 8
    assert {errors for _, _, errors in results} - {""} == {
        "workbench: building kernels for this machine; this happens once.\n"
    }
    assert run("eval", "x = 1;", **options) == (0, "", "")


def test_a_damaged_cache_is_mended(warm, answer):
    awaiting = f"""
        from workbench import Session
        from workbench.backends.cpu.device import the_cpu
        Session(device="cpu").eval({WORK!r})
        assert the_cpu().specialiser.wait_until_idle({PATIENCE})
    """
    assert run_python(awaiting, WORKBENCH_CACHE=str(warm)) == (0, answer, "")
    whole = {modules._entry(module) for module in modules.ALL if QUICKEST_TO_BUILD not in module.name}
    entries = sorted(path for path in warm.iterdir() if path.name not in whole)
    assert {path.name.partition("_")[0] for path in entries} >= {"kernel", "loop"}
    for number, path in enumerate(entries):
        data = path.read_bytes()
        flipped = data[:-9] + bytes([data[-9:][0] ^ 1]) + data[-8:]
        path.write_bytes([data[: len(data) // 2], flipped, b"", os.urandom(len(data))][number % 4])
    assert run_python(awaiting, WORKBENCH_CACHE=str(warm))[:2] == (0, answer)
    assert run("eval", WORK, WORKBENCH_CACHE=str(warm)) == (0, answer, "")


def test_an_entry_under_another_name_is_not_taken(own_cache):
    cache.write("first.o", b"code")
    shutil.copy(own_cache / "first.o", own_cache / "second.o")
    assert (cache.read("first.o"), cache.read("second.o")) == (b"code", None)


def test_a_full_cache_is_one_warning(warm, answer):
    """A limit of no bytes on files fails each write for real, in the helpers too."""
    next(warm.glob(f"{QUICKEST_TO_BUILD}-*")).unlink()
    before = set(os.listdir(warm))
    script = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)); import workbench.__main__"
    status, output, errors = run("eval", WORK, python=("-B", "-c", script), WORKBENCH_CACHE=str(warm))
    assert (status, output, errors.count("warning")) == (0, answer, 1)
    assert f"cannot be kept in {warm}" in errors
    assert {name for name in set(os.listdir(warm)) - before if not name.endswith(".partial")} <= {"build.lock"}


def test_a_read_only_cache_is_still_read(own_cache, monkeypatch):
    """Permissions do not bind the superuser, who often runs tests, so the system's refusal is played."""

    def refuse(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    cache.write("old.o", b"code")
    for name in ("os.utime", "pathlib.Path.write_bytes", "pathlib.Path.mkdir", "pathlib.Path.unlink"):
        monkeypatch.setattr(name, refuse)
    with cache.building():
        assert (cache.write("new.o", b"code"), cache.read("new.o"), cache.read("old.o")) == (False, None, b"code")


def test_a_file_in_place_of_the_folder_is_left_alone(own_cache):
    own_cache.write_text("mine")
    with cache.building():
        assert (cache.write("new.o", b"code"), cache.read("new.o"), own_cache.read_text()) == (False, None, "mine")


def test_a_suspended_builder_does_not_hold_others_up_for_ever(own_cache, monkeypatch):
    monkeypatch.setattr(cache, "_LOCK_SECONDS", 0.1)
    with cache.building(), cache.building():
        assert cache.write("new.o", b"code")


def test_the_cache_stays_bounded_and_keeps_what_is_used_and_what_is_not_its_own(own_cache, monkeypatch):
    monkeypatch.setenv("WORKBENCH_CACHE_MB", "1")
    names, sizes = [f"kernel_{cache.digest(str(number))}.o" for number in range(300)], random.Random(0)
    cache.write(names[0], b"used")
    (own_cache / "thesis.o").write_text("mine")
    os.utime(own_cache / "thesis.o", (0, 0))
    for number, name in enumerate(names[1:]):
        cache.write(name, bytes(sizes.randrange(40_000)))
        os.utime(own_cache / name, (number, number))
        assert cache.read(names[0]) == b"used"
        assert sum(path.stat().st_size for path in own_cache.iterdir()) <= 1 << 20
    assert (own_cache / "thesis.o").exists()
    assert [name for name in names[1:] if cache.read(name) is not None][-20:] == names[-20:]


def new_loop(compiler, delivered):
    """Ask for code that no cache has."""
    text = f"define void @loop(ptr %a, ptr %b) {{\n  ret void\n}}\n; {os.urandom(8).hex()}\n"
    compiler.request(("loop", text, []), lambda function, _: delivered.append(function))


def kill_helper(compiler):
    deadline = time.monotonic() + PATIENCE
    while not (helper := compiler.helper):
        assert time.monotonic() < deadline
        time.sleep(0.001)
    helper.send_signal(signal.SIGKILL)
    return helper


def test_a_killed_compiler_is_replaced_and_its_work_is_not_lost(answer, capsys):
    compiler, delivered = the_cpu().specialiser, []
    for _ in range(3):
        new_loop(compiler, delivered)
    killed = kill_helper(compiler)
    new_loop(compiler, delivered)
    assert Bench().output(WORK) == answer
    await_specialised_kernels()
    assert len(set(delivered) - {0}) == 4 and compiler.helper is not killed
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("python", ["/absent/python", shutil.which("false")])
def test_a_compiler_that_never_works_is_given_up_with_one_warning(python, answer, monkeypatch, capsys):
    monkeypatch.setattr("sys.executable", python)
    monkeypatch.setattr(device, "_warned", set())
    monkeypatch.setattr(the_cpu(), "specialiser", compiler := specialiser.Specialiser())
    new_loop(compiler, delivered := [])
    assert compiler.wait_until_idle(PATIENCE)
    assert (Bench().output(WORK), delivered, capsys.readouterr().err.count("warning")) == (answer, [], 1)


def test_loaded_code_is_bounded(monkeypatch, capsys):
    monkeypatch.setattr(specialiser, "MOST_LOADED", 0)
    new_loop(the_cpu().specialiser, delivered := [])
    await_specialised_kernels()
    assert not delivered and "until a restart" in capsys.readouterr().err


def test_a_loop_is_unloaded_with_its_function():
    bench, loaded = Bench(), the_cpu().specialiser._loaded
    earlier = set(loaded)
    for number in range(2, 6):
        Path("edited.m").write_text(f"function t = edited\nt = 0;\nfor k = 1:50, t = t + {number} * k + 0.375; end\n")
        with eager_compilation() as record:
            assert bench.output("clear edited, fprintf('%g', edited)") == f"{number * 1275 + 18.75:g}"
        assert record.exits == [0]
    gc.collect()
    assert len(set(loaded) - earlier) == 1


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="the allocator is glibc's")
def test_memory_below_a_late_object_goes_back_to_the_system():
    status, output, _ = run_python("""
        import psutil
        from workbench.allocator import return_freed_memory
        blocks = [bytes([k % 9 + 1]) * 50_000 for k in range(4000)]
        del blocks[:-1]
        before = psutil.Process().memory_info().rss
        return_freed_memory()
        print((before - psutil.Process().memory_info().rss) >> 20)
    """)
    assert status == 0 and int(output) > 150


def test_a_first_build_that_is_killed_says_so(warm):
    next(warm.glob(f"{QUICKEST_TO_BUILD}-*")).unlink()
    Path("dying").write_text("#!/bin/sh\nkill -9 $$\n")
    Path("dying").chmod(0o755)
    script = "import sys; sys.executable = './dying'; import workbench.__main__"
    status, _, errors = run("eval", "1", python=("-c", script), WORKBENCH_CACHE=str(warm))
    assert status == 1 and errors.endswith("its process was killed, perhaps for want of memory\n")
