"""Tell rounding from a bug: move the input in its last place, and see how far each side moves.

A rank or a round() also moves far when the input sits on one of its steps. So equal numbers move
together, and the movement must persist at a second input, a few hundred last places away: noise
does, and a step does not.
"""

import math
from collections.abc import Iterator

import numpy as np

from crossfoot.core.differences import Leaf
from crossfoot.core.errors import RecordingError
from crossfoot.core.function import Call, Key
from crossfoot.core.values import Floats
from crossfoot.parity.arrays import changed, is_whole, numeric_arguments
from crossfoot.parity.causes.cause import Cause
from crossfoot.parity.runner import Runner
from crossfoot.parity.trial import Trial

_MARGIN = 10
# Close by, noise only has to be there at all. Beside a step it is a millionth of the gap.
_NEARBY_MARGIN = 1000
_LAST_PLACES, _NEARBY = 2, 900
# Five moves settle most cases. More are made while the gap is nearly covered.
_FEWEST_MOVES, _MOST_MOVES, _NEARLY = 5, 25, 1000
_EPSILON = float(np.finfo(float).eps)


def rounding(runner: Runner, trial: Trial) -> Cause | None:
    """With a referee, the gap of every wrong side must be rounding."""
    causes = [_between_two(*dispute) for dispute in runner.disputes(trial)]
    return causes[0] if all(causes) else None


def _between_two(runner: Runner, trial: Trial) -> Cause | None:
    leaves = trial.findings.failing
    if trial.findings.mismatches or not leaves:
        return None
    if not all(leaf.numeric and leaf.same_shape for leaf in leaves):
        return None
    arrays = numeric_arguments(trial.call)
    # Counts, seeds and 0/1 labels may have to stay whole.
    movable = {key for key, array in arrays.items() if array.ndim or not is_whole(array)}
    for keys in dict.fromkeys(
        [frozenset(movable), frozenset(k for k in movable if not is_whole(arrays[k]))]
    ):
        here = keys and _movement(runner, trial, leaves, keys, _MARGIN)
        if not here:
            continue
        nearby = _moved(runner, trial, keys, _NEARBY, seed=0)
        if _movement(runner, nearby, leaves, keys, _NEARBY_MARGIN):
            return Cause("rounding", _sentence(leaves, here))
    return None


def _moved(runner: Runner, base: Trial, keys: frozenset[Key], places: int, seed: int) -> Trial:
    arrays, random = numeric_arguments(base.call), np.random.default_rng(seed)
    distinct = np.unique(np.concatenate([arrays[key].ravel() for key in keys]))
    steps = random.integers((places + 1) // 2, places + 1, len(distinct)) * random.choice(
        [-1, 1], len(distinct)
    )

    def move(key: Key, numbers: Floats) -> Floats | None:
        if key not in keys:
            return None
        with np.errstate(invalid="ignore"):
            shift = steps[np.searchsorted(distinct, numbers)] * np.spacing(numbers)
            return np.where(np.isfinite(numbers) & (numbers != 0), numbers + shift, numbers)

    call = changed(base.call, move)
    try:
        return runner.trial(call)
    except RecordingError:
        # In a replay, R has only the moves that were recorded. Python's own can still be seen.
        return Trial(call, runner.left(call), base.right, base.rules)


def _movement(
    runner: Runner, base: Trial, leaves: list[Leaf], keys: frozenset[Key], margin: float
) -> list[Floats] | None:
    """How far each leaf's cells move around `base`, or None if that does not cover their gaps."""
    starts = _same_leaves(base, leaves)
    if starts is None:
        return None
    movements = [np.zeros(leaf.right.shape) for leaf in leaves]
    for count in range(1, _MOST_MOVES + 1):
        ends = _same_leaves(_moved(runner, base, keys, _LAST_PLACES, seed=count), leaves)
        for movement, start, end in zip(movements, starts, ends or starts, strict=True):
            for before, after in ((start.left, end.left), (start.right, end.right)):
                np.maximum(movement, _distance(before, after), out=movement)
        shortfall = max(_shortfalls(leaves, movements))
        if shortfall <= margin and count >= _FEWEST_MOVES:
            return movements
        if count >= _FEWEST_MOVES and shortfall > _NEARLY * margin and not _tiny(leaves, base.call):
            return None
    return None


def _same_leaves(trial: Trial, leaves: list[Leaf]) -> list[Leaf] | None:
    by_path = {
        leaf.path: leaf for leaf in trial.findings.leaves if leaf.numeric and leaf.same_shape
    }
    found = [by_path[leaf.path] for leaf in leaves if leaf.path in by_path]
    return (
        found
        if [leaf.right.shape for leaf in found] == [leaf.right.shape for leaf in leaves]
        else None
    )


def _distance(a: Floats, b: Floats) -> Floats:
    """Infinite between a number and a NaN."""
    with np.errstate(all="ignore"):
        same = (a == b) | (np.isnan(a) & np.isnan(b))
        return np.where(same, 0, np.nan_to_num(np.abs(a - b), nan=np.inf, posinf=np.inf)).astype(
            float
        )


def _shortfalls(leaves: list[Leaf], movements: list[Floats]) -> Iterator[float]:
    for leaf, movement in zip(leaves, movements, strict=True):
        gaps, moved = _distance(leaf.left, leaf.right)[leaf.wrong], movement[leaf.wrong]
        with np.errstate(all="ignore"):
            yield float(np.where(np.isinf(moved), 0, gaps / moved).max())


def _tiny(leaves: list[Leaf], call: Call) -> bool:
    """Whether the gaps could be what is left of a cancellation, which is often exactly 0."""
    arrays = [*numeric_arguments(call).values(), *(leaf.right for leaf in leaves)]
    scale = max(float(np.abs(array[np.isfinite(array)]).max(initial=0)) for array in arrays)
    return all(_distance(leaf.left, leaf.right).max() <= 1e3 * _EPSILON * scale for leaf in leaves)


def _sentence(leaves: list[Leaf], movements: list[Floats]) -> str:
    allowed = np.concatenate(
        [_MARGIN * m[leaf.wrong] for leaf, m in zip(leaves, movements, strict=True)]
    )
    sizes = np.concatenate(
        [np.maximum(abs(leaf.left), abs(leaf.right))[leaf.wrong] for leaf in leaves]
    )
    told = "The gap is within what last-place changes of the input do to either side."
    if not np.isfinite(allowed).all():
        return f"{told} They even decide whether the result is a number, so no tolerance will do."
    near_zero = allowed > sizes / 100
    settings = {"rtol": (allowed / sizes)[~near_zero], "atol": allowed[near_zero]}
    advice = [
        f"{name}={10.0 ** math.ceil(math.log10(x.max())):g}"
        for name, x in settings.items()
        if x.size
    ]
    return f"{told} This input supports {' and '.join(advice)}, and no tighter."
