"""The native routines for long arrays, against NumPy and SciPy."""

import itertools

import numpy as np
import pytest
import scipy.fft
import scipy.signal

from tests.support import Bench, assert_same_bits
from workbench.lang import bulk


def whole_numbers(*shape):
    return np.asfortranarray(np.random.default_rng(3).integers(-9, 10, shape).astype(float))


@pytest.mark.parametrize(
    ("shape", "kernel"),
    [
        ((70, 50), (3, 4)),
        ((300, 200), (15, 15)),
        ((4500, 3), (7, 5)),
        ((9, 900), (12, 2)),
        ((1, 50000), (1, 40)),
        ((50000, 1), (33, 1)),
        ((20, 20), (19, 20)),
        ((3000, 1), (1, 9)),
    ],
    ids=str,
)
def test_convolutions_of_whole_numbers_are_exact(shape, kernel):
    bench, a, k = Bench(workers=2), whole_numbers(*shape), whole_numbers(*kernel)
    bench["a"], bench["k"] = a, k
    bench.eval("f = conv2(a, k); s = conv2(a + 0, k, 'same'); v = conv2(a, k, 'valid');")
    full, (rows, columns) = scipy.signal.convolve2d(a, k), kernel
    np.testing.assert_array_equal(bench["f"], full)
    np.testing.assert_array_equal(bench["s"], full[rows // 2 :, columns // 2 :][: shape[0], : shape[1]])
    np.testing.assert_array_equal(bench["v"], full[rows - 1 : shape[0], columns - 1 : shape[1]])


def test_a_fused_convolution_has_the_same_bits(bench, monkeypatch):
    bench.eval("rng(1); a = randn(260) .* (rand(260) > 0.9); k = -rand(3, 4); native = conv2(a, k);")
    monkeypatch.setattr("workbench.vp.placement.Placer.may_offload", lambda _: True)
    bench.eval("fused = conv2(a, k);")
    assert_same_bits(bench["native"], bench["fused"])


@pytest.mark.parametrize(("b", "a"), [([1.0], [2, -1]), ([1, 2, 3, 4, 5], [2, 0.5]), ([0.5, 1], [1, -0.5, 0.2, 0.1])])
def test_recursive_filters(bench, b, a):
    bench["x"], bench["z"] = x, z = whole_numbers(700, 3), whole_numbers(max(len(a), len(b)) - 1, 3)
    bench.eval(f"[y, after] = filter({b}, {a}, x, z);")
    for name, expected in zip(("y", "after"), scipy.signal.lfilter(b, a, x, 0, z), strict=True):
        np.testing.assert_allclose(bench[name], expected, atol=1e-12)


@pytest.mark.parametrize(("count", "reach"), [(5, (4,)), (1000, (70,)), (1000, (40000,)), (333, (6, 9))])
def test_sums_by_subscript_are_taken_in_order(bench, count, reach):
    random = np.random.default_rng(5)
    places, values = random.integers(0, reach, (count, len(reach))), random.normal(size=count)
    bench["p"], bench["v"] = places + 1.0, values.reshape(-1, 1)
    bench.eval("s = accumarray(p, v); n = accumarray(p, 1);")
    for name, added in (("s", values), ("n", 1.0)):
        expected = np.zeros(places.max(0) + 1)
        np.add.at(expected, tuple(places.T), added)
        assert_same_bits(bench[name], expected.reshape(len(expected), -1))


@pytest.mark.parametrize("bad", ["0", "-1", "2.5", "NaN", "Inf"])
@pytest.mark.parametrize("place", ["1, 1", "40, end", "end, end"])
def test_a_bad_subscript_is_found_anywhere(bench, bad, place):
    for columns in (1, 2):
        error = bench.error(f"p = ones(70, {columns}); p({place}) = {bad}; accumarray(p, 1)")
        assert error.identifier == "MATLAB:accumarray:nonPosIntIndValues"


def test_the_order_of_numbers_that_begin_alike(bench):
    random = np.random.default_rng(9)
    bench["x"] = x = (random.choice([-1, 0.1, 1e9], 5000) * (1 + random.integers(0, 900, 5000) * 2.0**-52))[:, None]
    bench.eval("[~, k] = sort(x);")
    np.testing.assert_array_equal(bench["k"], x.argsort(0, kind="stable") + 1)


@pytest.mark.parametrize("earlier", [0, 1, 5, 311, 312])
def test_many_uniform_numbers_continue_the_twister(bench, earlier):
    bench.eval(f"rng(7); rand(1, {earlier}); x = [rand(1, 1031), rand, rand(1, 5000), rand(1, 3)];")
    np.testing.assert_array_equal(bench["x"][0], np.random.RandomState(7).random_sample(earlier + 6035)[earlier:])


@pytest.mark.parametrize("shape", [(1, 1), (2, 1), (7, 3), (8, 300), (5, 6, 41), (1, 2048)])
@pytest.mark.parametrize("name", ["fft", "ifft"])
def test_transforms_along_each_dimension(bench, name, shape):
    parts = np.random.default_rng(1).normal(size=(2, *shape))
    for data, axis in itertools.product((parts[0], parts[0] + 1j * parts[1]), range(len(shape))):
        bench["x"] = np.asfortranarray(data)
        bench.eval(f"y = {name}(x, [], {axis + 1}); kept = isreal(ifft(fft(x, [], {axis + 1}), [], {axis + 1}));")
        np.testing.assert_allclose(bench["y"], getattr(scipy.fft, name)(data, axis=axis), atol=1e-11)
        assert bench["kept"] == (data.dtype == float)


@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (6, 1), (2, 2), (7, 3), (8, 6), (5, 6), (40, 41)])
@pytest.mark.parametrize("name", ["fft2", "ifft2"])
def test_transforms_of_planes(bench, name, shape):
    parts = np.random.default_rng(2).normal(size=(2, *shape))
    for data in (parts[0], parts[0] + 1j * parts[1]):
        bench["x"] = np.asfortranarray(data)
        bench.eval(f"y = {name}(x); kept = isreal(ifft2(fft2(x)));")
        np.testing.assert_allclose(bench["y"], getattr(scipy.fft, name)(data), atol=1e-11)
        assert bench["kept"] == (data.dtype == float)


