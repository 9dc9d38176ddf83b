"""The cells of a text file or a workbook, row by row, before any is read as a number."""

import csv
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from crossfoot.core.errors import TableError
from crossfoot.fitting.reading.numbers import is_missing, is_number

# The row's number as an editor or a spreadsheet shows it, and its cells.
Row = tuple[int, list[str]]

_SAMPLE_ROWS = 200
MOST_BYTES = 2_000_000_000
# A workbook is unpacked in memory. This is over a million rows of eleven numbers.
_MOST_WORKBOOK_BYTES = 700_000_000
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_SPACES = " "
_WRAPPED = re.compile(r'"(?:[^"]|"")*"\s*$')
_LABELLED = re.compile(r'"[^"]*"[\t;, ][-\d]')
# In order of preference, where several fit equally well.
_SEPARATORS = ("\t", ";", ",", "|", _SPACES)


@dataclass(frozen=True)
class Source:
    rows: Callable[[], Iterator[Row]]
    most_rows: int
    # What a lone 1.234 or 1,234 means by the conventions of this kind of file.
    usual_mark: str | None = None
    # Split at spaces, so a title has as many cells as words.
    spaced: bool = False
    # The first cell of a row is quoted and the second is not, as R writes row names.
    labelled: bool = False


def filled(cells: list[str]) -> int:
    """The width of a row without the empty cells at its end."""
    width = len(cells)
    while width and not cells[width - 1].strip():
        width -= 1
    return width


def first_rows(rows: Iterator[Row]) -> list[Row]:
    """Enough to tell a table's form by. Fewer of very wide ones, so that a refusal is quick."""
    sample, cells = [], 0
    for row in islice(rows, _SAMPLE_ROWS):
        sample.append(row)
        cells += len(row[1])
        if cells > 20_000 and len(sample) >= 20:
            break
    return sample


def open_source(path: Path, sheet: str | None) -> Source:
    if not path.is_file():
        raise TableError("It is not a file." if path.exists() else "There is no such file.")
    if path.stat().st_size > MOST_BYTES:
        raise TableError(f"It is larger than the limit of {MOST_BYTES // 10**9} GB.")
    if path.suffix.lower() in _WORKBOOKS:
        return _workbook(path, sheet)
    lines = _count_lines(path)
    readers = [
        partial(_text_rows, path, separator, wrapped)
        for wrapped in (False, True)
        for separator in _SEPARATORS
    ]
    best = max(readers, key=_plausibility)
    separator = best.args[1]
    with _open_text(path) as file:
        labelled = any(_LABELLED.match(line) for line in islice(file, _SAMPLE_ROWS))
    return Source(best, lines, "," if separator == ";" else ".", separator == _SPACES, labelled)


def _open_text(path: Path) -> TextIO:
    # A name in another encoding is garbled, and no number is.
    return path.open(encoding="utf-8-sig", errors="replace")


def _count_lines(path: Path) -> int:
    feeds = returns = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            if b"\0" in block:
                raise TableError(
                    "It is not UTF-8 text: it may be UTF-16, compressed, or a workbook under "
                    "another name. Save it as CSV in UTF-8, or as .xlsx."
                )
            pairs = block.count(b"\r\n")
            feeds, returns = feeds + block.count(b"\n"), returns + block.count(b"\r") - pairs
    return feeds + returns + 1


def _text_rows(path: Path, separator: str, wrapped: bool) -> Iterator[Row]:
    with _open_text(path) as file:
        lines: Iterator[str] = file
        if wrapped:
            # A spreadsheet that had each row in one cell saves it in quotes.
            lines = (
                next(csv.reader([text]))[0] if _WRAPPED.match(text) else text for text in lines
            )
        if separator == _SPACES:
            lines = (line.replace("\t", " ").strip() for line in lines)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        try:
            for cells in reader:
                yield reader.line_num, cells
        except csv.Error as error:
            raise TableError(f"Row {reader.line_num} cannot be read: {error}.") from None


def _plausibility(rows: Callable[[], Iterator[Row]]) -> tuple[float, float]:
    """How much of the file's start is columns of numbers, when it is split this way."""
    try:
        sample = [cells for _, cells in first_rows(row for row in rows() if filled(row[1]))]
    except TableError:
        return -1, -1
    widths = Counter(
        len(cells) for cells in sample if len(cells) > 1 and any(map(is_number, cells))
    )
    if not widths:
        return 0, 0
    width, count = widths.most_common(1)[0]
    # Enough columns to tell by. A plain space inside a number is more likely a separator.
    cells = [c for row in sample if len(row) == width for c in row[:30] if not is_missing(c)]
    numbers = sum(is_number(cell) and " " not in cell.strip() for cell in cells)
    # Cutting a text cell in pieces must not look better than leaving it whole.
    uncut = sum(not is_number(c) and any(mark in c for mark in "\t;|") for c in cells)
    return round(count / len(sample) * (1 - uncut / len(cells)), 1), numbers / len(cells)


def _workbook(path: Path, wanted: str | None) -> Source:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > _MOST_WORKBOOK_BYTES:
                    limit = f"{_MOST_WORKBOOK_BYTES // 10**6} MB"
                    raise TableError(
                        f"It unpacks to more than the limit of {limit}. Save it as CSV."
                    )
        with CalamineWorkbook.from_path(path) as book:
            names = [n for n in book.sheet_names if wanted is None or n.lower() == wanted.lower()]
            sheets = [sheet for sheet in map(book.get_sheet_by_name, names) if sheet.height]
            listed = ", ".join(book.sheet_names)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise TableError(f"It cannot be opened as a workbook: {error}.") from None
    if len(sheets) > 1:
        sheets = [sheet for sheet in sheets if _holds_numbers(sheet)] or sheets
    if len(sheets) != 1:
        problem = "Several sheets hold numbers" if sheets else "There is no such sheet with cells"
        raise TableError(f"{problem}. Choose one with --sheet: {listed}.")

    def rows() -> Iterator[Row]:
        for number, cells in enumerate(sheets[0].iter_rows(), 1):
            yield number, [_spelled(cell) for cell in cells]

    return Source(rows, sheets[0].total_height + 1)


def _holds_numbers(sheet: Any) -> bool:
    rows = islice(sheet.iter_rows(), _SAMPLE_ROWS)
    return any(sum(is_number(_spelled(cell)) for cell in row) > 1 for row in rows)


def _spelled(cell: object) -> str:
    """repr() reads back as the same double, and the exponent says that its point is a point."""
    if not isinstance(cell, float):
        return str(cell)
    text = repr(cell).removesuffix(".0")
    return f"{text}e0" if "." in text and "e" not in text else text
