"""The features of an input that R and Python treat differently: how to see, add and remove each.

`explore` adds them to the inputs that it generates. The `input` cause does all three.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from crossfoot.core.values import NA, Floats
from crossfoot.parity.arrays import columns_of, is_symmetric, is_whole

# Products of two of these overflow R's 32-bit integers.
LARGE = 46_341
_RANK_DEFICIENT, _BADLY_CONDITIONED = 1e14, 1e4


@dataclass(frozen=True)
class Condition:
    name: str
    phrase: str
    present: Callable[[Floats], bool]
    # Takes ordinary numbers, and the numbers that showed the condition if there are any.
    add: Callable[[Floats, Generator, Floats | None], Floats]
    # Takes the numbers, and ordinary ones of the same shape to borrow from.
    remove: Callable[[Floats, Floats], Floats]


def _some(numbers: Floats, random: Generator) -> tuple[np.ndarray, ...]:
    """One cell, or up to a third of them."""
    count = 1 if random.random() < 0.5 else random.integers(1, numbers.size // 3 + 2)
    chosen = random.choice(numbers.size, min(count, numbers.size), replace=False)
    return np.unravel_index(chosen, numbers.shape)


def _setting(value: float) -> Callable[[Floats, Generator, Floats | None], Floats]:
    def add(numbers: Floats, random: Generator, model: Floats | None) -> Floats:
        cells = columns_of(numbers).copy()
        cells[_some(cells, random)] = value
        if is_symmetric(numbers):
            cells = np.where((cells != numbers).T, value, cells)
        return cells.reshape(numbers.shape)

    return add


def _replacing(where: Callable[[Floats], np.ndarray]) -> Callable[[Floats, Floats], Floats]:
    return lambda numbers, ordinary: np.where(where(numbers), ordinary, numbers)


def _repeats(numbers: Floats) -> np.ndarray:
    """Where a cell repeats an earlier one of its column. A matrix's constant column is no tie."""
    repeated = np.zeros(columns_of(numbers).shape, bool)
    for flags, column in zip(repeated.T, columns_of(numbers).T, strict=True):
        firsts = np.unique(column, return_index=True)[1]
        if len(firsts) > 1 or numbers.ndim == 1:
            flags[:] = ~np.isin(np.arange(len(column)), firsts) & ~np.isnan(column)
    return repeated.reshape(numbers.shape)