def awkward_numbers(*shape):
    numbers, chance = whole_numbers(*shape) / 3, np.random.default_rng(5)
    numbers[chance.random(shape) < 0.01] = np.nan
    numbers.flat[[0, 7, 9]] = np.nan, np.inf, -np.inf
    return numbers


@pytest.mark.parametrize("axis", [0, 1, 2])
@pytest.mark.parametrize(
    ("name", "combine"), [("cumsum", np.add), ("cumprod", np.multiply), ("cummax", np.fmax), ("cummin", np.fmin)]
)
def test_running_results_along_each_dimension(bench, name, combine, axis):
    bench["x"] = x = awkward_numbers(40, 7, 9)
    bench.eval(f"y = {name}(x, {axis + 1});")
    with np.errstate(all="ignore"):
        np.testing.assert_array_equal(bench["y"], combine.accumulate(x, axis))


@pytest.mark.parametrize("length", [0, 1, 2, 3, 8, 9, 100])
@pytest.mark.parametrize("dtype", ["f8", "f4", "i2"])
def test_searching_many_values_among_edges(length, dtype):
    edges = np.sort(whole_numbers(length) / 3)
    values = whole_numbers(50, 11).astype(dtype) if dtype == "i2" else awkward_numbers(50, 11).astype(dtype)
    np.testing.assert_array_equal(bulk.count_not_above(edges, values), edges.searchsorted(values, "right"))


@pytest.mark.parametrize("length", [5, 300])
def test_linear_interpolation_at_many_points_has_the_bits_of_one_at_a_time(bench, length):
    line, samples = np.cumsum(np.random.default_rng(1).random(length)), awkward_numbers(length + 9)[9:][::-1] + 0.1
    points = np.concatenate([np.random.default_rng(2).uniform(-1, line[-1] + 1, 3000), line, [np.nan, np.inf]])
    bench["x"], bench["v"], bench["q"] = (one.reshape(-1, 1).copy() for one in (line, samples, points))
    bench.eval("y = interp1(x, v, q);")
    assert_same_bits(bench["y"].T, np.interp(points, line, samples, np.nan, np.nan))


def test_members_of_a_short_list_are_found_at_their_first_place(bench):
    bench["a"], bench["b"] = a, b = awkward_numbers(3000, 1), np.append(awkward_numbers(40)[:30] * 2, -0.0)[None]
    bench.eval("[tf, where] = ismember(a, b);")
    matches = a == b
    np.testing.assert_array_equal(bench["where"][:, 0], (matches.argmax(1) + 1) * matches.any(1))
    np.testing.assert_array_equal(bench["tf"][:, 0], matches.any(1))


