"""A trace as steps: the numbers that each statement newly gave, which is what two runs share."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from crossfoot.core.trace import Event, Site, Trace, Value
from crossfoot.core.values import Floats
from crossfoot.parity.arrays import is_whole

# A statement, one of its outputs and, for a frame, the position of one column.
Origin = tuple[Site, str, int | None]


@dataclass(frozen=True, eq=False)
class Step:
    event: Event
    output: str
    # How often the statement had given this output before.
    run: int
    # A whole value, a column of a frame, or the cells that `x[i] = ...` or `append` set.
    numbers: Floats
    column: int | None = None
    cells: NDArray[np.bool_] | None = None

    @property
    def origin(self) -> Origin:
        return self.event.site, self.output, self.column

    @property
    def label(self) -> str:
        """The name of its column, if it is one and has one."""
        labels = self.event.outputs[self.output].labels
        return labels[self.column] if self.column is not None and self.column < len(labels) else ""

    @cached_property
    def is_telling(self) -> bool:
        """Whether two runs are unlikely to have these numbers in common by chance."""
        finite = self.numbers[np.isfinite(self.numbers)]
        return len(np.unique(finite)) > 3 or not is_whole(finite * 100)


def steps_of(trace: Trace) -> list[Step]:
    runs: Counter[tuple[Site, str]] = Counter()
    steps: list[Step] = []
    for event in trace:
        if event.site.kind in ("statement", "loop"):
            for name, value in event.outputs.items():
                steps += _steps(event, name, value, runs[event.site, name])
                runs[event.site, name] += 1
    return steps


def _steps(event: Event, name: str, value: Value, run: int) -> Iterator[Step]:
    numbers, before = value.numbers, event.inputs.get(name)
    if value.container == "frame" and numbers.ndim == 2:
        known = {column.tobytes() for each in event.inputs.values() for column in parts_of(each)}
        for index, column in enumerate(numbers.T):
            if column.tobytes() not in known:
                yield Step(event, name, run, column, column=index)
        return
    cells = None
    if before is not None and event.site.kind == "statement" and event.pass_number:
        cells = _changed_cells(before.numbers, numbers)
    if cells is None or cells.all():
        yield Step(event, name, run, numbers)
    elif cells.any():
        yield Step(event, name, run, numbers[cells], cells=cells)


def _changed_cells(before: Floats, after: Floats) -> NDArray[np.bool_] | None:
    """None unless it grew at its end, or at most half of it changed."""
    if before.shape == after.shape:
        changed = (before != after) & ~(np.isnan(before) & np.isnan(after))
        return np.asarray(changed) if changed.mean() <= 0.5 else None
    start = after.ravel()[: before.size]
    if after.size > before.size and np.array_equal(start, before.ravel(), equal_nan=True):
        return np.arange(after.size).reshape(after.shape) >= before.size
    return None


def parts_of(value: Value) -> Iterable[Floats]:
    """A frame's columns, or else the whole."""
    is_frame = value.container == "frame" and value.numbers.ndim == 2
    return list(value.numbers.T) if is_frame else [value.numbers]


def layouts(numbers: Floats) -> list[Floats]:
    """Flat, by rows and by columns."""
    return [numbers.ravel(), numbers.T.ravel()] if numbers.ndim == 2 else [numbers.ravel()]


class Seen:
    """All the numbers of one run, to look another run's up in."""

    def __init__(self, trace: Trace, rtol: float) -> None:
        self._rtol = rtol
        values = {value for e in trace for value in (*e.inputs.values(), *e.outputs.values())}
        arrays = [value.numbers for value in values]
        arrays += [part for value in values for part in parts_of(value)]
        arrays += [step.numbers for step in steps_of(trace)]
        by_size: dict[int, dict[bytes, Floats]] = defaultdict(dict)
        for flat in (flat for array in arrays for flat in layouts(array)):
            by_size[flat.size][flat.tobytes()] = flat
        self._by_size = {size: np.array(list(rows.values())) for size, rows in by_size.items()}

    def has(self, numbers: Floats) -> bool:
        """In any layout."""
        rows = self._by_size.get(numbers.size)
        return rows is not None and bool(are_close(rows, numbers.ravel(), self._rtol).any())

    def has_rearranged(self, numbers: Floats) -> bool:
        """In another order, with other signs, or as positions from another start."""
        rows = self._by_size.get(numbers.size)
        if rows is None:
            return False
        ordered = np.sort(np.abs(rows), axis=1), np.sort(np.abs(numbers.ravel()))
        as_positions = is_whole(numbers) and (self.has(numbers + 1) or self.has(numbers - 1))
        return as_positions or bool(are_close(*ordered, self._rtol).any())


def are_close(rows: Floats, flat: Floats, rtol: float) -> NDArray[np.bool_]:
    """For each row. Cells that are noise beside the largest count as equal."""
    sizes = np.abs(flat)
    allowed = rtol * sizes + 1e-13 * sizes[np.isfinite(sizes)].max(initial=0)
    with np.errstate(all="ignore"):
        near = (np.abs(rows - flat) <= allowed) & np.isfinite(flat)
    return np.asarray((near | (rows == flat) | (np.isnan(rows) & np.isnan(flat))).all(axis=-1))
