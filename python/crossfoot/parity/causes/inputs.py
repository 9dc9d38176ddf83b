"""The two sides differ only on inputs with some condition, such as ties.

That takes three proofs: ordinary inputs agree, other inputs with the condition differ, and the
given input agrees once the condition is taken out of it.
"""

from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from crossfoot.core.function import Call, Key
from crossfoot.core.values import Floats
from crossfoot.parity.arrays import changed, numeric_arguments
from crossfoot.parity.causes.cause import Cause
from crossfoot.parity.causes.relations import argument_name
from crossfoot.parity.causes.rounding import rounding
from crossfoot.parity.causes.variations import variations, vary
from crossfoot.parity.conditions import CONDITIONS, Condition
from crossfoot.parity.runner import Runner
from crossfoot.parity.trial import Trial

_TRIES, _FEWEST_DIFFERING = 16, 2
# One of these brings the other with it, and is then the better name.
_IMPLIES = {
    "collinear": {"ties", "constant", "zeros"},
    "ties": {"constant", "zeros"},
    "ill_conditioned": {"large_integers"},
}


def really_differs(runner: Runner, trial: Trial) -> bool:
    return trial.differs and rounding(runner, trial) is None


def input_causes(runner: Runner, trial: Trial, scalars: bool) -> list[Cause]:
    ordinary = [runner.trial(call) for call in islice(variations(trial.call, scalars), 8)]
    ordinary = [each for each in ordinary if not each.both_raised]
    if len(ordinary) < 4 or any(really_differs(runner, each) for each in ordinary):
        return []
    arrays = numeric_arguments(trial.call)
    with np.errstate(all="ignore"):
        present = {
            c: [key for key in arrays if c.present(arrays[key])] for c in CONDITIONS.values()
        }
    proved = {
        c: keys for c, keys in present.items() if keys and _recurs(runner, trial, c, keys, scalars)
    }
    names = {condition.name for condition in proved}
    implied = {name for better in names for name in _IMPLIES.get(better, ())}
    proved = {c: keys for c, keys in proved.items() if c.name not in implied}

    alone = [c for c in proved if _cured(runner, trial, [c])]
    if not alone and not (len(proved) > 1 and _cured(runner, trial, proved)):
        return []
    return [
        Cause(
            "input",
            f"They differ only with {condition.phrase}, as in "
            f"{' and '.join(map(argument_name, proved[condition]))}: other inputs with that differ "
            f"too, and {len(ordinary)} ordinary inputs agree.",
        )
        for condition in alone or proved
    ]


def _recurs(
    runner: Runner, trial: Trial, condition: Condition, keys: Sequence[Key], scalars: bool
) -> bool:
    random, models = np.random.default_rng(0), numeric_arguments(trial.call)

    def add(key: Key, numbers: Floats) -> Floats | None:
        return condition.add(numbers, random, models[key]) if key in keys else None

    differing = 0
    # Scalars that lack the condition keep their value: round(x, digits) has halves for one digits.
    for ordinary in islice(variations(trial.call, scalars=False), 1, _TRIES + 1):
        if scalars:
            moved = vary(ordinary, {}, random, scalars=True).values
            ordinary = ordinary.having({key: moved[key] for key in keys if not models[key].ndim})
        if really_differs(runner, runner.trial(changed(ordinary, add))):
            differing += not _differs_already(runner, ordinary)
        if differing == _FEWEST_DIFFERING:
            return True
    return False


def _differs_already(runner: Runner, ordinary: Call) -> bool:
    return really_differs(runner, runner.trial(ordinary))


def _cured(runner: Runner, trial: Trial, conditions: Iterable[Condition]) -> bool:
    random = np.random.default_rng(1)
    # A borrowed number can happen to make a new tie.
    for _ in range(4):
        call = trial.call
        borrowed = numeric_arguments(vary(call, {}, random, scalars=True))
        for condition in conditions:

            def remove(
                key: Key,
                numbers: Floats,
                c: Condition = condition,
                lent: dict[Key, Floats] = borrowed,
            ) -> Floats | None:
                with np.errstate(all="ignore"):
                    return c.remove(numbers, lent[key]) if c.present(numbers) else None

            call = changed(call, remove)
        cured = runner.trial(call)
        if not cured.both_raised and not really_differs(runner, cured):
            return True
    return False