@pytest.mark.parametrize("wrong", ["0", "2.5", "NaN", "-Inf"])
def test_long_lists_of_subscripts_are_checked(bench, wrong):
    bench.eval(f"k = mod(1:2001, 7) + 1; k(2001) = {wrong}; x = 1:9;")
    assert bench.error("x(k) = 1;").message.endswith(f"but got {wrong}.")
    assert bench.error("sub2ind([9 9], k, k);").identifier == "MATLAB:sub2ind:IndexOutOfRange"
    assert bench.error("[i, j] = ind2sub([9 9], k);").identifier == "MATLAB:ind2sub:IndexOutOfRange"


def test_long_lists_of_subscripts(bench):
    bench["k"] = (rows := np.random.default_rng(1).integers(0, 700, (2000, 1))) + 1.0
    bench.eval("A = zeros(700, 5); A(k, 5:-2:1) = (1:2000)' * [1 2 3]; A(k, 2) = 8;")
    bench.eval("n = sub2ind([700 700], k, flipud(k)); [i, j] = ind2sub([700 700], n);")
    expected = np.zeros((700, 5))
    expected[rows[:, 0], ::-2], expected[rows[:, 0], 1] = np.arange(1, 2001)[:, None] * [1, 2, 3], 8
    np.testing.assert_array_equal(bench["A"], expected)
    np.testing.assert_array_equal(bench["n"], rows + 700 * rows[::-1] + 1)
    np.testing.assert_array_equal([bench["i"], bench["j"]], [rows + 1, rows[::-1] + 1])


def test_a_large_volume_is_convolved_as_a_sum_of_slices(bench):
    bench["a"], bench["k"] = a, k = whole_numbers(50, 40, 40), whole_numbers(3, 2, 3)
    bench.eval("f = convn(a, k); v = convn(a, k(:, :, 1), 'valid');")
    np.testing.assert_array_equal(bench["f"], scipy.signal.convolve(a, k, method="direct"))
    np.testing.assert_array_equal(bench["v"], scipy.signal.convolve(a, k[..., :1], "valid", "direct"))


@pytest.mark.parametrize("columns", [1, 20])
def test_a_large_real_matrix_times_a_complex_one(bench, columns):
    bench["A"], bench["Z"] = a, z = whole_numbers(300, 300), whole_numbers(300, columns) * (2 + 1j) + 1j
    bench.eval("left = A * Z; right = Z.' * A; stays_real = isreal(A * (Z - Z + 1));")
    np.testing.assert_array_equal(bench["left"], a @ z)
    np.testing.assert_array_equal(bench["right"], z.T @ a)
    assert bench["stays_real"]
    assert bench.error("A * Z(2:end, :);").identifier == "MATLAB:innerdim"


@pytest.mark.parametrize(("data", "kernel"), [(1 + 2j, 1), (1, 3j), (2 - 1j, 1 + 1j)])
@pytest.mark.parametrize("precision", ["double", "single"])
def test_long_complex_convolutions(bench, data, kernel, precision):
    bench["a"], bench["k"] = a, k = whole_numbers(200, 150) * data + 1, whole_numbers(3, 5) * kernel + 2
    bench.eval(f"c = conv2(a, {precision}(k), 'same'); kind = class(c);")
    np.testing.assert_array_equal(bench["c"], scipy.signal.convolve2d(a, k, "same"))
    assert bench["kind"] == precision


def test_a_conjugate_transpose_times_a_vector_is_not_stored():
    bench = Bench(trace=True)
    bench["Z"], bench["v"] = z, v = whole_numbers(300, 250) * (1 + 2j) + 1j, whole_numbers(300, 1) + 3j
    bench.eval("y = Z' * v;")
    np.testing.assert_array_equal(bench["y"], z.conj().T @ v)
    assert [one.operations[-1] for one in bench.trace.segments] == ["sum"]


@pytest.mark.parametrize("copies", [1, 100])
@pytest.mark.parametrize(
    ("centres", "counts"), [("-2 -1 0 1 Inf", [1, 1, 1, 2, 0]), ("-Inf -1 0 1 2", [0, 2, 1, 0, 2])]
)
def test_no_finite_value_is_nearest_to_an_infinite_centre(bench, centres, counts, copies):
    bench.eval(f"n = hist(repmat([-1.5 -0.7 0.2 3 4], 1, {copies}), [{centres}]);")
    assert bench["n"].tolist() == [[count * copies for count in counts]]
