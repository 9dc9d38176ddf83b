"""Tell the rounding that a file was written with from a real difference.

A short number proves no rounding: 12 may be exactly 12. So the digits are judged for a whole
column, and only where there is a sign that they were cut.
"""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crossfoot.core.values import Floats

# R and spreadsheets write no more.
_MOST_DIGITS = 15
# Fewer are as likely to be the data's own as a format's.
_FEWEST_DECIMALS, _FEWEST_SIGNIFICANT = 2, 3
# A median or a quartile has up to two digits more than short data, with no rounding anywhere.
_SHORT_DATA, _GAINED_DIGITS = 6, 2
_SAMPLE, _SEVERAL = 5000, 3
# With no leading zero, which makes a code of it.
_NUMBER = re.compile(r"\s*[-+]?((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][-+]?\d+)?\s*")


@dataclass(frozen=True)
class Written:
    """Marks a column that was read from a file of text or a workbook."""

    # Those of a format that shows in the file, as it does in 1.50.
    fixed_decimals: int | None = None
    # Whether it has numbers such as 1.23457e+06, which only look whole.
    exponents: bool = False


@dataclass(frozen=True)
class Digits:
    count: int
    significant: bool

    def last_place(self, numbers: Floats) -> Floats:
        """What one unit in the last digit of each number is worth."""
        if not self.significant:
            return np.full(numbers.shape, 10.0**-self.count)
        with np.errstate(all="ignore"):
            return np.asarray(10.0 ** (np.floor(np.log10(np.abs(numbers))) + 1 - self.count))

    def hold(self, numbers: Floats) -> NDArray[np.bool_]:
        """Where the numbers need no further digit."""
        with np.errstate(all="ignore"):
            units = numbers / self.last_place(numbers)
            return np.asarray(~(np.abs(units - np.round(units)) > 1e-14 * np.abs(units)))

    def cover(self, short: Floats, long: Floats) -> NDArray[np.bool_]:
        """Where `short` is what rounding `long` gives. A half may go either way."""
        with np.errstate(all="ignore"):
            allowed = self.last_place(long) / 2 + 2 * np.spacing(np.abs(long))
            return np.asarray(np.abs(short - long) <= allowed)

    def __str__(self) -> str:
        unit = "significant digit" if self.significant else "decimal"
        return f"{self.count} {unit}{'' if self.count == 1 else 's'}"


def written_digits(column: Floats, other: Floats, written: Written) -> list[Digits]:
    """The ways in which `column` is seen to be rounded, beside the other side's numbers."""
    most = Digits(_MOST_DIGITS, significant=True)
    if written.fixed_decimals is not None:
        digits: Digits | None = Digits(written.fixed_decimals, significant=False)
    else:
        digits = _cut_to(sample_of(column), sample_of(other), written.exponents)
    return [most, digits] if digits and digits.hold(column).all() else [most]


def _cut_to(column: Floats, other: Floats, exponents: bool) -> Digits | None:
    both = np.isfinite(column) & np.isfinite(other)
    column, other = column[both], other[both]
    decimals, significant = (digits_needed(column, kind) for kind in (False, True))
    formats = [
        (digits, ~Digits(digits.count - 1, digits.significant).hold(column))
        for digits, fewest in ((decimals, _FEWEST_DECIMALS), (significant, _FEWEST_SIGNIFICANT))
        if digits and digits.count >= fewest
    ]
    if not formats or (decimals and decimals.count == 0 and not exponents):
        return None
    # The likelier format is the one of which more numbers use every digit.
    digits, full = max(formats, key=lambda each: each[1].sum())
    # If those numbers were cut, the other side's go on.
    extra = _GAINED_DIGITS if significant and significant.count < _SHORT_DATA else 0
    longer = ~Digits(digits.count + extra, digits.significant).hold(other[full])
    share = 1 / 4 if longer.sum() >= _SEVERAL else 1 / 2
    return digits if longer.sum() > share * longer.size else None


def sample_of(numbers: Floats) -> Floats:
    """Enough to tell a format by, from all through them."""
    return numbers[:: 1 + len(numbers) // _SAMPLE]


def digits_needed(numbers: Floats, significant: bool) -> Digits | None:
    """The fewest that hold all the numbers. None if they have nearly all that a double has."""
    choices = (Digits(count, significant) for count in range(_MOST_DIGITS - 2))
    return next((digits for digits in choices if digits.hold(numbers).all()), None)


def numbers_in(texts: NDArray[Any]) -> Floats:
    """NaN for each text that is not a plain number."""
    return np.array([text if text and _NUMBER.fullmatch(text) else "nan" for text in texts], float)
