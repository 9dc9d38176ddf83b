"""A table or a variable in the comparator's form, whichever language or file it came from."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from crossfoot.core.forms import Cells, Fields, Form, as_form
from crossfoot.core.values import Opaque

# The name that a first column without one is given.
ROW_NAMES = "row names"


@dataclass(frozen=True)
class Table:
    columns: Fields
    rows: int
    # What was left out in reading it.
    notes: tuple[str, ...] = ()


def table_of(value: Any) -> Table | None:
    """A frame or a matrix as it would be written to a file, with its index among its columns."""
    if isinstance(value, np.ndarray) and value.ndim == 2:
        rows, names = getattr(value, "dimnames", (None, None))
        value = pd.DataFrame(np.asarray(value), rows, names)
    if not isinstance(value, pd.DataFrame):
        return None
    if any(name is not None and name not in value.columns for name in value.index.names):
        value = value.reset_index(allow_duplicates=True)
    elif value.index.names == [None] and value.index.dtype.kind not in "iu":
        value = value.rename_axis(ROW_NAMES).reset_index(allow_duplicates=True)
    columns = plain_form(as_form(value.reset_index(drop=True)))
    return Table(columns, len(value)) if isinstance(columns, Fields) else None


def variable_of(value: Any) -> Table | Form:
    """None if it is not data."""
    return table_of(value) if isinstance(value, pd.DataFrame) else plain_form(as_form(value))


def plain_form(form: Form) -> Form:
    """Without the levels of factors, which no file keeps. None if any part is not data."""
    if isinstance(form, Cells):
        return replace(form, levels=None, ordered=False, items=None)
    if not isinstance(form, Fields):
        return None if isinstance(form, Opaque) else form
    items = tuple(map(plain_form, form.items))
    lost = any(new is None and old is not None for old, new in zip(form.items, items, strict=True))
    return None if lost else Fields(items, form.names, form.is_table)
