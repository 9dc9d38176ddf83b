"""One form for the values of both languages, so that the comparator knows neither."""

import dataclasses
import datetime
import numbers
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from types import SimpleNamespace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from crossfoot.core.values import Opaque, RArray, RList

Kind = Literal["numbers", "text", "dates", "durations"]
Label = str | float
Labels = tuple[Label, ...]

_NUMBERS = (numbers.Number, np.bool_, Decimal)
_LARGEST = int(sys.float_info.max)
_DATES = (datetime.date, np.datetime64)
_DURATIONS = (datetime.timedelta, np.timedelta64)


@dataclass(frozen=True)
class Cells:
    """A scalar, vector or array. A missing cell is NaN, None or NaT, by kind."""

    values: NDArray[Any]
    kind: Kind
    labels: tuple[Labels | None, ...]
    levels: Labels | None = None
    # A table's rows move together, so its column may not be reordered again by itself.
    in_sorted_rows: bool = False

    @property
    def missing(self) -> NDArray[np.bool_]:
        if self.kind == "text":
            return np.asarray(np.equal(self.values, np.array(None)), bool)
        return np.asarray(self.values != self.values)


@dataclass(frozen=True)
class Fields:
    """A list, dict, object or, with `is_table`, the columns of a data frame."""

    items: "tuple[Form, ...]"
    names: Labels | None
    is_table: bool = False


Form = Cells | Fields | Opaque | None


def as_form(value: Any) -> Form:
    if value is None or isinstance(value, Opaque):
        return value
    if isinstance(value, RArray):
        return _array(np.asarray(value), tuple(map(_labels, value.dimnames)))
    if isinstance(value, np.ma.MaskedArray):
        return _array(np.where(np.ma.getmaskarray(value), np.array(None), value.data))
    if isinstance(value, np.ndarray):
        return _array(np.asarray(value))
    if isinstance(value, bytes):
        return _array(np.frombuffer(value, np.uint8))
    if isinstance(value, int | Fraction) and not -_LARGEST <= value <= _LARGEST:
        return Opaque("a number beyond the largest double")
    if isinstance(value, float):
        return _array(np.array([value]))
    if _is_scalar(value):
        return _array(np.array([value], dtype=object))
    if (pandas := sys.modules.get("pandas")) and (form := _from_pandas(value, pandas)):
        return form
    if isinstance(value, RList):
        return _fields(value, value.names)
    if (named := _named_items(value)) is not None:
        return _fields(list(named.values()), list(named))
    if isinstance(value, list | tuple | range):
        return _sequence(value)
    return Opaque(f"a Python {type(value).__name__}")


def describe(form: Form) -> str:
    if form is None:
        return "nothing"
    if isinstance(form, Opaque):
        return form.description
    if isinstance(form, Fields):
        return f"a {'table' if form.is_table else 'list'} of {len(form.items)} fields"
    if form.values.shape == (1,):
        return show_cell(form.values[0])
    return f"{' x '.join(map(str, form.values.shape))} {form.kind}"


def show_cell(cell: Any) -> str:
    if cell is None:
        return "missing"
    if isinstance(cell, np.floating) and np.isnan(cell):
        return "NaN"
    if isinstance(cell, np.datetime64):
        return str(np.datetime_as_string(cell, unit="auto"))
    if isinstance(cell, np.longdouble):
        return np.format_float_positional(cell, trim="-")
    text = repr(cell.item()) if isinstance(cell, np.inexact) else str(cell)
    return repr(text[:40] + "..." * (len(text) > 40)) if isinstance(cell, str) else text


def _named_items(value: Any) -> Mapping[Any, Any] | None:
    if isinstance(value, Mapping):
        return value
    if hasattr(value, "_asdict"):
        return dict(value._asdict())
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return vars(value) if isinstance(value, SimpleNamespace) else None


def _fields(items: Sequence[Any], names: Sequence[Any] | None) -> Fields:
    return Fields(tuple(map(as_form, items)), _labels(names))


def _labels(names: Sequence[Any] | None) -> Labels | None:
    if names is None or all(name is None or name == "" for name in names):
        return None
    return tuple(map(_label, names))


def _label(name: Any) -> Label:
    if isinstance(name, bool | np.bool_):
        return str(name).upper()
    if isinstance(name, numbers.Real):
        return float(name)
    return "" if name is None else str(name).removesuffix(" 00:00:00")


