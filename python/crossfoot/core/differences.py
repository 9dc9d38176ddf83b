"""What the comparator finds: for each field, its two sets of cells or a mismatch of structure."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crossfoot.core.digits import Digits, Written, numbers_in, written_digits
from crossfoot.core.forms import NumberType, show_cell
from crossfoot.core.keys import MatchedRows
from crossfoot.core.labels import Labels
from crossfoot.core.rules import child_path
from crossfoot.core.tolerance import Tolerance, relative_gaps


@dataclass(frozen=True)
class Difference:
    """One place where the sides differ. `left` and `right` describe what each has there."""

    path: str
    left: str
    right: str
    detail: str = ""

    def describe(self, left_label: str, right_label: str) -> str:
        text = f"{self.path or 'value'}: {left_label} {self.left}, {right_label} {self.right}"
        return f"{text} ({self.detail})" if self.detail else text


@dataclass(frozen=True, eq=False)
class Rounded:
    """The cells that agree only to the digits that one side was written with."""

    # 0 is the left, and 1 the right.
    side: int
    digits: Digits
    cells: NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Leaf:
    """The cells that both sides have at one path. Their shapes may still differ."""

    path: str
    left: NDArray[Any]
    right: NDArray[Any]
    tolerance: Tolerance
    labels: tuple[Labels | None, ...] = ()
    number_types: tuple[NumberType, NumberType] = ("double", "double")
    # If it is a column of tables whose rows were matched by keys.
    rows: MatchedRows | None = None
    written: tuple[Written | None, Written | None] = (None, None)

    @property
    def numeric(self) -> bool:
        return self.left.dtype.kind in "fc" and self.right.dtype.kind in "fc"

    @property
    def integers(self) -> bool:
        """Whether both sides hold integers or logicals, which no rounding can have changed."""
        return "double" not in self.number_types

    @property
    def same_shape(self) -> bool:
        return self.left.shape == self.right.shape

    @cached_property
    def wrong(self) -> NDArray[np.bool_]:
        """Where cells of the same shape differ."""
        wrong = self._beyond_tolerance
        for rounded in self.rounded:
            wrong = wrong & ~rounded.cells
        return wrong

    @cached_property
    def rounded(self) -> list[Rounded]:
        remaining = self._beyond_tolerance
        if not any(self.written) or not self.numeric or self.integers or not remaining.any():
            return []
        found = []
        sides = np.asarray(self.left.real, float), np.asarray(self.right.real, float)
        for side, written in enumerate(self.written):
            ours, theirs = sides[side], sides[1 - side]
            for digits in written_digits(ours, theirs, written) if written else ():
                cells = remaining.copy()
                cells[remaining] = digits.cover(ours[remaining], theirs[remaining])
                if cells.any():
                    found.append(Rounded(side, digits, cells))
                    remaining = remaining & ~cells
        return found

    @cached_property
    def _beyond_tolerance(self) -> NDArray[np.bool_]:
        if self.numeric and not self.integers:
            return ~self.tolerance.allows(self.left, self.right)
        unequal = np.asarray(self.left != self.right, bool)
        left, right = self.left[unequal], self.right[unequal]
        same = (left != left) & (right != right)
        if any(self.written) and left.dtype == object:
            # A file's column of text may hold numbers too, as beside "<0.001".
            same = self._same_numbers(left, right)
        unequal[unequal] = ~same
        return unequal

    def _same_numbers(self, left: NDArray[Any], right: NDArray[Any]) -> NDArray[np.bool_]:
        ours, theirs = numbers_in(left), numbers_in(right)
        # Whole ones may be codes, which no tolerance applies to.
        whole = (np.round(ours) == ours) & (np.round(theirs) == theirs)
        equal = (ours == theirs) & (np.abs(ours) < 2**53)
        return np.where(whole, equal, self.tolerance.allows(ours, theirs) & ~np.isnan(ours))

    @property
    def agrees(self) -> bool:
        return self.same_shape and not self.wrong.any()

    @property
    def has_values(self) -> bool:
        """Whether there is a cell that is not missing."""
        if self.left.dtype == object:
            return any(cell is not None for cell in self.left.flat)
        return bool((self.left == self.left).any())

    def difference(self) -> Difference:
        """The worst cell of a leaf that does not agree."""
        sides = list(zip((self.left, self.right), self.number_types, strict=True))
        if not self.same_shape:
            left, right = (_shape(cells, number_type) for cells, number_type in sides)
            return Difference(self.path, left, right, "shapes differ")
        gaps = relative_gaps(self.left, self.right) if self.numeric else np.ones(self.right.shape)
        index = np.unravel_index(np.argmax(np.where(self.wrong, gaps, -1)), self.right.shape)
        details = []
        if self.right.size > 1:
            details.append(f"{int(self.wrong.sum())} of {self.right.size} differ")
        if self.number_types == ("integer", "integer"):
            details.append("integers must be equal")
        elif self.numeric and not self.integers and np.isfinite(gaps[index]):
            details.append(f"relative gap {gaps[index]:.2g}, allowed {self.tolerance}")
        left, right = (show_cell(cells[index], number_type) for cells, number_type in sides)
        return Difference(self.cell_path(index), left, right, "; ".join(details))

    def cell_path(self, index: tuple[Any, ...]) -> str:
        if self.rows:
            return f"{self.path}[{self.rows.right.describe(self.rows.right.matched[index[0]])}]"
        keys: list[str | int] = [
            labels.names[at] if labels else int(at)
            for labels, at in zip(self.labels or (None,) * len(index), index, strict=True)
        ]
        if keys == [0] and self.right.size == 1:
            return self.path
        if len(keys) == 1:
            return child_path(self.path, keys[0])
        parts = (f'"{key}"' if isinstance(key, str) else str(key) for key in keys)
        return f"{self.path}[{', '.join(parts)}]"


@dataclass(frozen=True)
class Findings:
    leaves: tuple[Leaf, ...]
    mismatches: tuple[Difference, ...]
    # For each pair of tables whose rows were matched by keys.
    keyed: tuple[MatchedRows, ...] = ()

    @property
    def agrees(self) -> bool:
        return not self.mismatches and all(leaf.agrees for leaf in self.leaves)

    @property
    def failing(self) -> list[Leaf]:
        return [leaf for leaf in self.leaves if not leaf.agrees]

    @property
    def differences(self) -> list[Difference]:
        return [*self.mismatches, *(leaf.difference() for leaf in self.failing)]


def row_differences(rows: MatchedRows) -> list[Difference]:
    """The rows that only one side has, and the keys that several rows share."""
    found = []
    for at, side in enumerate(rows.sides):
        step = -1 if at else 1
        if count := len(side.unmatched):
            told = (
                f"has {side.describe_some(side.unmatched)}",
                f"lacks {'them' if count > 1 else 'it'}",
            )
            found.append(Difference(f"rows of {rows.path}" if rows.path else "rows", *told[::step]))
    if any(len(side.duplicates) for side in rows.sides):
        left, right = (
            f"repeats {side.describe_some(side.duplicates) or 'none'}" for side in rows.sides
        )
        path = f"keys of {rows.path}" if rows.path else "keys"
        found.append(Difference(path, left, right, "a key must name one row"))
    return found


def _shape(cells: NDArray[Any], number_type: NumberType) -> str:
    if cells.shape == (1,):
        return f"one value, {show_cell(cells[0], number_type)}"
    if cells.ndim == 1:
        return f"{cells.size} values"
    return " x ".join(map(str, cells.shape))
