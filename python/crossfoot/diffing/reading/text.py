"""Read a table that is text. pandas parses it, and what it would lose is read again as text."""

import io
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from typing import IO, Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from crossfoot.core.errors import TableError
from crossfoot.core.forms import Fields
from crossfoot.diffing.reading.columns import MISSING, how_written, is_whole, typed
from crossfoot.diffing.reading.layout import SPACES, Layout, find_layout
from crossfoot.diffing.table import Table
from crossfoot.fitting.reading.sources import SAMPLE_ROWS
from crossfoot.fitting.reading.text_files import NOT_TEXT
from crossfoot.runtimes.quiet import warnings_ignored

Opener = Callable[[], IO[bytes]]
_BLOCK = 1 << 18
# Before 3.1, pandas' usual parser loses digits, and all of those after 17 zeros.
_PANDAS = tuple(map(int, pd.__version__.split(".")[:2]))
_EXACTLY: dict[str, Any] = {"float_precision": "round_trip"} if _PANDAS < (3, 1) else {}


def read_text(opener: Opener, codec: str, separators: Sequence[str], tidy: bool) -> Table:
    """With `tidy`, rows of empty cells are left out. A script may have meant them."""
    try:
        with io.TextIOWrapper(opener(), codec) as file:
            lines = list(islice(file, SAMPLE_ROWS))
        if any("\0" in line for line in lines):
            raise TableError(NOT_TEXT)
        layout = find_layout(lines, separators)
        frame = _frame(opener, codec, layout)
        notes = list(layout.notes)
        if tidy and (empty := _empty_rows(frame, opener, codec, layout)):
            frame = frame.drop(index=empty)
            notes.append(f"Empty rows were skipped: {len(empty):,}.")
    except UnicodeError:
        raise TableError(NOT_TEXT) from None
    except pd.errors.ParserError as error:
        raise TableError(f"It cannot be read: {str(error).rpartition(': ')[2].strip()}.") from None
    return Table(_columns(frame, layout), len(frame), tuple(notes))


def _parse(opener: Opener, codec: str, layout: Layout, **options: Any) -> pd.DataFrame:
    usual: dict[str, Any] = {
        "sep": r"\s+" if layout.separator == SPACES else layout.separator,
        "names": range(layout.width),
        "header": None,
        "skiprows": layout.skipped,
        "skipinitialspace": layout.spaced,
        "decimal": layout.decimal,
        "encoding": codec,
        "keep_default_na": False,
        "na_values": MISSING,
    }
    # It warns of columns whose type changes part of the way down, which are read again.
    with opener() as file, warnings_ignored():
        frame: pd.DataFrame = pd.read_csv(file, **(usual | _EXACTLY | options))
    return frame


def _frame(opener: Opener, codec: str, layout: Layout) -> pd.DataFrame:
    frame = _parse(opener, codec, layout)
    whole = [at for at in frame if frame[at].dtype.kind in "iuf" and is_whole(frame[at])]
    lossy = {at for at in frame if frame[at].dtype == object and infer_dtype(frame[at]) != "string"}
    lossy |= {at for at in whole if frame[at].dtype.kind == "f" and frame[at].abs().max() >= 2**53}
    if whole and (codec == "utf-16" or _has_leading_zeros(opener, layout.separator)):
        lossy |= set(whole)
    if lossy:
        for at, column in _parse(opener, codec, layout, usecols=list(lossy), dtype=object).items():
            frame[at] = column
    return frame


def _has_leading_zeros(opener: Opener, separator: str) -> bool:
    """Whether any cell begins as 007 does."""
    starts_cell = np.zeros(256, bool)
    starts_cell[list(f'{separator}\n\r"'.encode())] = True
    tail = b"\n"
    with opener() as file:
        while block := file.read(_BLOCK):
            data = np.frombuffer(tail + block, np.uint8)
            before, cell = data[:-2], data[1:-1]
            is_digit = (data >= ord("0")) & (data <= ord("9"))
            if starts_cell[before[(cell == ord("0")) & is_digit[2:] & ~is_digit[:-2]]].any():
                return True
            tail = data[-2:].tobytes()
    return False


def _empty_rows(frame: pd.DataFrame, opener: Opener, codec: str, layout: Layout) -> list[int]:
    """A row of NA is not one of them."""
    missing = np.ones(len(frame), bool)
    for _, column in frame.items():
        missing[missing] = column[missing].isna()
    if layout.width == 1 or not missing.any():
        return []
    texts = _parse(opener, codec, layout, dtype="category", na_values=[""])
    return list(np.flatnonzero(texts.isna().all(axis=1)))


def _columns(frame: pd.DataFrame, layout: Layout) -> Fields:
    names = [*(layout.names or ()), *[""] * layout.width][: layout.width]
    used = [at for at, name in enumerate(names) if name or frame[at].notna().any()]
    if layout.names and used[-1] >= len(layout.names):
        row = int(frame[used[-1]].notna().argmax()) + 1
        raise TableError(f"Row {row} of its data has more cells than its header has names.")
    samples = [[row[at].strip() for row in layout.sample if at < len(row)] for at in used]
    columns = (
        replace(typed(frame[at], sample, layout.decimal), written=written)
        for at, sample, written in zip(used, samples, how_written(samples), strict=True)
    )
    labels = tuple(names[at] or f"column {at + 1}" for at in used)
    return Fields(tuple(columns), labels if layout.names else None, is_table=True)