def _is_missing(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    if value is None or (pandas is not None and (value is pandas.NA or value is pandas.NaT)):
        return True
    return isinstance(value, float | np.floating) and bool(value != value)


def _is_scalar(value: Any) -> bool:
    return isinstance(value, (*_NUMBERS, *_DATES, *_DURATIONS, str)) or _is_missing(value)


def _sequence(items: Sequence[Any]) -> Form:
    if all(map(_is_scalar, items)):
        return _array(np.array(items, dtype=object))
    return _fields(items, None)


def _array(values: NDArray[Any], labels: tuple[Labels | None, ...] | None = None) -> Form:
    values = np.atleast_1d(values)
    labels = labels or (None,) * values.ndim
    kind = values.dtype.kind
    if kind in "iu" and values.size and max(-int(values.min()), int(values.max())) > 2**53:
        # Wide enough, on most systems, to tell these from their neighbours.
        return Cells(values.astype(np.longdouble), "numbers", labels)
    if kind in "biufc":
        with np.errstate(invalid="ignore"):
            wide = values.astype(complex if kind == "c" else float, copy=False)
        return Cells(wide, "numbers", labels)
    if kind in "Mm":
        return Cells(values.astype(f"{kind}8[us]"), "dates" if kind == "M" else "durations", labels)
    if kind in "UT":
        return Cells(values.astype(object), "text", labels)
    if kind != "O":
        return Opaque(f"a numpy array of {values.dtype}")
    typed = _typed([None if _is_missing(cell) else cell for cell in values.flat])
    if typed is None:
        return _fields(list(values), labels[0])
    if typed.dtype == object:
        return Cells(typed.reshape(values.shape), "text", labels)
    return _array(typed.reshape(values.shape), labels)


def _typed(cells: list[Any]) -> NDArray[Any] | None:
    """An array of the cells' one kind, or None if they have several."""
    present = [cell for cell in cells if cell is not None]

    def all_are(types: Any) -> bool:
        return all(isinstance(cell, types) for cell in present)

    if present and all_are(_DURATIONS):
        return np.array(cells, "m8[us]")
    if all_are(_NUMBERS):
        if cells == present and all_are(int) and all(abs(cell) < 2**63 for cell in cells):
            return np.array(cells, np.int64)
        dtype = (
            complex if any(isinstance(c, complex | np.complexfloating) for c in cells) else float
        )
        try:
            return np.array([np.nan if cell is None else cell for cell in cells], dtype)
        except OverflowError:
            return None
    if all_are(str):
        return np.array(cells, dtype=object)
    if all_are(_DATES):
        return np.array([_in_utc(cell) for cell in cells], "M8[us]")
    return None


def _in_utc(moment: Any) -> Any:
    if getattr(moment, "tzinfo", None) is None:
        return moment
    return moment.astimezone(datetime.UTC).replace(tzinfo=None)


def _from_pandas(value: Any, pandas: Any) -> Form:
    if isinstance(value, pandas.DataFrame):
        # Numbered rows are positions, which the two languages count from different starts.
        numbered = pandas.api.types.is_integer_dtype(value.index) and value.index.name is None
        rows = None if numbered else _labels(list(value.index))
        columns = tuple(_pandas_column(column, rows, pandas) for _, column in value.items())
        return Fields(columns, _index_labels(value.columns, pandas), is_table=True)
    if isinstance(value, pandas.Series):
        return _pandas_column(value, _index_labels(value.index, pandas), pandas)
    if isinstance(value, pandas.Index | pandas.api.extensions.ExtensionArray):
        return _pandas_column(pandas.Series(value), None, pandas)
    return None


def _index_labels(index: Any, pandas: Any) -> Labels | None:
    automatic = index.name is None and index.equals(pandas.RangeIndex(len(index)))
    return None if automatic else _labels(list(index))


def _pandas_column(column: Any, labels: Labels | None, pandas: Any) -> Form:
    if isinstance(column.dtype, pandas.CategoricalDtype):
        levels = tuple(show_label(_label(level)) for level in column.cat.categories)
        cells = np.array([*levels, None], dtype=object)[column.cat.codes.to_numpy()]
        return Cells(cells, "text", (labels,), levels)
    plain = isinstance(column.dtype, np.dtype)
    return _array(column.to_numpy() if plain else column.to_numpy(dtype=object), (labels,))


def show_label(label: Label) -> str:
    """A label as R would spell it in a name."""
    return label if isinstance(label, str) else f"{label:.15g}"
