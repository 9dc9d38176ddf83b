"""Numbers as they are written in tables. Python's float() rounds correctly, so each is exact."""

import math
import re
from collections.abc import Iterable, Sequence

import numpy as np

from crossfoot.core.errors import TableError
from crossfoot.core.values import Floats

_MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-", ".", "?"}
_CURRENCY = re.compile(r"^([+-]?)[$€£¥]\s*|\s*[$€£¥]$")
_OTHER_MARK = {".": ",", ",": "."}


def _pattern(mark: str) -> re.Pattern[str]:
    between = f"[{_OTHER_MARK[mark]} '\u2019\xa0\u202f]"
    grouped = rf"[1-9]\d{{0,2}}(?P<by>{between})\d{{3}}(?:(?P=by)\d{{3}})*(?:[{mark}]\d*)?"
    plain = rf"(?:\d+(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?"
    return re.compile(rf"[+-]?(?:{plain}|{grouped})")


_PATTERNS = {mark: _pattern(mark) for mark in ".,"}


def parse(cell: str, mark: str) -> float | None:
    """The number, with this decimal mark and any thousands separators. None if it is not one."""
    text = _CURRENCY.sub(r"\1", cell.strip().replace("\u2212", "-"))
    found = _PATTERNS[mark].fullmatch(text)
    if found is None:
        return None
    return float((text.replace(found["by"], "") if found["by"] else text).replace(mark, "."))


def is_number(cell: str) -> bool:
    return any(parse(cell, mark) is not None for mark in ".,")


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in _MISSING


def is_infinite(cell: str) -> bool:
    return cell.strip().lower().lstrip("+-") in ("inf", "infinity", "∞") or any(
        math.isinf(parse(cell, mark) or 0) for mark in ".,"
    )


def complaint(cell: str, mark: str) -> str:
    """What is wrong with a cell that is not a finite number."""
    shown = repr(cell.strip()[:40])
    if is_missing(cell):
        return f"has a missing value ({shown})" if cell.strip() else "has a missing value"
    if is_infinite(cell):
        return f"has an infinite value ({shown})"
    if is_number(cell):
        return f"has {shown}, but the table's decimal mark is {mark!r}"
    return f"has the text {shown} where a number belongs"


def parse_column(cells: Sequence[str], mark: str) -> Floats:
    """NaN or an infinity for each cell that is not a finite number."""
    joined = "".join(cells)
    # float() takes 1_000 too, and knows only the point.
    if "_" not in joined and _OTHER_MARK[mark] not in joined:
        plain = cells if mark == "." else [cell.replace(",", ".") for cell in cells]
        try:
            return np.fromiter(map(float, plain), float, len(cells))
        except ValueError:
            pass
    return np.array([parse(cell, mark) for cell in cells], dtype=float)


def decimal_mark(rows: Iterable[tuple[int, Sequence[str]]], usual: str | None) -> str:
    """The mark that the first telling cell uses. `usual` settles 1,234 or 1.234 if none tells."""
    doubtful: dict[str, tuple[int, str]] = {}
    for number, cells in rows:
        for cell in (cell for cell in cells if "," in cell or "." in cell):
            marks = [mark for mark in ".," if parse(cell, mark) is not None]
            if len(marks) == 1:
                return marks[0]
            if marks:
                doubtful.setdefault("," if "," in cell else ".", (number, cell.strip()))
    if unsettled := [place for mark, place in doubtful.items() if mark != usual]:
        number, cell = unsettled[0]
        raise TableError(
            f"Row {number} has {cell!r}, which is ambiguous: its mark may set off decimals or "
            "thousands, and no other cell tells. Say which with --decimal point or --decimal comma."
        )
    return usual if usual and doubtful else "."
