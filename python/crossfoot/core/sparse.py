"""scipy's sparse matrices, of which the large ones are never made dense."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crossfoot.core.values import Opaque, if_imported

_MOST_DENSE_CELLS = 250_000


def is_sparse(value: Any) -> bool:
    sparse = if_imported("scipy.sparse")
    return sparse is not None and bool(sparse.issparse(value))


def is_large_sparse(value: Any) -> bool:
    return is_sparse(value) and math.prod(value.shape) > _MOST_DENSE_CELLS


@dataclass(frozen=True, eq=False)
class LargeSparse(Opaque):
    """It becomes cells only beside a matrix of its own shape."""

    matrix: Any


@dataclass(frozen=True)
class CellNames(Sequence[str]):
    """Each cell's row and column, as in "[3, 5]". A name is made only when it is asked for."""

    positions: NDArray[np.int64]
    shape: tuple[int, ...]

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, index: Any) -> Any:
        return str([int(at) for at in np.unravel_index(self.positions[index], self.shape)])


def stored_cells(left: Any, right: Any) -> tuple[NDArray[Any], NDArray[Any], CellNames]:
    """The cells that either of two matrices of one shape stores. All the others are 0 in both."""
    sides = [_sorted_cells(matrix) for matrix in (left, right)]
    stored = [side.row.astype(np.int64) * side.shape[-1] + side.col for side in sides]
    # With the first cell, so that two matrices of zeros have something to compare.
    both = np.sort(np.concatenate([[0], *stored]), kind="stable")
    # np.unique would not gain from the order that they are in.
    positions = both[np.diff(both, prepend=-1) > 0]
    cells = [np.zeros(len(positions), side.dtype) for side in sides]
    for values, side, own in zip(cells, sides, stored, strict=True):
        values[np.searchsorted(positions, own)] = side.data
    return cells[0], cells[1], CellNames(positions, left.shape)


def _sorted_cells(matrix: Any) -> Any:
    rows = matrix.tocsr(copy=True)
    rows.sum_duplicates()
    return rows.tocoo()
