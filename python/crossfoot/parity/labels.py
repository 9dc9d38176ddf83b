"""Missing values among what is not numbers: a factor, text, dates, or such columns of a frame."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from crossfoot.core.polars_frames import as_pandas, as_polars, is_polars
from crossfoot.parity.arrays import is_frame, numbers_of


def has_missing_labels(value: Any) -> bool:
    value = as_pandas(value)
    if is_frame(value):
        return any(has_missing_labels(column) for _, column in value.items())
    return bool(_missing(value).any())


def without_missing_labels(value: Any) -> Any:
    """Each is replaced by one of the others."""

    def fill(labels: Any) -> Any:
        missing = _missing(labels)
        if missing.all() or not missing.any():
            return labels
        positions = np.arange(len(missing))
        positions[missing] = np.resize(positions[~missing], missing.sum())
        return _taken(labels, positions)

    return _by_column(value, fill)


def with_missing_labels(value: Any, model: Any, random: Generator) -> Any:
    """With one missing value in each column in which `model` has one."""
    model = as_pandas(model)

    def blank(labels: Any) -> Any:
        if not has_missing_labels(model[labels.name] if is_frame(model) else model):
            return labels
        blanked = list(labels) if isinstance(labels, list | tuple) else labels.copy()
        getattr(blanked, "iloc", blanked)[int(random.integers(len(labels)))] = None
        return blanked

    return _by_column(value, blank)


def _by_column(value: Any, change: Callable[[Any], Any]) -> Any:
    if is_polars(value):
        return as_polars(_by_column(as_pandas(value), change), value)
    if not is_frame(value):
        return change(value)
    frame = value.copy()
    for index, (_, column) in enumerate(value.items()):
        frame.isetitem(index, change(column))
    return frame


def _missing(value: Any) -> NDArray[np.bool_]:
    """Empty for numbers, and for what is not a vector."""
    is_vector = isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1
    if not is_vector or numbers_of(value) is not None:
        return np.zeros(0, bool)
    if hasattr(value, "isna"):
        return np.asarray(value.isna())
    return np.array([item is None for item in value], bool)


def _taken(labels: Any, positions: NDArray[np.intp]) -> Any:
    if isinstance(labels, list | tuple):
        return [labels[position] for position in positions]
    taken = labels.take(positions)
    return taken.set_axis(labels.index) if hasattr(labels, "iloc") else taken
