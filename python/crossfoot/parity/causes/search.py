"""Look for the cause of a difference, kind by kind."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from crossfoot.core.differences import Leaf
from crossfoot.core.experiment import Adjustable, CandidateEdit, Clues
from crossfoot.core.function import Call
from crossfoot.core.outcome import Outcome
from crossfoot.parity.budget import Budget, OutOfTime
from crossfoot.parity.causes.arguments import argument_cause
from crossfoot.parity.causes.cause import Cause
from crossfoot.parity.causes.clues import clues_from
from crossfoot.parity.causes.convergence import convergence_cause
from crossfoot.parity.causes.edits import EditSearch
from crossfoot.parity.causes.evidence import FEWEST_FURTHER, Evidence
from crossfoot.parity.causes.excuses import really_differs
from crossfoot.parity.causes.fresh_evidence import FreshEvidence
from crossfoot.parity.causes.inputs import input_causes
from crossfoot.parity.causes.movement import largest_gap, movable_arguments
from crossfoot.parity.causes.overflow import out_of_range
from crossfoot.parity.causes.precision import lost_digits, shifted
from crossfoot.parity.causes.randomness import random_causes, seed_cause, varying_sides
from crossfoot.parity.causes.relations import relation
from crossfoot.parity.causes.rounding import rounding
from crossfoot.parity.runner import Runner
from crossfoot.parity.trial import Trial

_MOST_FIELDS = 20
# Repeating the calls, in search of randomness, may take this share of the budget.
_FOR_REPEATS = 0.05
# Numbers that are moved by up to this share are no longer close to each other.
_NEARBY, _FAR_WIDER = 0.05, 1000


def find_causes(
    runner: Runner,
    trial: Trial,
    budget: Budget,
    evidence: Evidence,
    suspects: Collection[str],
    edit_search: type[EditSearch],
) -> Iterator[Cause]:
    """Yield each cause of the difference in `trial`, even if an error or the time ends the search.

    `evidence` supplies the further inputs for the proofs. Edits on the lines in
    `suspects`, such as "port.py:12", are tried first.
    """
    if not trial.differs or {trial.left.status, trial.right.status} & {"timeout", "crash"}:
        return
    other_answers: dict[int, list[Outcome]] = {}
    # A learner's function can be given no seed, rounding mode or edit.
    if not isinstance(runner.left, Adjustable) and not isinstance(evidence, FreshEvidence):
        causes = _shared_causes(runner, trial, evidence.ordinary)
    elif other_answers := varying_sides(runner, trial, budget.share(_FOR_REPEATS)):
        # Every other proof would take the side's randomness for an effect of what it changed.
        causes = random_causes(runner, trial, other_answers)
    elif early := convergence_cause(runner, trial, evidence):
        causes = [early]
    elif numerical := _numerical_cause(runner, trial, evidence):
        yield numerical
        return
    elif isinstance(evidence, FreshEvidence):
        causes = _structural_causes(runner, trial, evidence)
    else:
        causes = _shared_causes(runner, trial, evidence.ordinary)
    search = None
    try:
        clues = clues_from(runner, trial, causes)
        candidates = [_candidates(each, trial.call, budget, clues) for each in runner.sides]
        if not (causes or other_answers):
            seeded = (seed_cause(runner, trial, side, candidates[side]) for side in range(2))
            causes = [cause for cause in seeded if cause]
        is_random = other_answers or any(cause.kind == "random" for cause in causes)
        if is_random and not isinstance(evidence, FreshEvidence):
            # Each edit to a script that draws random numbers may cost a whole run.
            candidates = [[], []]
        if any(cause.kind in ("random", "convergence") for cause in causes):
            # Only an option is likely to mend chance or an early stop.
            candidates = [[each for each in side if each.rank == 0] for side in candidates]
        search = edit_search(runner, trial, candidates, evidence, suspects, clues)
        search.run(is_explained=any(cause.kind != "input" for cause in causes))
    except Exception as error:
        mending = search.causes if search else []
        yield from _with_edits(causes, mending)
        if not (isinstance(error, OutOfTime) and any(cause.edits for cause in mending)):
            raise
    else:
        yield from _with_edits(causes, search.causes)


def _with_edits(causes: Sequence[Cause], mending: Sequence[Cause]) -> list[Cause]:
    """Give `causes` the edits of the first of the `mending` causes, and return them all.

    An `edit` is not listed as a cause of its own if it only mends a relation such as a factor.
    """
    edits = next((cause.edits for cause in mending if cause.edits), ())
    is_related = any(cause.kind != "input" for cause in causes)
    listed = [cause for cause in mending if not (is_related and cause.kind == "edit")]
    return [*(replace(cause, edits=edits) for cause in causes), *listed]


def _numerical_cause(runner: Runner, trial: Trial, evidence: Evidence) -> Cause | None:
    shifts = evidence.shifts(trial.call)
    if not isinstance(evidence, FreshEvidence):
        # The other two causes are proved by changing the arguments, and a script has none.
        return lost_digits(runner, trial, shifts)
    if noise := rounding(runner, trial):
        # Two formulas can meet within rounding, as log(b / a) and b / a - 1 do where b is near a.
        return None if _differ_widely_nearby(runner, trial) else noise
    return lost_digits(runner, trial, shifts) or out_of_range(runner, trial)


def _differ_widely_nearby(runner: Runner, trial: Trial) -> bool:
    for keys in movable_arguments(trial.call):
        nearby = runner.trial(shifted(trial.call, keys, _NEARBY))
        if nearby.left.ok and nearby.right.ok:
            is_wider = _FAR_WIDER * largest_gap(trial) < largest_gap(nearby) < math.inf
            return is_wider and really_differs(runner, nearby)
    return False


def _candidates(function: object, call: Call, budget: Budget, clues: Clues) -> list[CandidateEdit]:
    return (
        function.candidates(call, budget.seconds, clues) if isinstance(function, Adjustable) else []
    )


def _structural_causes(runner: Runner, trial: Trial, evidence: FreshEvidence) -> list[Cause]:
    ordinary = evidence.ordinary
    if not ordinary:
        return []
    if not _shared_causes(runner, trial, ordinary):
        return input_causes(runner, trial, evidence)
    return _shared_causes(runner, trial, ordinary, evidence.unusual)


def _shared_causes(
    runner: Runner, trial: Trial, further: Sequence[Trial], unusual: Sequence[Trial] = ()
) -> list[Cause]:
    """Return the causes that hold on `trial` and on the `further` and `unusual` trials alike.

    Each is a factor, an offset or a rearrangement in one result field, or a change to the left
    function's arguments, such as swapping two.
    """
    both = [trial, *(each for each in further if each.left.ok)]
    failing = trial.findings.failing
    enough = len(both) > FEWEST_FURTHER
    fields = failing[:_MOST_FIELDS] if enough else []
    causes = [cause for leaf in fields if (cause := relation(runner, leaf.path, both, unusual))]
    explained = bool(causes) and len(causes) == len(failing) and not trial.findings.mismatches
    # Swapped arguments often show as the opposite sign, which is the lesser explanation.
    if explained and not any(map(_has_opposite_signs, failing)):
        return causes
    agreeing = [each for each in unusual if each.agrees]
    if trial.right.ok and (swapped := argument_cause(runner, [trial, *further], agreeing)):
        return [swapped]
    return causes


def _has_opposite_signs(leaf: Leaf) -> bool:
    if not (leaf.numeric and leaf.same_shape):
        return False
    return bool(leaf.tolerance.allows(-leaf.left, leaf.right)[leaf.wrong].all())