def _add_ties(numbers: Floats, random: Generator, model: Floats | None) -> Floats:
    cells = columns_of(numbers).copy()
    for column in cells.T if len(cells) > 1 else ():
        # The extremes too, since which.max() and the like only notice those.
        for _ in range(random.integers(1, len(column) // 2 + 1)):
            source = random.choice([column.argmax(), column.argmin(), random.integers(len(column))])
            column[(source + random.integers(1, len(column))) % len(column)] = column[source]
    in_order = numbers.ndim == 1 and len(numbers) > 3 and (np.diff(numbers) > 0).all()
    return np.sort(cells.ravel()) if in_order else cells.reshape(numbers.shape)


def _half_places(numbers: Floats) -> np.ndarray:
    """For each cell, the decimals to which it is exactly half way, as written; -1 if none."""
    places = np.full(numbers.shape, -1)
    for decimals in range(7):
        scaled = np.abs(numbers) * 10.0**decimals
        places = np.where((np.abs(scaled % 1 - 0.5) < 1e-9) & (scaled < 1e6), decimals, places)
    return places


def _add_halves(numbers: Floats, random: Generator, model: Floats | None) -> Floats:
    seen = [0, 1, 1, 2, 2, 3] if model is None else [p for p in _half_places(model).flat if p >= 0]
    # Ties would be another condition.
    for _ in range(20):
        decimals = random.choice(seen, numbers.shape)
        # One correctly rounded division gives the double that the decimal would be read as.
        halves = np.asarray((np.floor(numbers * 10.0**decimals) * 10 + 5) / 10.0 ** (decimals + 1))
        if not _repeats(halves).any():
            return halves
    return np.where(_repeats(halves), numbers, halves)


def _is_large(numbers: Floats) -> np.ndarray:
    return np.asarray(np.isfinite(numbers) & (np.abs(numbers) >= LARGE) & (numbers % 1 == 0))


def _add_large(numbers: Floats, random: Generator, model: Floats | None) -> Floats:
    if model is None:
        size = random.choice([6e4, 1.5e9, 3e9, 1e12])
    else:
        size = np.abs(model[_is_large(model)]).max()
    spread = random.uniform(0.8, 1.4, numbers.shape)
    return np.asarray(np.where(numbers < 0, -1, 1) * np.round(size * spread))


def condition_number(numbers: Floats) -> float:
    if numbers.ndim != 2 or min(numbers.shape) < 2 or not np.isfinite(numbers).all():
        return 1.0
    values = np.linalg.svd(numbers, compute_uv=False)
    return float(values[0] / values[-1]) if values[-1] else np.inf


def _add_collinear(numbers: Floats, random: Generator, model: Floats | None) -> Floats:
    if numbers.ndim != 2 or numbers.shape[1] < 2:
        return numbers
    # Few bits, so that the dependence is exact.
    mixing = np.eye(numbers.shape[1])
    target = random.integers(1, len(mixing))
    mixing[:, target] = 0
    mixing[random.choice(target, min(target, random.integers(1, 3)), replace=False), target] = 2
    coarse = numbers if is_whole(numbers) else np.round(numbers * 4096) / 4096
    return mixing.T @ coarse @ mixing if is_symmetric(numbers) else coarse @ mixing


def _add_ill_conditioning(numbers: Floats, random: Generator, model: Floats | None) -> Floats:
    if numbers.ndim != 2 or min(numbers.shape) < 2:
        return numbers
    wanted = 10 ** random.uniform(4.1, 12) if model is None else condition_number(model)
    left, values, right = np.linalg.svd(numbers, full_matrices=False)
    values[-1] = values[0] / wanted
    result = (left * values) @ right
    return np.asarray((result + result.T) / 2 if is_symmetric(numbers) else result)


def _constant_columns(numbers: Floats) -> np.ndarray:
    cells = columns_of(numbers)
    constant = (cells == cells[0]).all(axis=0) & (len(cells) > 1)
    return np.broadcast_to(constant, cells.shape).reshape(numbers.shape)


def _add_constant(numbers: Floats, random: Generator, model: Floats | None) -> Floats:
    cells = columns_of(numbers).copy()
    column = cells[:, random.integers(cells.shape[1])]
    column[:] = np.ceil(np.abs(column[0]))
    return cells.reshape(numbers.shape)


def _ordinary(numbers: Floats, ordinary: Floats) -> Floats:
    return ordinary


def _by_cell(
    name: str,
    phrase: str,
    where: Callable[[Floats], np.ndarray],
    add: Callable[[Floats, Generator, Floats | None], Floats],
) -> Condition:
    return Condition(
        name, phrase, lambda numbers: bool(where(numbers).any()), add, _replacing(where)
    )


CONDITIONS = {
    condition.name: condition
    for condition in (
        _by_cell("ties", "ties", _repeats, _add_ties),
        _by_cell("zeros", "zeros", lambda numbers: numbers == 0, _setting(0)),
        _by_cell("halves", "decimal halves", lambda x: _half_places(x) >= 0, _add_halves),
        _by_cell("missing", "missing values", np.isnan, _setting(NA)),
        _by_cell("large_integers", "large integers", _is_large, _add_large),
        Condition(
            "collinear",
            "collinear columns (rank deficiency)",
            lambda numbers: condition_number(numbers) >= _RANK_DEFICIENT,
            _add_collinear,
            _ordinary,
        ),
        _by_cell("constant", "constant columns", _constant_columns, _add_constant),
        Condition(
            "ill_conditioned",
            "bad conditioning",
            lambda numbers: _BADLY_CONDITIONED <= condition_number(numbers) < _RANK_DEFICIENT,
            _add_ill_conditioning,
            _ordinary,
        ),
    )
}
