"""Smooth minimisation under constraints, by SciPy's sequential quadratic programming."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.optimize

from workbench.lang.values import EMPTY, Value
from workbench.library.registry import builtin
from workbench.library.solvers.callbacks import Callback, column, is_given, quietly, reals, shaped
from workbench.library.solvers.constraints import Constraints, fitted_multipliers
from workbench.library.solvers.objectives import FiniteDifferences, Objective, inputs, starting_point
from workbench.library.solvers.progress import Progress, Stop
from workbench.library.solvers.settings import Settings
from workbench.vp.array import NDArray, Shape

_FIELDS = "objective x0 Aineq bineq Aeq beq lb ub nonlcon options"
_MESSAGES = {
    1: "Local minimum found that satisfies the constraints.",
    2: "Local minimum possible. The constraints are satisfied, and no further progress could be made.",
    -2: "No point was found that satisfies the constraints.",
    -3: "Problem appears unbounded. The function fell below ObjectiveLimit.",
}
# The method forgets its Hessian and is rescaled at each start, which gets it out of most false stops.
_STARTS = 4
# Where rounding spoils the gradient, the method creeps uphill for ever.
_MOST_STEPS_UPHILL = 10
# A gradient by forward differences cannot be trusted to cancel more closely than this.
_GRADIENT_NOISE = 1e-5
_NEARLY_ACTIVE = 1e-5
# The method cannot step back from Inf or NaN, so it sees this in their place.
_UNDEFINED = 1e100


class _Nonlinear:
    """The user's inequalities and then equations as one vector. It remembers its last point."""

    def __init__(self, function: Callback | None, shape: Shape, settings: Settings, linear: Constraints) -> None:
        self._function, self._shape = function, shape
        self._differences = FiniteDifferences(settings, (linear.lower, linear.upper))
        self._gives_gradients = settings.is_on("GradConstr")
        self._point, self._values = b"", np.empty(0)
        self._gradients: NDArray | None = None
        self._sizes: list[int] | None = None
        self.inequalities = 0

    def _evaluate(self, x: NDArray) -> tuple[NDArray, NDArray | None]:
        if not self._function:
            return np.empty(0), np.empty((0, x.size))
        results = self._function.outputs(4 if self._gives_gradients else 2, shaped(x, self._shape))
        parts = [reals(one, "fmincon", "real numbers from the constraints").ravel("F") for one in results]
        self._sizes = self._sizes or [parts[0].size, parts[1].size, parts[0].size * x.size, parts[1].size * x.size]
        for size, part, result in zip(self._sizes, parts, results, strict=False):
            if part.size != size:
                raise self._function.wrong_result(f"{size} numbers in one of its outputs", result)
        self.inequalities = parts[0].size
        gradients = np.concatenate(parts[2:]).reshape(-1, x.size) if self._gives_gradients else None
        return np.concatenate(parts[:2]), gradients

    def values(self, x: NDArray) -> NDArray:
        if x.tobytes() != self._point:
            self._values, self._gradients = self._evaluate(x)
            self._point = x.tobytes()
        return self._values

    def gradients(self, x: NDArray) -> NDArray:
        values = self.values(x)
        if self._gradients is None:
            self._gradients = self._differences(lambda moved: self._evaluate(moved)[0], x, values)
        return self._gradients


