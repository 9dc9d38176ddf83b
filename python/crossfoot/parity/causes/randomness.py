"""A side gives another answer when it is called again, or with another seed."""

from collections.abc import Callable

from crossfoot.core.errors import RecordingError
from crossfoot.core.experiment import Adjustment, Option
from crossfoot.core.judge import compare_outcomes
from crossfoot.core.outcome import Outcome
from crossfoot.core.text import capitalized
from crossfoot.parity.budget import adjusted
from crossfoot.parity.causes.cause import Cause
from crossfoot.parity.runner import Runner
from crossfoot.parity.trial import Trial

# One repeat shows most randomness. A choice between two tied answers can hide for many.
_REPEATS, _MOST_REPEATS = 6, 20


def is_repeatable(runner: Runner, trial: Trial) -> bool:
    try:
        return not any(
            _changes(runner, trial, side, Adjustment(seed=seed))
            for seed in range(1, _REPEATS + 1)
            for side in range(2)
        )
    except RecordingError:
        # Its recorded answers are all that a replayed side has.
        return all(not _changes(runner, trial, 0, Adjustment()) for _ in range(_REPEATS))


def random_causes(runner: Runner, trial: Trial, has_time: Callable[[], bool]) -> list[Cause]:
    varying: set[int] = set()
    for seed in range(1, _MOST_REPEATS + 1):
        repeated = Adjustment(seed=seed)
        try:
            varying |= {s for s in {0, 1} - varying if _changes(runner, trial, s, repeated)}
        except RecordingError:
            # The recording holds only as many repeats as there was time for.
            break
        if not has_time():
            break
    labels = [capitalized(runner.sides[side].label) for side in sorted(varying)]
    return [
        Cause("random", f"{label} gives another answer when it is called again on the same input.")
        for label in labels
    ]


def seed_cause(runner: Runner, trial: Trial, side: int, options: list[Option]) -> Cause | None:
    """For a side that sets a seed of its own, and so repeats itself."""
    for option in options:
        if option.kind == "seed" and _changes(runner, trial, side, Adjustment(options=(option,))):
            label = capitalized(runner.sides[side].label)
            told = f"{label} gives another answer when {option.callee} gets another seed"
            return Cause("random", f"{told} ({option.place}).")
    return None


def _changes(runner: Runner, trial: Trial, side: int, adjustment: Adjustment) -> bool:
    """Whether the side's answer changes in a field that differs."""
    before = trial.outcomes[side]
    after = adjusted(runner.sides[side], trial.call, adjustment)
    return before.ok and after.ok and _differ(before, after, trial)


def _differ(before: Outcome, after: Outcome, trial: Trial) -> bool:
    again = compare_outcomes(before, after, trial.rules, trial.call.rows)
    changed = {leaf.path for leaf in again.failing}
    # Fields have other paths on one side alone if only the other side names them.
    settled = {leaf.path for leaf in trial.findings.leaves if leaf.agrees}
    return bool(changed - settled) and trial.left.ok and trial.right.ok
