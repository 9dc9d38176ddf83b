"""Format numbers and counts for people to read, in the terminal and on pages."""

from typing import Any

import numpy as np


def show_numbers(value: Any, separator: str = ", ") -> str:
    """Format an array as its numbers if it has one to three, or else as, say, "97 x 2 values"."""
    if value is None:
        return "none"
    array = np.asarray(value, float)
    if not 0 < array.size <= 3:
        return f"{' x '.join(map(str, array.shape))} values"
    return separator.join(f"{number:.10g}" for number in array.ravel())


def show_digits(digits: float) -> str:
    return f"{np.floor(digits * 10) / 10:.1f}"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
