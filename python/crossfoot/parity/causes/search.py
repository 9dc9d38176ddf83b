"""Look for the cause of a difference, kind by kind."""

from collections.abc import Sequence
from itertools import islice

from crossfoot.core.function import Call
from crossfoot.parity.causes.arguments import argument_cause
from crossfoot.parity.causes.cause import Cause
from crossfoot.parity.causes.inputs import input_causes
from crossfoot.parity.causes.relations import relation
from crossfoot.parity.causes.rounding import rounding
from crossfoot.parity.causes.variations import variations
from crossfoot.parity.runner import Runner
from crossfoot.parity.trial import Trial

_FURTHER, _FEWEST_FURTHER = 8, 4
_MOST_FIELDS = 20


def find_causes(runner: Runner, trial: Trial, model: Call | None = None) -> list[Cause]:
    """Further inputs are like `model`, or else like the trial's own."""
    if not trial.differs:
        return []
    return [cause for dispute in runner.disputes(trial) for cause in _causes(*dispute, model)]


def _causes(runner: Runner, trial: Trial, model: Call | None) -> list[Cause]:
    if not trial.differs or {trial.left.status, trial.right.status} & {"timeout", "crash"}:
        return []
    if cause := rounding(runner, trial):
        return [cause]
    # Scalars are varied too, unless the functions then refuse: a ratio may depend on one.
    for scalars in (True, False):
        further = _further(runner, model or trial.call, scalars)
        if len(further) >= _FEWEST_FURTHER:
            return shared_causes(runner, trial, further) or input_causes(runner, trial, scalars)
    return []


def shared_causes(runner: Runner, trial: Trial, further: Sequence[Trial]) -> list[Cause]:
    """What holds for the trial and for all the further ones, such as a factor between the sides."""
    both = [trial, *(each for each in further if each.left.ok)]
    paths = [leaf.path for leaf in trial.findings.failing][:_MOST_FIELDS]
    enough = len(both) > _FEWEST_FURTHER
    related = [relation(runner, path, both) for path in paths] if enough else []
    causes = [cause for cause in related if cause]
    explained = bool(causes) and all(related) and not trial.findings.mismatches
    # Swapped arguments often show as the opposite sign, which is the lesser explanation.
    if explained and not any("times -1," in cause.sentence for cause in causes):
        return causes
    if trial.right.ok and (swapped := argument_cause(runner, [trial, *further])):
        return [swapped]
    return causes


def _further(runner: Runner, model: Call, scalars: bool) -> list[Trial]:
    """Those on which the right side gives a value. A function of a fixed size gets that size."""
    found: list[Trial] = []
    for keep_sizes in (False, True):
        found = []
        for call in islice(variations(model, scalars, keep_sizes), _FURTHER):
            found.append(runner.trial(call))
            if found[-1].right.status in ("timeout", "crash"):
                return []
        found = [each for each in found if each.right.ok]
        if len(found) >= _FEWEST_FURTHER:
            break
    return found
