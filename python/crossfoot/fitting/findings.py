"""Write the sentences of `crossfoot fit` on convergence, collinearity and lost digits.

The warnings quote what numpy and R really returned for the user's table.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from crossfoot.core.text import listed
from crossfoot.core.tolerance import correct_digits
from crossfoot.fitting.plan import Plan
from crossfoot.fitting.procedure import Quantities
from crossfoot.fitting.referee.precision import doubles
from crossfoot.fitting.steps import CheckedStep
from crossfoot.fitting.verdicts import CONDITIONING

Status = Literal["converged", "not converged", "diverged"]
_CONVERGED_DIGITS = 6


@dataclass(frozen=True)
class DescentReport:
    alpha: float
    iterations: int
    status: Status
    sentence: str


def diverges(plan: Plan, alpha: float) -> bool:
    return bool(alpha * plan.curvatures[-1] > 2 * (1 + 1e-12))


def report_descent(plan: Plan, alpha: float, iterations: int, exact: Quantities) -> DescentReport:
    run = f"{iterations:,} steps at alpha {alpha:g}"
    if diverges(plan, alpha):
        sentence = (
            f"The descent diverges at alpha {alpha:g}: on this table any rate above "
            f"{2 / plan.curvatures[-1]:.3g} does. Try --alpha {plan.safe_rate():g}."
        )
        return DescentReport(alpha, iterations, "diverged", sentence)
    best = plan.scaled.solve()
    theta, goal = exact["theta"], doubles(best.theta)
    if best.dependent:
        # The descent may end at any best fit, so only the parts that change the fit count.
        basis = doubles(best.whitener).T @ doubles(plan.scaled.products[:-1, :-1])
        theta, goal = basis @ theta, basis @ goal
    digits = correct_digits(theta, goal, np.abs(goal).max() or 1)
    if digits >= _CONVERGED_DIGITS:
        return DescentReport(alpha, iterations, "converged", f"The descent converged in {run}.")
    needed = plan.steps_needed(alpha, _CONVERGED_DIGITS)
    advice = f"About {needed:,} steps would give {_CONVERGED_DIGITS}."
    if math.isinf(needed) or needed <= iterations:
        advice = "More steps would hardly help."
    sentence = (
        f"The descent has not converged after {run}: even in exact arithmetic its theta has "
        f"{digits:.1f} digits of the best fit. {advice}"
    )
    return DescentReport(alpha, iterations, "not converged", sentence)


def warnings(
    plan: Plan, python: Quantities, r: Quantities, steps: Sequence[CheckedStep]
) -> list[str]:
    return [*_dependence(plan, python, r), *_conditioning(plan, r, steps)]


def _dependence(plan: Plan, python: Quantities, r: Quantities) -> Iterator[str]:
    names, rows, size = plan.names, plan.problem.rows, plan.problem.size
    features = plan.dataset.names[:-1]
    if constant := [name for index, name in enumerate(features) if index not in plan.varying]:
        sentence = f"Constant, and so left out of the descent: {listed(constant)}."
        if "constant" in python:
            gave = [_first(side["constant"]) for side in (python, r)]
            sentence += f" Normalizing it gives {gave[0]} in numpy and {gave[1]} in R's scale()."
        yield sentence
    if not plan.solution.dependent:
        return
    if rows < size:
        yield f"There are fewer rows ({rows}) than coefficients ({size})."
    else:
        for column in plan.solution.dependent:
            if column - plan.intercept in plan.varying:
                others = listed([names[index] for index in plan.sources(column)])
                yield f"Collinear: {names[column]} is a linear combination of {others}."
    yield (
        "The fit is not unique: many solutions are equally good, and they differ in "
        f"{listed([names[index] for index in plan.undetermined])}. "
        f"numpy's lstsq returns the shortest of them. R's lm.fit {_dropped(plan, r)}. "
        f"numpy's inv(X'X) {_inverted(python)}, and R's ginv(X'X, tol = 0) {_inverted(r)}."
    )


def _conditioning(plan: Plan, r: Quantities, steps: Sequence[CheckedStep]) -> Iterator[str]:
    affected = [step for step in steps if step.verdict == CONDITIONING]
    if not affected:
        return
    condition = plan.condition_number
    yield (
        f"Digits were lost to conditioning, which is no bug in either language. X has condition "
        f"number {condition:.2g}, which can cost a stable solver {math.log10(condition):.0f} of a "
        "double's 16 digits and the normal equation twice as many. A small result of large terms "
        f"loses digits too. Affected: {listed([step.name for step in affected], '; ')}."
    )
    if not plan.solution.dependent and _na_columns(plan, r):
        yield f"R's lm.fit {_dropped(plan, r)}, taking near dependence for exact."


def _na_columns(plan: Plan, r: Quantities) -> list[str]:
    theta = r["least squares"]
    if isinstance(theta, Exception):
        return []
    return [plan.names[index] for index in np.flatnonzero(np.isnan(theta))]


def _dropped(plan: Plan, r: Quantities) -> str:
    dropped = _na_columns(plan, r)
    return f"drops {listed(dropped)} and reports NA" if dropped else "drops no column"


def _inverted(side: Quantities) -> str:
    result = side["normal equation"]
    if isinstance(result, Exception):
        return f"fails ({result})"
    return "returns numbers with no warning, which cannot be trusted"


def _first(values: object) -> str:
    return f"{np.ravel(np.asarray(values, float))[0]:.3g}".replace("nan", "NaN")
