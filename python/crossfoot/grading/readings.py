"""Where in a function's result its answer is. One reading must hold for every input."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import permutations
from typing import Any

import numpy as np

from crossfoot.core.values import Floats
from crossfoot.exercises.ex1.pitfalls.probes import Probe
from crossfoot.grading.conventions import Convention
from crossfoot.grading.outline import Reply

# Takes the parts of a result, and the number of coefficients.
Picker = Callable[[tuple[Floats, ...], int], Floats]


@dataclass(frozen=True)
class Reading:
    quantity: str
    picker: Picker = field(compare=False)
    note: str = ""
    # From what the function left in its arguments, and not from what it returned.
    changed: bool = False

    def pick(self, reply: Reply, probe: Probe) -> Floats | None:
        try:
            return self.picker(reply.changed if self.changed else reply.parts, probe.X.shape[1])
        except (IndexError, ValueError):
            return None


def readings(reply: Reply, probe: Probe, convention: Convention) -> list[Reading]:
    """The likeliest first. A part of just the right size rules out every roundabout reading."""
    if probe.role == "cost":
        numbers = [index for index, part in enumerate(reply.parts) if part.size == 1]
        return [
            Reading("cost", partial(_part, index)) for index in numbers or [0][: len(reply.parts)]
        ]
    if probe.role == "normalize":
        return _normalized(reply, probe, convention)
    size = probe.X.shape[1]
    whole = [Reading("theta", picker) for picker in _whole_thetas(reply.parts, size)]
    if whole:
        return whole
    note = "It leaves theta in its argument, a global or its object."
    found = [Reading("theta", p, note, changed=True) for p in _whole_thetas(reply.changed, size)]
    found += [Reading("theta", picker) for picker in _embedded_thetas(reply.parts, size)]
    if reply.parts and probe.role == "descent":
        found.append(Reading("history", partial(_part, 0), "It returns the costs alone."))
    return found + [Reading("theta", partial(_part, 0))] * bool(reply.parts)


def _part(index: int, parts: tuple[Floats, ...], size: int) -> Floats:
    return parts[index]


def _whole_thetas(parts: tuple[Floats, ...], size: int) -> list[Picker]:
    found: list[Picker] = [partial(_part, i) for i, part in enumerate(parts) if part.size == size]
    if size > 2 and [part.size for part in parts[:size]] == [1] * size:
        found.append(lambda parts, size: np.concatenate(parts[:size]))
    return found or [
        partial(_intercept_and_slopes, first, second)
        for first, second in permutations(range(min(4, len(parts))), 2)
        if (parts[first].size, parts[second].size) == (1, size - 1)
    ]


def _intercept_and_slopes(first: int, second: int, parts: tuple[Floats, ...], size: int) -> Floats:
    return np.concatenate([parts[first].ravel(), parts[second].ravel()])


def _embedded_thetas(parts: tuple[Floats, ...], size: int) -> Iterator[Picker]:
    """At an end of one long vector, or in the last line of a table of all the steps."""
    for index, part in enumerate(parts):
        if part.ndim == 1 and part.size > size:
            yield partial(_within, index, None, 0)
            yield partial(_within, index, None, None)
        elif part.ndim == 2:
            for axis in (0, 1):
                for start in range(min(3, part.shape[1 - axis] - size + 1)):
                    yield partial(_within, index, axis, start)


def _within(
    index: int, axis: int | None, start: int | None, parts: tuple[Floats, ...], size: int
) -> Floats:
    line: Any = parts[index] if axis is None else parts[index].take(-1, axis)
    return np.asarray(line[-size:] if start is None else line[start : start + size])


def _normalized(reply: Reply, probe: Probe, convention: Convention) -> list[Reading]:
    rows, transposed = len(probe.y), convention.table.layout == "row"
    with_target = convention.form("table") is not None

    def features(index: int, parts: tuple[Floats, ...], size: int) -> Floats:
        table = parts[index].T if transposed else parts[index]
        table = table.reshape(len(table), -1)
        if with_target and table.shape[1] >= size:
            table = table[:, :-1]
        if table.shape[1] == size:
            # What becomes of a column of ones is the function's own affair.
            table = table[:, :-1] if convention.table.ones == "last" else table[:, 1:]
        return table

    for changed, parts in ((False, reply.parts), (True, reply.changed)):
        tables = [index for index, part in enumerate(parts) if rows in part.shape]
        if tables:
            note = "It normalizes its argument in place." * changed
            return [Reading("values", partial(features, tables[0]), note, changed)]
    return []
