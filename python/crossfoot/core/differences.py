"""What the comparator finds: for each field, its two sets of cells or a mismatch of structure."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crossfoot.core.forms import Labels, show_cell, show_label
from crossfoot.core.rules import child_path
from crossfoot.core.tolerance import Tolerance, relative_gaps
from crossfoot.core.values import is_na


@dataclass(frozen=True)
class Difference:
    """One place where the sides differ. `python` and `r` describe what each has there."""

    path: str
    python: str
    r: str
    detail: str = ""

    def __str__(self) -> str:
        text = f"{self.path or 'value'}: Python {self.python}, R {self.r}"
        return f"{text} ({self.detail})" if self.detail else text


@dataclass(frozen=True, eq=False)
class Leaf:
    """The cells that both sides have at one path. Their shapes may still differ."""

    path: str
    python: NDArray[Any]
    r: NDArray[Any]
    tolerance: Tolerance
    labels: tuple[Labels | None, ...] = ()

    @property
    def numeric(self) -> bool:
        return self.python.dtype.kind in "fc" and self.r.dtype.kind in "fc"

    @property
    def same_shape(self) -> bool:
        return self.python.shape == self.r.shape

    @cached_property
    def wrong(self) -> NDArray[np.bool_]:
        """Where cells of the same shape differ."""
        if self.numeric:
            return ~self.tolerance.allows(self.python, self.r)
        both_missing = (self.python != self.python) & (self.r != self.r)
        return np.asarray(~((self.python == self.r) | both_missing), bool)

    @property
    def agrees(self) -> bool:
        return self.same_shape and not self.wrong.any()

    @property
    def has_values(self) -> bool:
        """Whether there is a cell that is not missing."""
        cells = self.python
        return (
            any(c is not None for c in cells.flat)
            if cells.dtype == object
            else bool((cells == cells).any())
        )

    def difference(self) -> Difference:
        """The worst cell of a leaf that does not agree."""
        if not self.same_shape:
            return Difference(self.path, _shape(self.python), _shape(self.r), "shapes differ")
        gaps = relative_gaps(self.python, self.r) if self.numeric else np.ones(self.r.shape)
        index = np.unravel_index(np.argmax(np.where(self.wrong, gaps, -1)), self.r.shape)
        details = []
        if self.r.size > 1:
            details.append(f"{int(self.wrong.sum())} of {self.r.size} differ")
        if self.numeric and np.isfinite(gaps[index]):
            details.append(f"relative gap {gaps[index]:.2g}, allowed {self.tolerance}")
        r_cell = self.r[index]
        r_is_na = self.r.dtype == np.float64 and is_na(np.array([r_cell]))[0]
        r_text = "NA" if r_is_na else show_cell(r_cell)
        python_text = show_cell(self.python[index])
        return Difference(self._cell_path(index), python_text, r_text, "; ".join(details))

    def _cell_path(self, index: tuple[Any, ...]) -> str:
        labels = self.labels or (None,) * len(index)
        keys: list[str | int] = [
            show_label(names[at]) if names else int(at)
            for names, at in zip(labels, index, strict=True)
        ]
        if len(keys) == 1:
            return self.path if keys == [0] and self.r.size == 1 else child_path(self.path, keys[0])
        parts = (f'"{key}"' if isinstance(key, str) else str(key) for key in keys)
        return f"{self.path}[{', '.join(parts)}]"


@dataclass(frozen=True)
class Findings:
    leaves: tuple[Leaf, ...]
    mismatches: tuple[Difference, ...]

    @property
    def agrees(self) -> bool:
        return not self.mismatches and all(leaf.agrees for leaf in self.leaves)

    @property
    def failing(self) -> list[Leaf]:
        return [leaf for leaf in self.leaves if not leaf.agrees]

    @property
    def differences(self) -> list[Difference]:
        return [*self.mismatches, *(leaf.difference() for leaf in self.failing)]


def _shape(cells: NDArray[Any]) -> str:
    if cells.shape == (1,):
        return f"one value, {show_cell(cells[0])}"
    if cells.ndim == 1:
        return f"{cells.size} values"
    return " x ".join(map(str, cells.shape))
