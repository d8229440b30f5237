"""The basic random numbers, and their seeds."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from workbench.lang import runtime
from workbench.lang.conversion import apply, cast, real_type
from workbench.lang.errors import MatlabError
from workbench.lang.values import CLASS_NAMES, Value, as_text, normal, numel
from workbench.library import arguments
from workbench.library.core.ordering import stable_order
from workbench.library.registry import builtin, call
from workbench.library.stats.streams import GENERATORS, Global, Stream, generator_name, read_seed, split_stream
from workbench.vp.array import NDArray
from workbench.vp.forms import BOOL

_OLD_WORDS = ("seed", "state", "twister")


def _old_control(user: str, stream: Stream, given: Sequence[Value]) -> Value:
    """rand('seed', S) and its like. As in old releases, rand and randn are seeded apart."""
    word, is_uniform = arguments.choice(given[0], user, _OLD_WORDS), user == "rand"
    if len(given) > 2:
        raise arguments.invalid(user, f"one value after '{word}'", given[2])
    if len(given) == 1 and word != "seed":
        return stream.state()
    if len(given) == 2 and numel(given[1]) > 1:
        stream.restore(given[1], user, twister=is_uniform, counter=not is_uniform or stream.generator != "twister")
        return None
    if len(given) == 1:
        # One number cannot hold the state, so go on from a new seed that can be given back.
        seed = float(np.random.SeedSequence(stream.state().ravel()).generate_state(1)[0])
    elif not math.isfinite(seed := arguments.number(given[1], user, "a seed or a saved state")):
        raise arguments.invalid(user, "a finite seed", seed)
    if is_uniform:
        stream.generator = "twister"
        stream.seed_twister(int(seed) % 2**32)
    else:
        stream.seed_counter(int(seed) % 2**32)
    return seed if len(given) == 1 else None


def _is_old_control(given: Sequence[Value]) -> bool:
    return bool(given) and type(given[0]) is not float and (as_text(given[0]) or "").lower() in _OLD_WORDS


@builtin("X = rand(M, N, ..., CLASS)")
def rand(*given: Value) -> Value:
    """Numbers spread evenly between 0 and 1. A RandStream may come first.

    The old forms rand('seed', S), rand('state', S) and rand('twister', S) seed it, as rng does.

    >> rng(0); disp(rand)
        0.8147
    """
    stream, given = split_stream(given)
    if not given and stream.generator == "twister":
        return stream.twister.random()
    if _is_old_control(given):
        return _old_control("rand", stream, given)
    shape, dtype = arguments.size_and_class(given, "rand", "fc")
    if dtype.kind == "c":
        return call("complex", *(normal(stream.uniform(shape, real_type(dtype))) for _ in range(2)))
    return stream.uniform(shape, dtype)


@builtin("X = randn(M, N, ..., CLASS)")
def randn(*given: Value) -> Value:
    """Normally distributed numbers, of mean 0 and variance 1. They differ from MATLAB's for the same seed.

    A RandStream may come first, and the old forms randn('seed', S) and randn('state', S) seed it.

    >> rng(1); disp(abs(std(randn(1e5, 1)) - 1) < 0.01)
       1
    """
    stream, given = split_stream(given)
    if _is_old_control(given):
        return _old_control("randn", stream, given)
    shape, dtype = arguments.size_and_class(given, "randn", "fc")
    if dtype.kind == "c":
        parts = (normal(stream.counted("normal", shape, real_type(dtype))) for _ in range(2))
        return call("times", call("complex", *parts), math.sqrt(0.5))
    return stream.counted("normal", shape, dtype)


@builtin("X = randi(LIMITS, M, N, ..., CLASS)")
def randi(*given: Value) -> Value:
    """Whole numbers from 1 to a limit, or between two limits. A RandStream may come first.

    >> rng(42); disp(randi(100, 1, 2))
        38    96
    """
    stream, given = split_stream(given)
    if not given:
        raise MatlabError("MATLAB:minrhs", "Not enough inputs for randi; it needs a limit.")
    limits, *sizes = given
    is_plain = type(limits) is float and limits.is_integer()
    bounds = [1, int(limits)] if is_plain else [1, *arguments.wholes(limits, "randi", "whole limits")]
    if len(bounds) not in (2, 3) or not 0 <= bounds[-1] - bounds[-2] < 2**53:
        raise arguments.invalid("randi", "a positive limit, or two limits in order and less than 2^53 apart", limits)
    low, high = bounds[-2:]
    if not sizes and stream.generator == "twister":
        return low + math.floor(stream.twister.random() * (high - low + 1))
    shape, dtype = arguments.size_and_class(sizes, "randi", "fiub")
    if dtype.kind != "f":
        least, most = (0, 1) if dtype == BOOL else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        if low < least or high > most:
            raise arguments.invalid("randi", f"limits that {CLASS_NAMES[dtype]} can hold", limits)
    scaled = apply("times", stream.uniform(shape), float(high - low + 1))
    return normal(cast(apply("plus", apply("floor", scaled), float(low)), dtype))


def permutation(stream: Stream, count: int, taken: int | None = None) -> NDArray:
    """Positions from 0, in a random order: all of them, or the first few at a cost that grows only with those."""
    if taken is None or 4 * taken > count:
        return stable_order(stream.uniform_vector(count).view(np.int64))[:taken]  # they order as their bits do
    # Fisher and Yates's shuffle, holding only the positions that it has moved.
    moved: dict[int, int] = {}
    picks = []
    for position, share in enumerate(stream.uniform_vector(taken).tolist()):
        other = position + int(share * (count - position))
        picks.append(moved.get(other, other))
        moved[other] = moved.get(position, position)
    return np.array(picks, np.int64)


@builtin("P = randperm(N, K)")
def randperm(*given: Value) -> Value:
    """The numbers 1 to N in a random order, or K different ones of them. A RandStream may come first.

    >> rng(0); disp(randperm(6))
         6     3     5     1     2     4
    """
    stream, given = split_stream(given)
    if len(given) not in (1, 2):
        raise MatlabError(f"MATLAB:{'maxrhs' if given else 'minrhs'}", "randperm takes N, or N and K.")
    count, *taken = (arguments.whole(one, "randperm", "a count that is not negative", 0) for one in given)
    if count > 2**53:
        raise arguments.invalid("randperm", "a count of at most 2^53", given[0])
    if taken and taken[0] > count:
        raise MatlabError("MATLAB:randperm:inputKTooLarge", f"randperm cannot take {taken[0]} numbers from {count}.")
    return permutation(stream, count, *taken) + 1.0


def _restored(saved: dict[str, Value]) -> Stream:
    if saved.keys() != {"Type", "Seed", "State"}:
        raise arguments.invalid("rng", "settings that rng returned", saved)
    stream = Stream(read_seed(saved["Seed"], "rng"), generator_name(saved["Type"], "rng"))
    stream.restore(saved["State"], "rng")
    return stream


@builtin("S = rng(SEED, GENERATOR)")
def rng(seed: Value = None, generator: Value = None, *, nargout: int) -> Value:
    """Seed the random numbers with a number, 'default', 'shuffle', or the settings S of an earlier call.

    GENERATOR is 'twister', whose uniform numbers are MATLAB's, or 'philox', whose numbers any device can make.

    >> s = rng; a = randn; rng(s); disp(a == randn)
       1
    """
    shared, word = runtime.current().state(Global), (as_text(seed) or "").lower()
    stream, before = shared.stream, None
    if nargout or seed is None:
        before = {"Type": stream.generator, "Seed": np.array([[stream.seed]], np.uint32), "State": stream.state()}
    if seed is None:
        return before
    is_name = word in map(str.lower, GENERATORS)
    if generator is not None and (is_name or word == "default" or type(seed) is dict):
        raise arguments.invalid("rng", "a seed or 'shuffle' before the generator", seed)
    if type(seed) is dict:
        stream = _restored(seed)
    elif word == "default" or is_name:
        stream = Stream(0, generator_name(seed, "rng") if is_name else "twister")
    else:
        stream = Stream(
            read_seed(seed, "rng"), stream.generator if generator is None else generator_name(generator, "rng")
        )
    shared.stream, shared.handle = stream, None
    return before
