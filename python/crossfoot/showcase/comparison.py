"""Compare each quantity of exercise 1, in Python and in R, with its exact value.

One call of a `Pair` computes them all, and each quantity's verdict is read from its result.
"""

from functools import partial
from pathlib import Path
from types import ModuleType
from typing import cast

import numpy as np

from crossfoot.core.differences import Findings
from crossfoot.core.outcome import Outcome
from crossfoot.core.rules import child_path
from crossfoot.core.tolerance import Tolerance
from crossfoot.core.values import Floats
from crossfoot.course.ex1.tables import housing, profit
from crossfoot.fitting.referee import exact
from crossfoot.fitting.referee.precision import doubles
from crossfoot.fitting.steps import Allowance, Answer, CheckedStep, blame, read_answer
from crossfoot.languages.registry import R
from crossfoot.parity.pair import Pair
from crossfoot.showcase.steps import Steps, all_steps

SUM = Allowance(
    Tolerance(1e-13),
    "A sum of 97 terms can be off by 97 roundings, 1e-14, and its residuals cancel one digit more.",
)
SCALED = Allowance(
    Tolerance(1e-13, 1e-13),
    "Taking off the mean cancels digits, so the error is relative to one standard deviation.",
)
DESCENT = Allowance(
    Tolerance(1e-11),
    "Each of up to 1,500 steps adds a rounding, 2e-13 in all, relative to the largest coefficient. "
    "A smaller one, or a prediction, can be 50 times smaller.",
)
INVERSE = Allowance(
    Tolerance(2e-8),
    "X'X of the housing table has condition number 9e7, and inverting it multiplies the machine "
    "epsilon, 2.2e-16, by that.",
)
# A key is a task, or the path of one step that needs another tolerance than the rest of its task.
_ALLOWANCES = {
    "cost": SUM,
    "descent": DESCENT,
    "normalize": SUM,
    'normalize["housing: scaled matrix"]': SCALED,
    "prediction": DESCENT,
    "normal-equation": INVERSE,
}


def compare_steps(module: ModuleType, r_file: Path) -> dict[str, list[CheckedStep]]:
    """Run exercise 1 with the Python `module` and with `r_file`, and judge both by exact values.

    Return the judged quantities, grouped by task, such as "cost" or "descent".
    """
    tables = [np.column_stack([table.features, table.y]) for table in (profit(), housing())]
    # The pair is called only on these tables, so its referee can work while R is still starting.
    exact_steps = _exact_steps(*tables)
    # The steps run only once, so compiling them would take R longer than it saves.
    in_r = f"compiler::enableJIT(0); {R.statement_that_runs(r_file)}; all_steps"
    pair = Pair(
        partial(all_steps, module),
        in_r,
        referee=lambda *_: exact_steps,
        rtol={path: each.tolerance.rtol for path, each in _ALLOWANCES.items()},
        atol={path: each.tolerance.atol for path, each in _ALLOWANCES.items()},
    )
    trial = pair.compare(*tables).trial
    assert trial.exact is not None

    def checked(task: str, name: str, truth: Floats) -> CheckedStep:
        sides = zip(trial.outcomes, trial.judgements, strict=True)
        python, r = (_answer(*side, task, name, truth) for side in sides)
        allowance = _ALLOWANCES.get(child_path(task, name), _ALLOWANCES[task])
        return CheckedStep(name, python, r, truth, allowance, blame(python, r))

    return {
        task: [checked(task, name, value) for name, value in steps.items()]
        for task, steps in trial.exact.value.items()
    }


def _exact_steps(*tables: Floats) -> dict[str, Steps]:
    """Compute every quantity of exercise 1 exactly, from the profit and housing `tables`.

    The values are then rounded to doubles, which compare far faster than Decimals.
    """
    return {
        task: {name: doubles(value) for name, value in cast(Steps, steps).items()}
        for task, steps in all_steps(exact, *tables).items()
    }


def _answer(outcome: Outcome, findings: Findings, task: str, name: str, truth: Floats) -> Answer:
    """Return one language's value and correct digits for the quantity `name` of `task`.

    `outcome` has all of that language's quantities, and `findings` compares them all with the
    exact ones. `truth` is the exact value of this one.
    """
    steps = outcome.value[task] if outcome.ok else outcome.message
    if isinstance(steps, str):
        return Answer(None, 0.0, steps)
    path = child_path(task, name)
    leaves = tuple(each for each in findings.leaves if each.path.startswith(path))
    mismatches = tuple(each for each in findings.mismatches if each.path.startswith(path))
    if not leaves and not mismatches:
        return Answer(None, 0.0, "no value")
    return read_answer(Findings(leaves, mismatches), truth, path)
