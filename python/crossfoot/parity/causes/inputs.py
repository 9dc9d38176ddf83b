"""The two sides differ on inputs with some condition, such as ties.

That takes three proofs: ordinary inputs agree, other inputs with the condition differ, and the
given input agrees once the condition is taken out of it.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

import numpy as np
from numpy.random import Generator

from crossfoot.core.function import Call, Key
from crossfoot.parity.arrays import like, numeric_arguments
from crossfoot.parity.causes.cause import Cause
from crossfoot.parity.causes.excuses import really_differs
from crossfoot.parity.causes.movement import largest_gap
from crossfoot.parity.causes.relations import argument_name
from crossfoot.parity.causes.variations import enlarged, variations, vary
from crossfoot.parity.conditions import CONDITIONS, MISSING, Condition, Wish
from crossfoot.parity.labels import has_missing_labels, with_missing_labels, without_missing_labels
from crossfoot.parity.runner import Runner
from crossfoot.parity.trial import Trial

_TRIES, _FEWEST_DIFFERING = 16, 2
# One of these brings the other with it, and is then the better name.
_IMPLIES = {
    "collinear": {"ties", "constant", "zeros"},
    "ties": {"constant", "zeros"},
    "ill_conditioned": {"large_integers"},
    "offset": {"large_integers", "ill_conditioned", "near_ties"},
}
# A gap above this is more than the rounding of a well-conditioned problem.
_NOISE = 1e-13
_FAR_LARGER = 1000

# The arguments that have each condition.
Conditions = Mapping[Condition, Sequence[Key]]


def input_causes(
    runner: Runner, trial: Trial, ordinary: Sequence[Trial], scalars: bool
) -> list[Cause]:
    if any(really_differs(runner, each) for each in ordinary):
        return []
    if is_only_magnified(largest_gap(trial), [largest_gap(each) for each in ordinary]):
        return []
    proved = {
        condition: keys
        for condition, keys in conditions_in(trial.call).items()
        if _recurs(runner, trial, {condition: keys}, scalars)
    }
    implied = {name for better in proved for name in _IMPLIES.get(better.name, ())}
    proved = {c: keys for c, keys in proved.items() if c.name not in implied}

    alone = [condition for condition in proved if _cured(runner, trial, [condition])]
    if not alone and not (len(proved) > 1 and _cured(runner, trial, proved)):
        return []
    return [
        Cause(
            "input",
            f"They differ with {condition.phrase}, as in "
            f"{' and '.join(map(argument_name, proved[condition]))}: other inputs with that differ "
            f"too, and {len(ordinary)} ordinary inputs agree.",
        )
        for condition in alone or proved
    ]


def is_only_magnified(gap: float, ordinary_gaps: Sequence[float]) -> bool:
    """Whether ordinary inputs have much the same gap, and merely keep it within the tolerance."""
    usual = float(np.median(ordinary_gaps))
    return usual > _NOISE and gap < _FAR_LARGER * usual


def conditions_in(call: Call) -> Conditions:
    arrays = numeric_arguments(call)
    with np.errstate(all="ignore"):
        found = {c: [key for key in arrays if c.present(arrays[key])] for c in CONDITIONS.values()}
    labels = [key for key, value in call.values.items() if has_missing_labels(value)]
    found[MISSING] = list(dict.fromkeys([*found[MISSING], *labels]))
    # Most data is far from 0, so that is no feature of an input that the user chose.
    return {c: keys for c, keys in found.items() if keys and c.name != "tails"}


def inputs_with(
    conditions: Conditions, model: Call, scalars: bool, larger: bool = False
) -> Iterator[tuple[Call, Call]]:
    """Ordinary inputs without end, each with a copy that has these conditions as `model` has."""
    random, models = np.random.default_rng(0), numeric_arguments(model)
    affected = {key for keys in conditions.values() for key in keys}
    # Scalars that lack the condition keep their value: round(x, digits) has halves for one digits.
    varied = [key for key in affected if scalars and key in models and not models[key].ndim]
    for ordinary in islice(variations(enlarged(model) if larger else model, False), 1, None):
        others = vary(ordinary, {}, random, scalars=True).values
        call = ordinary = ordinary.having({key: others[key] for key in varied})
        # Missing values go in last, since nothing can be computed from them.
        for condition in sorted(conditions, key=lambda condition: condition is MISSING):
            for key in conditions[condition]:
                call = _added(condition, call, key, model, random)
        yield ordinary, call


def _added(condition: Condition, call: Call, key: Key, model: Call, random: Generator) -> Call:
    value, numbers = call.values[key], numeric_arguments(model).get(key)
    with np.errstate(all="ignore"):
        if numbers is not None and condition.present(numbers):
            wish = Wish(random, random.random(), numbers)
            value = like(value, condition.add(numeric_arguments(call)[key], wish))
    if condition is MISSING:
        value = with_missing_labels(value, model.values[key], random)
    return call.having({key: value})


def _recurs(runner: Runner, trial: Trial, conditions: Conditions, scalars: bool) -> bool:
    differing = 0
    for ordinary, call in islice(inputs_with(conditions, trial.call, scalars), _TRIES):
        if _differs(runner, call) and not _differs(runner, ordinary):
            differing += 1
        if differing == _FEWEST_DIFFERING:
            return True
    return False


def _differs(runner: Runner, call: Call) -> bool:
    return really_differs(runner, runner.trial(call))


def _cured(runner: Runner, trial: Trial, conditions: Iterable[Condition]) -> bool:
    random = np.random.default_rng(1)
    # A borrowed number can happen to make a new tie.
    for _ in range(4):
        call = trial.call
        lender = vary(call, {}, random, scalars=True)
        for condition in conditions:
            call = _removed(condition, call, lender)
        cured = runner.trial(call)
        if not cured.both_raised and not really_differs(runner, cured):
            return True
    return False


def _removed(condition: Condition, call: Call, lender: Call) -> Call:
    values, lent = dict(call.values), numeric_arguments(lender)
    with np.errstate(all="ignore"):
        for key, numbers in numeric_arguments(call).items():
            if condition.present(numbers):
                values[key] = like(values[key], condition.remove(numbers, lent[key]))
    if condition is MISSING:
        values = {key: without_missing_labels(value) for key, value in values.items()}
    return Call(values)
