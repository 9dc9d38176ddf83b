"""Undo what is arbitrary in an array: signs and order."""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Matching is quadratic, so beyond this many rows or columns they are sorted instead.
_MOST_MATCHED = 1000


def arrange_like(values: NDArray[Any], model: NDArray[Any], free: Collection[str]) -> NDArray[Any]:
    """`values`, with the freedoms used to bring it closest to `model`, of the same shape."""
    if not values.size:
        return values
    if "order" in free or ("row order" in free and values.ndim == 1):
        arranged = np.empty(values.size, values.dtype)
        arranged[sorting_order([model.ravel()])] = values.ravel()[sorting_order([values.ravel()])]
        values = arranged.reshape(values.shape)
    if values.dtype.kind not in "fc" or model.dtype.kind not in "fc":
        return values
    with np.errstate(all="ignore"):
        if "sign" in free:
            values = values * _signs(values.reshape(-1, 1), model.reshape(-1, 1))[0]
        if values.ndim <= 2:
            columns, wanted = values.reshape(len(values), -1), model.reshape(len(values), -1)
            columns = _columns(columns, wanted, "column order" in free, "column sign" in free)
            by_row = "row order" in free and values.ndim == 2
            values = _columns(columns.T, wanted.T, by_row, "row sign" in free).T
    return values.reshape(model.shape)


def sorting_order(columns: list[NDArray[Any]]) -> NDArray[np.intp]:
    """The order that sorts rows by these columns, the first one first."""
    keys = [column.astype(str) if column.dtype == object else column for column in columns]
    return np.asarray(np.lexsort(keys[::-1]))


def _signs(values: NDArray[Any], model: NDArray[Any]) -> NDArray[Any]:
    kept, flipped = (np.nansum(np.abs(sign * values - model), axis=0) for sign in (1, -1))
    return np.where(flipped < kept, -1.0, 1.0)


def _columns(values: NDArray[Any], model: NDArray[Any], order: bool, sign: bool) -> NDArray[Any]:
    if order:
        values = values[:, _matching(values, model, sign)]
    return values * _signs(values, model) if sign else values


def _matching(values: NDArray[Any], model: NDArray[Any], sign: bool) -> NDArray[np.intp]:
    """For each column of the model, the nearest column of the values that is still unused."""
    count = values.shape[1]
    chosen = np.empty(count, np.intp)
    if count > _MOST_MATCHED:
        keys = (np.abs(side) if sign else side for side in (model, values))
        targets, sources = (sorting_order(list(key)) for key in keys)
        chosen[targets] = sources
        return chosen
    unused = list(range(count))
    for index in range(count):
        wanted, candidates = model[:, [index]], values[:, unused]
        if sign:
            candidates = candidates * _signs(candidates, wanted)
        same = (candidates == wanted) | (np.isnan(candidates) & np.isnan(wanted))
        distances = np.where(same, 0, np.nan_to_num(np.abs(candidates - wanted), nan=np.inf))
        chosen[index] = unused.pop(int(np.argmin(distances.sum(axis=0))))
    return chosen
