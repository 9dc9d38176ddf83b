"""Further inputs like a given one: other values and other sizes, with nothing awkward in them.

They keep what a function may insist on: shared sizes, signs, whole numbers, order, 0/1 labels, a
column of ones, a sum of one, and symmetry.
"""

from collections.abc import Callable, Iterator, Mapping, Set, Sized
from itertools import combinations, product
from typing import cast

import numpy as np
from numpy.random import Generator

from crossfoot.core.function import Call
from crossfoot.core.values import Floats
from crossfoot.parity.arrays import (
    columns_of,
    is_frame,
    is_symmetric,
    is_whole,
    like,
    numeric_arguments,
    resized,
)
from crossfoot.parity.conditions import LARGE, TINY, condition_number
from crossfoot.parity.labels import without_missing_labels

# Larger inputs are cut down to about this many rows.
_LONGEST = 40
_MOST_ARGUMENTS, _MANY_ROWS = 4, 25


def variations(
    call: Call, scalars: bool, keep_sizes: bool = False, longest: int = _LONGEST
) -> Iterator[Call]:
    """Endless, and the same each time. The first two have the given sizes, up to `longest`."""
    random = np.random.default_rng(0)
    arrays = numeric_arguments(call)
    shapes = [a.shape[:1] if is_frame(call.values[key]) else a.shape for key, a in arrays.items()]
    sizes = sorted({size for shape in shapes for size in shape})
    # Beside numbers, a list of words is as likely to name columns as to be data.
    sizes = sizes or sorted({len(value) for value in call.values.values() if _is_labels(value)})
    # Each size grows by 1 to 4 in turn, since a quartile may depend on its remainder by 4.
    growths = {size: random.permutation([1, 2, 3, 4]) for size in sizes}
    for number in range(10**6):
        new: dict[int, int] = {}
        least = 1
        # Sizes that were equal stay equal, and those that differed keep their order.
        for size in sizes:
            growth = 0 if keep_sizes or number < 2 else int(growths[size][number % 4])
            new[size] = max(min(size, longest) + growth, least)
            least = new[size] + 1 + bool(growth)
        yield vary(call, new, random, scalars)


def vary(call: Call, sizes: Mapping[int, int], random: Generator, scalars: bool) -> Call:
    arrays, changes = numeric_arguments(call), {}
    for key, value in call.values.items():
        if key not in arrays:
            if _is_labels(value) and len(value) in sizes:
                changes[key] = without_missing_labels(resized(value, sizes[len(value)]))
        elif arrays[key].ndim:
            shape = [sizes.get(size, size) for size in arrays[key].shape]
            if is_frame(value):
                shape[1] = arrays[key].shape[1]
            numbers = _array(arrays[key], tuple(shape), random)
            changes[key] = without_missing_labels(like(value, numbers))
        elif scalars:
            changes[key] = like(value, _scalar(float(arrays[key]), random))
    return call.having(changes)


def enlarged(call: Call) -> Call:
    """With many more rows, since some routines change their method with the size."""
    return vary(call, {call.rows: call.rows + _MANY_ROWS}, np.random.default_rng(0), scalars=False)


def other_kinds(call: Call, scalars: bool) -> Iterator[Call]:
    """Inputs unlike the given one: with other signs and scales, and with arguments exchanged.

    The functions may refuse them. They show a cause that holds only for inputs like the given one.
    """
    keys = [key for key, array in numeric_arguments(call).items() if array.ndim or scalars]
    changes: list[Callable[[Floats], Floats]] = [
        np.negative,
        lambda numbers: numbers * 8,
        lambda numbers: numbers / 8,
    ]
    ordinary = variations(call, scalars)
    for key, change in product(keys[:_MOST_ARGUMENTS], changes):
        model = next(ordinary)
        numbers = numeric_arguments(model)[key]
        yield model.having({key: like(model.values[key], np.asarray(change(numbers)))})
    for first, second in combinations(keys[:_MOST_ARGUMENTS], 2):
        model = next(ordinary)
        yield model.having({first: model.values[second], second: model.values[first]})


def _is_labels(value: object) -> bool:
    sized = isinstance(value, Sized) and not isinstance(value, str | bytes | Mapping | Set)
    return sized and getattr(value, "ndim", 1) > 0 and len(cast(Sized, value)) > 0


def _scalar(number: float, random: Generator) -> Floats:
    if not np.isfinite(number) or abs(number) >= LARGE:
        return np.array(float(random.integers(2, 30)))
    if number % 1 == 0:
        return np.array(number + (1 if number >= 0 else -1) * random.integers(not number, 4))
    return np.array(number * random.uniform(0.55, 0.98))


def _array(model: Floats, shape: tuple[int, ...], random: Generator) -> Floats:
    if is_symmetric(model) and shape[0] == shape[1]:
        return _symmetric(model, shape[0], random)
    columns = columns_of(model).T
    for _ in range(20):
        width = int(np.prod(shape[1:]))
        # Added columns are like the last, which is the least likely to be an intercept.
        picked = [columns[min(index, len(columns) - 1)] for index in range(width)]
        made = [
            _column(c, shape[0], random, ones=i == 0 and width > 1) for i, c in enumerate(picked)
        ]
        numbers = np.array(made).T.reshape(shape)
        if condition_number(numbers) < 1e3:
            break
    if model.ndim == 1 and model.size > 1 and abs(model.sum() - 1) < 1e-9 and model.min() >= 0:
        return np.asarray(numbers / (numbers.sum() or 1))
    return numbers


def _column(model: Floats, length: int, random: Generator, ones: bool) -> Floats:
    seen = model[np.isfinite(model)]
    seen = seen if seen.size else np.array([1.0, 5.0])
    low, high = float(seen.min()), float(seen.max())
    if ones and low == high == 1:
        return np.ones(length)
    if len(seen) > 3 and set(seen) == {0, 1}:
        return random.permutation(np.arange(length) % 2).astype(float)
    size = max(abs(low), abs(high))
    if size >= LARGE / 2 or 0 < size < TINY:
        low, high = (1.0 if low >= 0 else -20.0), 20.0
    if is_whole(seen):
        pool = np.arange(low, max(high, low + 2 * length) + 2)
        values = random.choice(pool[pool != 0], length, replace=False)
    else:
        margin = 0.3 * (abs(low) or 1) if low == high else 0.0
        # What may be a probability stays one.
        top = high if 0 <= high <= 1 else high + margin
        values = random.uniform(low - margin, top, length)
    steps = np.diff(seen)
    if len(seen) > 3 and low < high and ((steps >= 0).all() or (steps <= 0).all()):
        return np.sort(values)[:: 1 if steps.sum() > 0 else -1]
    return np.asarray(values, float)


def _symmetric(model: Floats, size: int, random: Generator) -> Floats:
    """Positive definite, unless the model's diagonal says that it holds distances."""
    points = random.normal(size=(size, size + 3))
    if not model.diagonal().any():
        return np.asarray(np.linalg.norm(points[:, np.newaxis] - points, axis=2))
    products = points @ points.T + np.eye(size)
    if (model.diagonal() == 1).all():
        products /= np.sqrt(np.outer(products.diagonal(), products.diagonal()))
    return np.asarray(np.round(products * 3) if is_whole(model) else (products + products.T) / 2)
