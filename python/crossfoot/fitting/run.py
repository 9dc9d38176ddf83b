"""Fit a table in numpy, in R and in exact arithmetic, and judge the first two by the third.

R runs at the same time as the other two.
"""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from crossfoot.core.errors import TableError
from crossfoot.core.function import Implementation
from crossfoot.core.python_function import PythonFunction
from crossfoot.core.values import Floats
from crossfoot.course.bundled import R_SOURCES
from crossfoot.fitting import findings
from crossfoot.fitting.dataset import Dataset
from crossfoot.fitting.in_python import InPython
from crossfoot.fitting.plan import Plan
from crossfoot.fitting.procedure import run_referee, run_side
from crossfoot.fitting.referee.precision import doubles
from crossfoot.fitting.result import Fit
from crossfoot.fitting.verdicts import Judge
from crossfoot.languages.interface import Session
from crossfoot.languages.sessions import Sessions
from crossfoot.processes.system import as_finished

MOST_ITERATIONS = 1_000_000
_R_SECONDS = 3600


def run_fit(
    dataset: Dataset,
    queries: Sequence[Floats] = (),
    intercept: bool = True,
    alpha: float | None = None,
    iterations: int | None = None,
    progress: Callable[[float], None] = lambda done: None,
) -> Fit:
    _check_settings(alpha, iterations)
    plan = Plan(dataset, _query_matrix(dataset, queries), intercept)
    if not plan.intercept and not plan.varying:
        raise TableError(
            "Every feature is 0 and there is no intercept, so there is nothing to fit."
        )
    alpha = plan.safe_rate() if alpha is None else float(alpha)
    iterations = _usual_iterations(plan, alpha) if iterations is None else int(iterations)

    done = [0.0, 0.0]

    def advance(side: int, fraction: float) -> None:
        done[side] = fraction
        # The last tenth is the referee's.
        progress(0.45 * sum(done))

    # The sessions close first, which ends R's thread at once after Ctrl-C.
    with ThreadPoolExecutor(1) as pool, Sessions() as sessions:
        in_r = _r_side(sessions.reference)
        pending = pool.submit(run_side, in_r, plan, alpha, iterations, partial(advance, 0))
        python = run_side(_python_side(), plan, alpha, iterations, partial(advance, 1))
        exact = run_referee(plan, alpha, iterations)
        r, ran_on = next(as_finished([pending])).result(), sessions.versions()

    steps = Judge(plan, python, r, exact, iterations, findings.diverges(plan, alpha)).steps()
    coefficients = doubles(plan.solution.theta)
    coefficients[plan.undetermined] = np.nan
    determined = [plan.determines(row) for row in plan.design(plan.queries)]
    return Fit(
        rows=plan.problem.rows,
        names=plan.names,
        coefficients=coefficients,
        predictions=np.where(determined, exact["least squares predictions"], np.nan),
        intercept=intercept,
        unique=not plan.solution.dependent,
        condition_number=plan.condition_number,
        descent=findings.report_descent(plan, alpha, iterations, exact),
        warnings=findings.warnings(plan, python, r, steps),
        versions=ran_on,
        one_solution=doubles(plan.solution.theta),
        queries=plan.queries,
        steps=steps,
        dataset=dataset,
    )


def _python_side() -> Implementation:
    side = InPython()
    # The table may be large, and none of the methods changes an argument.
    return Implementation(lambda name: PythonFunction(getattr(side, name), copies_arguments=False))


def _r_side(session: Session) -> Implementation:
    file = R_SOURCES / "fit.R"
    return Implementation(lambda name: session.function(f"{file}::{name}", timeout=_R_SECONDS))


def _check_settings(alpha: float | None, iterations: int | None) -> None:
    if alpha is not None and not 0 < alpha < math.inf:
        raise TableError(f"The learning rate must be a positive number, not {alpha}.")
    if iterations is not None and not (1 <= iterations <= MOST_ITERATIONS and iterations % 1 == 0):
        raise TableError(f"The number of iterations must be from 1 to {MOST_ITERATIONS:,}.")


def _query_matrix(dataset: Dataset, queries: Sequence[Floats]) -> Floats:
    names = dataset.names[:-1]
    for query in queries:
        if np.shape(query) != (len(names),) or not (np.abs(query) <= 1e100).all():
            raise TableError(
                f"A prediction needs one finite number for each feature ({', '.join(names)}), "
                f"not {', '.join(f'{value:g}' for value in np.ravel(query))}."
            )
    return np.array(queries, float).reshape(len(queries), len(names))


def _usual_iterations(plan: Plan, alpha: float) -> int:
    """Return the default number of descent steps: enough for 12 correct digits at rate `alpha`.

    It is at least 50 and at most 1500, as in exercise 1, or at most 400 for a large table.
    """
    large = plan.dataset.values.size > 1_000_000 or plan.problem.size > 100
    return int(np.clip(plan.steps_needed(alpha, digits=12), 50, 400 if large else 1500))