class _Minimisation:
    def __init__(self, objective: Objective, linear: Constraints, nonlinear: _Nonlinear, settings: Settings) -> None:
        self.objective, self.linear, self.nonlinear = objective, linear, nonlinear
        self.progress = Progress(settings, "final", objective.function.extras, 1000, 3000 + 100 * linear.lower.size)
        self.optimality, self.feasibility = settings.optimality(1e-6), settings.positive("TolCon", 1e-6, True)
        self.short, self.limit = settings.positive("TolX", 1e-10, True), settings.number("ObjectiveLimit", -1e20)
        self.x = np.empty(0)
        self._last_value, self._steps_uphill = math.inf, 0

    def violation(self, x: NDArray) -> float:
        values, count = self.nonlinear.values(x), self.nonlinear.inequalities
        return float(np.concatenate([values[:count], np.abs(values[count:]), [self.linear.violation(x)]]).max())

    def multipliers(self) -> tuple[list[NDArray], float]:
        x, linear = self.x, self.linear
        values, gradients, count = self.nonlinear.values(x), self.nonlinear.gradients(x), self.nonlinear.inequalities
        near = _NEARLY_ACTIVE * (1 + np.abs(x))
        groups = [
            (-np.eye(x.size), x - linear.lower <= near),
            (np.eye(x.size), linear.upper - x <= near),
            (linear.a, linear.b - linear.a @ x <= np.abs(linear.a) @ near),
            (linear.a_equal, None),
            (gradients[:count], -values[:count] <= np.abs(gradients[:count]) @ near),
            (gradients[count:], None),
        ]
        return fitted_multipliers(self.objective.gradient(x), groups)

    def _arrive(self, x: NDArray) -> None:
        previous, self.x = self.x, np.clip(x, self.linear.lower, self.linear.upper)
        value, violation, function = self.objective.value(self.x), self.violation(self.x), self.objective.function
        self.progress.record(shaped(self.x, self.objective.shape), function.count, value, constrviolation=violation)
        is_uphill = violation <= self.feasibility and value >= self._last_value
        self._last_value, self._steps_uphill = value, (self._steps_uphill + 1) * is_uphill
        if violation <= self.feasibility:
            if value < self.limit:
                raise Stop(-3)
            if previous.size and (np.abs(self.x - previous) <= self.short * (1 + np.abs(previous))).all():
                raise _Stalled
            if self._steps_uphill >= _MOST_STEPS_UPHILL:
                self._steps_uphill = 0
                raise _Stalled
        self.progress.check_budget(function.count)

    def _descend(self) -> None:
        """The method's tests are absolute, so it gets a problem in which variables and gradients are near 1."""
        linear, nonlinear, objective, count = self.linear, self.nonlinear, self.objective, self.nonlinear.inequalities
        units = np.maximum(np.abs(self.x), 1)
        scale = float(np.abs(objective.gradient(self.x) * units).max())
        scale = scale if scale > 1 or self.progress.iterations == 0 else 1.0
        scale = scale or 1.0

        def point(z: NDArray) -> NDArray:
            return np.asarray(np.clip(z * units, linear.lower, linear.upper))

        def value(z: NDArray) -> float:
            result = objective.value(point(z)) / scale
            return result if math.isfinite(result) else _UNDEFINED

        def gradient(z: NDArray) -> NDArray:
            # The method asks for a gradient just at the points that it accepts.
            if not np.array_equal(z, start):
                self._arrive(point(z))
            return np.asarray(objective.gradient(point(z)) * units / scale)

        def rows(kind: str, a: NDArray, b: NDArray, part: slice) -> dict[str, str | Callable[[NDArray], Any]]:
            return {
                "type": kind,
                "fun": lambda z: np.concatenate([b - a @ point(z), -nonlinear.values(point(z))[part]]),
                "jac": lambda z: -np.concatenate([a, nonlinear.gradients(point(z))[part]]) * units,
            }

        start = self.x / units
        result = scipy.optimize.minimize(
            value,
            start,
            method="SLSQP",
            jac=gradient,
            bounds=scipy.optimize.Bounds(linear.lower / units, linear.upper / units),
            constraints=[
                rows("ineq", linear.a, linear.b, slice(count)),
                rows("eq", linear.a_equal, linear.b_equal, slice(count, None)),
            ],
            options={"maxiter": 10**6, "ftol": max(min(self.optimality**2, self.feasibility / 10), 1e-15)},
        )
        if np.isfinite(result.x).all() and value(result.x) < _UNDEFINED:
            self.x = point(result.x)

    def run(self, start: NDArray) -> int:
        self.x = start = np.clip(start, self.linear.lower, self.linear.upper)
        if self.linear.has_crossed_bounds():
            return -2
        self.objective.first_value(start)
        flat = max(self.optimality, _GRADIENT_NOISE) * max(1, np.abs(self.objective.gradient(start)).max())
        self.x = np.empty(0)
        self._arrive(start)
        for _ in range(_STARTS):
            before = self.objective.value(self.x)
            with contextlib.suppress(_Stalled):
                self._descend()
            gain = abs(before - self.objective.value(self.x))
            if self.violation(self.x) <= self.feasibility and gain <= self.optimality**2 * max(1, abs(before)):
                break
        if not self.violation(self.x) <= self.feasibility:
            return -2
        return 1 if self.multipliers()[1] <= flat else 2


class _Stalled(Exception):
    """A step was within the step tolerance, or many in a row gained nothing."""


@builtin("[X, FX, FLAG, OUTPUT, LAMBDA, GRADIENT, HESSIAN] = fmincon(F, X0, A, B, AEQ, BEQ, LB, UB, NONLCON, OPTIONS)")
def fmincon(*given: Value, nargout: int) -> Value:
    """A local minimum of F near X0 with A*x <= B, AEQ*x == BEQ and LB <= x <= UB. Any of these may be empty.

    [c, ceq] = NONLCON(x) adds c <= 0 and ceq == 0. LAMBDA has the Lagrange multipliers.

    >> x = fmincon(@(x) x * x', [3 0], [-1 -1], -2, [], [], [], [], [], optimset('Display', 'off'));
    >> fprintf('%.3f %.3f\\n', x)
    1.000 1.000
    """
    (function, start, *rows, others, options), extras = inputs("fmincon", given, _FIELDS, 2)
    settings, x0 = Settings(options, "fmincon"), starting_point(start, "fmincon")
    linear = Constraints(rows, x0.size, "fmincon")
    objective = Objective(Callback(function, "fmincon", extras), x0, settings, (linear.lower, linear.upper))
    nonlinear = _Nonlinear(
        Callback(others, "fmincon", extras) if is_given(others) else None, x0.shape, settings, linear
    )
    search = _Minimisation(objective, linear, nonlinear, settings)
    with quietly():
        try:
            flag = search.run(x0.ravel("F"))
        except Stop as stop:
            flag = stop.flag
        if linear.has_crossed_bounds():
            return x0, EMPTY, flag, search.progress.finish(flag, _MESSAGES, "sqp", funcCount=0), EMPTY, EMPTY, EMPTY
        x, (parts, optimality) = search.x, search.multipliers()
        value, gradient = objective.value(x), objective.gradient(x)
        details = {"constrviolation": search.violation(x), "firstorderopt": optimality}
        output = search.progress.finish(flag, _MESSAGES, "sqp", funcCount=objective.function.count, **details)
        multipliers = linear.multipliers(*parts[:4]) | {"ineqnonlin": column(parts[4]), "eqnonlin": column(parts[5])}
        weights = np.concatenate(parts[4:])
        hessian = objective.hessian(x, lambda moved: weights @ nonlinear.gradients(moved)) if nargout > 6 else EMPTY
    return shaped(x, x0.shape), value, flag, output, multipliers, column(gradient), hessian
