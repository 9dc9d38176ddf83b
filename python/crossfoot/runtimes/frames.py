"""Data frames, series and factors, in both directions. Apart, because pandas is slow to import."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from crossfoot.core.errors import ConversionError
from crossfoot.core.values import RList, as_names, was_integer
from crossfoot.runtimes.time_zones import python_zone
from crossfoot.runtimes.to_r import (
    NA_INTEGER,
    Node,
    characters,
    encode,
    unsupported,
    vector,
    with_attributes,
)


def encode_pandas(value: Any) -> Node:
    if isinstance(value, pd.DataFrame):
        return _frame(value)
    if isinstance(value, pd.Series):
        node = _column(value)
        if not _counts_from_zero(value.index):
            node.setdefault("attributes", []).append(["names", _labels(value.index)])
        return node
    if isinstance(value, pd.Index | pd.api.extensions.ExtensionArray):
        return _column(pd.Series(value))
    raise unsupported(value)


def decode_factor(codes: NDArray[Any], attrs: dict[str, Any]) -> Any:
    levels = as_names(attrs.get("levels")) or ()
    # addNA() makes NA a level, which pandas does not allow.
    labels = np.array([*levels, None], dtype=object)
    factor = pd.Categorical(
        labels[np.nan_to_num(codes, nan=0).astype(int) - 1],
        categories=[level for level in levels if level is not None],
        ordered="ordered" in (as_names(attrs["class"]) or ()),
    )
    return pd.Series(factor, index=as_names(attrs["names"])) if "names" in attrs else factor


def decode_frame(columns: list[Any], attrs: dict[str, Any]) -> pd.DataFrame | None:
    """None if a column is itself a matrix or a frame, which pandas cannot hold."""
    rows = np.atleast_1d(attrs.get("row.names", []))
    arrays = [_frame_column(column) for column in columns]
    if any(array is None or len(array) != len(rows) for array in arrays):
        return None
    # A copy would join the columns of doubles, and forget which were integers.
    copy = not any(isinstance(array, np.ndarray) and was_integer(array) for array in arrays)
    frame = pd.DataFrame(dict(enumerate(arrays)), index=pd.RangeIndex(len(rows)), copy=copy)
    frame.columns = pd.Index(as_names(attrs.get("names")) or frame.columns)
    if rows.dtype.kind in "OU" or not np.array_equal(rows, frame.index + 1):
        frame.index = pd.Index(rows)
    return frame


def _frame_column(column: Any) -> Any:
    if isinstance(column, RList):
        return pd.Series(list(column), dtype=object)
    if isinstance(column, pd.Categorical | pd.Series):
        return pd.Categorical(column)
    if not isinstance(column, np.ndarray) or column.ndim != 1:
        return None
    values = np.asarray(column)
    if values.dtype == "M8[us]":
        zones = as_names(getattr(column, "attrs", {}).get("tzone")) or ("UTC",)
        return pd.DatetimeIndex(values, tz="UTC").tz_convert(python_zone(str(zones[0]))).array
    if values.dtype == object and pd.api.types.infer_dtype(values) == "boolean":
        return pd.array(values, dtype="boolean")
    return values


def _frame(frame: pd.DataFrame) -> Node:
    columns = [_column(column) for _, column in frame.items()]
    attributes = [
        ["names", _labels(frame.columns)],
        ["row.names", _row_names(frame.index)],
        ["class", characters(["data.frame"])],
    ]
    return {"type": "list", "data": columns, "attributes": attributes}


def _row_names(index: "pd.Index[Any]") -> Node:
    numbered = pd.api.types.is_integer_dtype(index)
    if _counts_from_zero(index) or (numbered and not index.is_unique):
        # R's compact form of the automatic row names 1 to n.
        automatic = [NA_INTEGER, -len(index)] if len(index) else []
        return vector("integer", np.array(automatic, np.int32))
    if not index.is_unique:
        raise ConversionError("R's row names must be distinct. Call reset_index() on the frame.")
    if numbered and np.abs(index.to_numpy()).max() < 2**31:
        return vector("integer", index.to_numpy(np.int32))
    return _labels(index)


def _column(column: "pd.Series[Any]") -> Node:
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy(np.int32)
        node = vector("integer", np.where(codes < 0, NA_INTEGER, codes + 1).astype(np.int32))
        node["attributes"] = [["levels", _labels(dtype.categories)]]
        return with_attributes(node, {"class": ["ordered"] * bool(dtype.ordered) + ["factor"]})
    values: NDArray[Any]
    if isinstance(dtype, np.dtype):
        values = column.to_numpy()
        # pandas has no type for dates, and keeps them as midnights without a zone.
        if dtype.kind == "M" and (values == values.astype("M8[D]"))[~np.isnat(values)].all():
            values = values.astype("M8[D]")
    else:
        values = np.where(column.isna(), np.array(None), column.to_numpy(dtype=object))
        if isinstance(dtype, pd.StringDtype):
            return characters(values.tolist())
    encoded = encode(values)
    assert encoded is not None
    return encoded


def _counts_from_zero(index: "pd.Index[Any]") -> bool:
    return pd.api.types.is_integer_dtype(index) and index.equals(pd.RangeIndex(len(index)))


def _labels(index: "pd.Index[Any]") -> Node:
    return characters([str(label) for label in index])
