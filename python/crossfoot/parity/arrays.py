"""The numbers inside an argument, taken out and put back in the same kind of container."""

from collections.abc import Callable
from typing import Any

import numpy as np

from crossfoot.core.function import Call, Key
from crossfoot.core.polars_frames import as_pandas, as_polars, is_polars
from crossfoot.core.sparse import is_large_sparse, is_sparse
from crossfoot.core.values import Floats, if_imported


def is_frame(value: Any) -> bool:
    libraries = filter(None, map(if_imported, ("pandas", "polars")))
    return any(isinstance(value, library.DataFrame) for library in libraries)


def _numeric_columns(frame: Any) -> list[int]:
    return [index for index, dtype in enumerate(frame.dtypes) if dtype.kind in "fiu"]


def numbers_of(value: Any) -> Floats | None:
    """A frame's are those of its numeric columns. None if it holds no numbers."""
    value = as_pandas(value)
    if is_sparse(value):
        return None if is_large_sparse(value) else numbers_of(value.toarray())
    if is_frame(value):
        value = value.iloc[:, _numeric_columns(value)].to_numpy(dtype=float, na_value=np.nan)
    elif isinstance(value, list | tuple):
        cells = np.array(value, dtype=object) if _is_regular(value) else np.empty(0)
        if not all(cell is None or type(cell) in (int, float, np.float64) for cell in cells.flat):
            return None
        value = cells.astype(float)
    elif not (hasattr(value, "dtype") or isinstance(value, int | float)):
        return None
    array = np.asarray(value)
    return array.astype(float) if array.dtype.kind in "fiu" and array.size else None


def _is_regular(value: Any) -> bool:
    """Whether it holds only scalars, or only lists of one length that are regular too."""
    if len({len(row) if isinstance(row, list | tuple) else None for row in value}) != 1:
        return False
    if isinstance(value[0], list | tuple):
        return all(map(_is_regular, value))
    return not any(isinstance(row, np.ndarray) or getattr(row, "shape", ()) for row in value)


def numeric_arguments(call: Call) -> dict[Key, Floats]:
    found = {key: numbers_of(value) for key, value in call.values.items()}
    return {key: numbers for key, numbers in found.items() if numbers is not None}


def like(original: Any, numbers: Floats) -> Any:
    """Integers stay integers as long as the numbers are whole."""
    if is_polars(original):
        return as_polars(like(as_pandas(original), numbers), original)
    if is_sparse(original):
        return type(original)(like(original.toarray(), numbers))
    if is_frame(original):
        frame = resized(original, len(numbers))
        for column, index in zip(numbers.T, _numeric_columns(original), strict=True):
            frame.isetitem(index, like(np.asarray(original.iloc[:, index]), column))
        return frame
    cells = np.asarray(original, dtype=object if isinstance(original, list | tuple) else None)
    integral = cells.dtype.kind in "iu" or (
        cells.dtype == object and all(type(c) is int for c in cells.flat)
    )
    typed: Any = numbers
    if integral and is_whole(numbers) and not np.isnan(numbers).any():
        typed = numbers.astype(np.int64)
    if isinstance(original, list | tuple):
        return type(original)(typed.tolist())
    if hasattr(original, "iloc"):
        labels = original.index if len(original) == len(typed) else None
        return type(original)(typed, labels, name=original.name)
    return typed if isinstance(original, np.ndarray) else typed.item()


def resized(value: Any, length: int) -> Any:
    """A frame or a vector of labels with its rows repeated or cut."""
    rows = np.arange(length) % len(value)
    if hasattr(value, "iloc"):
        return value.copy() if length == len(value) else value.iloc[rows].reset_index(drop=True)
    return (
        type(value)(value[row] for row in rows) if isinstance(value, list | tuple) else value[rows]
    )


def changed(call: Call, change: Callable[[Key, Floats], Floats | None]) -> Call:
    """The call with new numbers wherever `change` gives some."""
    new = {key: change(key, numbers.copy()) for key, numbers in numeric_arguments(call).items()}
    return call.having({k: like(call.values[k], v) for k, v in new.items() if v is not None})


def reversed_rows(call: Call) -> Call:
    """With the rows, and a matrix's columns too, in the opposite order."""
    return changed(
        call,
        lambda key, numbers: np.flip(numbers, 0 if is_frame(call.values[key]) else None).copy(),
    )


def is_whole(numbers: Floats) -> bool:
    present = numbers[~np.isnan(numbers)]
    return bool((present == np.round(present)).all() and (np.abs(present) < 2**62).all())


def is_symmetric(numbers: Floats) -> bool:
    square = numbers.ndim == 2 and numbers.shape[0] == numbers.shape[1] > 1
    return square and bool(np.allclose(numbers, numbers.T, 1e-12, 0, equal_nan=True))


def columns_of(numbers: Floats) -> Floats:
    """A view with one column for each variable."""
    return numbers.reshape(len(numbers), -1) if numbers.ndim else numbers.reshape(1, 1)
