"""Generators of arguments, whose named sizes are shared and whose edge cases have names."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.random import Generator

from crossfoot.core.values import Floats
from crossfoot.parity.arrays import numbers_of
from crossfoot.parity.conditions import CONDITIONS, condition_number

Size = str | int
SMALLEST = "smallest"
EDGES = (*CONDITIONS, SMALLEST)
_OF_CELLS = frozenset(
    {"ties", "zeros", "halves", "missing", "large_integers", "constant", SMALLEST}
)


@dataclass(frozen=True)
class Request:
    """What one argument of one input is to be like."""

    sizes: Mapping[str, int]
    random: Generator
    edges: Sequence[str]
    # Small whole numbers, which a failing input shrinks to.
    simple: bool

    def shape(self, dimensions: Sequence[Size]) -> tuple[int, ...]:
        return tuple(self.sizes[size] if isinstance(size, str) else size for size in dimensions)


@dataclass(frozen=True)
class Argument:
    description: str
    dimensions: tuple[Size, ...]
    edges: frozenset[str]
    switched_off: frozenset[str]
    make: Callable[[Request], Any] = field(repr=False)
    # An ordinary one has more rows than this: a frame's columns, or two for each level.
    width: int = 0

    def draw(self, request: Request, without: Collection[str] = ()) -> Any:
        """One edge case can bring another, as two zeros are a tie. None that is off gets in."""
        banned = [CONDITIONS[name] for name in {*self.switched_off, *without} & CONDITIONS.keys()]
        for edges in [request.edges] * 10 + [()]:
            value = self.make(replace(request, edges=edges))
            numbers = numbers_of(value) if banned else None
            if numbers is None or not any(condition.present(numbers) for condition in banned):
                break
        return value

    def __repr__(self) -> str:
        return self.description


def _argument(
    kind: str,
    dimensions: tuple[Size, ...],
    usual: frozenset[str],
    switches: Mapping[str, bool],
    make: Callable[[Request], Any],
    settings: str = "",
) -> Argument:
    for size in dimensions:
        if not isinstance(size, str) and (not isinstance(size, int) or size < 0):
            raise TypeError(f'A size is a name such as "n", or a whole number, not {size!r}.')
    for name in switches.keys() - set(EDGES):
        raise TypeError(f"{kind}() has no switch {name!r}. It has: {', '.join(EDGES)}.")
    edges = frozenset(name for name in usual if switches.get(name, True))
    words = [
        *map(repr, dimensions),
        *filter(None, [settings]),
        *(f"{name}=False" for name in sorted(usual - edges)),
    ]
    return Argument(f"{kind}({', '.join(words)})", dimensions, edges, usual - edges, make)


def _ordinary(shape: tuple[int, ...], request: Request, positive: bool) -> Floats:
    """No two alike, none zero, and well conditioned."""
    random, count = request.random, int(np.prod(shape))
    numbers: Any
    for _ in range(20):
        if request.simple:
            numbers = (random.permutation(count + 1)[:count] + 1.0).reshape(shape)
        else:
            numbers = random.normal(1, 3, shape)
        numbers = np.abs(numbers) if positive else numbers
        if condition_number(numbers) < 300:
            break
    return np.asarray(numbers)


def _with_edges(numbers: Floats, request: Request) -> Floats:
    # Missing values go in last, since nothing can be computed from them.
    for name in sorted(request.edges, key=lambda name: name == "missing"):
        if name in CONDITIONS and numbers.size:
            numbers = CONDITIONS[name].add(numbers, request.random, None)
    return numbers


def _numbers(
    kind: str,
    dimensions: tuple[Size, ...],
    usual: frozenset[str],
    positive: bool,
    switches: Mapping[str, bool],
) -> Argument:
    def make(request: Request) -> Floats:
        numbers = _with_edges(_ordinary(request.shape(dimensions), request, positive), request)
        return np.abs(numbers) if positive else numbers

    return _argument(
        kind, dimensions, usual, switches, make, "positive=True" * (positive and kind != "weights")
    )


def vector(length: Size = "n", *, positive: bool = False, **switches: bool) -> Argument:
    """A 1-D array of doubles. `ties=False` and the like switch an edge case off."""
    return _numbers("vector", (length,), _OF_CELLS, positive, switches)


def matrix(
    rows: Size = "n", columns: Size = "p", *, positive: bool = False, **switches: bool
) -> Argument:
    """A 2-D array of doubles. An ordinary one has more rows than columns, if their names differ."""
    return _numbers("matrix", (rows, columns), frozenset(EDGES), positive, switches)


def weights(length: Size = "n", **switches: bool) -> Argument:
    """Weights: never negative or missing."""
    return _numbers("weights", (length,), _OF_CELLS - {"missing"}, True, switches)


def probabilities(length: Size = "n", *, sum_to_one: bool = True, **switches: bool) -> Argument:
    """A distribution or, without `sum_to_one`, separate numbers from 0 to 1 such as p-values."""

    def make(request: Request) -> Floats:
        shape = request.shape([length])
        numbers = _ordinary(shape, request, positive=True)
        if not request.simple:
            numbers = request.random.random(shape) ** 2
        numbers = _with_edges(numbers, request)
        if not sum_to_one:
            return numbers / (len(numbers) + 2) if request.simple else numbers
        return np.asarray(
            numbers / numbers.sum() if numbers.any() else numbers + 1 / max(1, len(numbers))
        )

    usual = {"ties", "zeros", "constant", SMALLEST} | (set() if sum_to_one else {"missing"})
    return _argument(
        "probabilities",
        (length,),
        frozenset(usual),
        switches,
        make,
        "sum_to_one=False" * (not sum_to_one),
    )


def positive_definite(size: Size = "p", **switches: bool) -> Argument:
    """A symmetric positive-definite matrix. Its ties are repeated eigenvalues."""

    def make(request: Request) -> Floats:
        (count,), random = request.shape([size]), request.random
        root = (
            random.integers(1, 4, (count + 1, count)) * 1.0
            if request.simple
            else random.normal(size=(count + 2, count))
        )
        numbers = root.T @ root + np.diag(np.arange(1.0, count + 1))
        if "zeros" in request.edges:
            blocks = np.arange(count) % 2
            numbers *= blocks == blocks[:, np.newaxis]
        if "ties" in request.edges:
            numbers = np.ones((count, count)) + np.eye(count) * random.integers(1, 5)
        if "large_integers" in request.edges:
            numbers = np.round(numbers * 1e9)
        if "ill_conditioned" in request.edges and count:
            numbers = CONDITIONS["ill_conditioned"].add(numbers, random, None)
        return np.asarray((numbers + numbers.T) / 2)

    usual = frozenset({"ties", "zeros", "large_integers", "ill_conditioned", SMALLEST})
    return _argument("positive_definite", (size, size), usual, switches, make)


def factor(length: Size = "n", levels: int | Sequence[str] = 3, **switches: bool) -> Argument:
    """A pandas Categorical. With `zeros` a level has no rows, and with `constant` one has all."""
    names = (
        [chr(ord("a") + index) for index in range(levels)]
        if isinstance(levels, int)
        else list(levels)
    )
    if not names:
        raise ValueError("A factor needs at least one level.")

    def make(request: Request) -> Any:
        import pandas as pd

        (count,), random = request.shape([length]), request.random
        used = random.permutation(len(names))
        if "constant" in request.edges or "zeros" in request.edges:
            used = used[: 1 if "constant" in request.edges else max(1, len(names) - 1)]
        codes = random.permutation(used[np.arange(count) % len(used)])
        if "missing" in request.edges and count:
            codes[random.integers(count)] = -1
        return pd.Categorical.from_codes(codes, pd.Index(names))

    usual = frozenset({"zeros", "constant", "missing", SMALLEST})
    made = _argument("factor", (length,), usual, switches, make, f"levels={names}")
    return replace(made, width=2 * len(names) - 2)


def data_frame(rows: Size = "n", /, **columns: Any) -> Argument:
    """A DataFrame. Each column is a vector(), factor() or the like, which gets the frame's length.

    With no columns it has numbers x and y and a factor g. Edge cases are switched off by name.
    """
    switches = {
        name: columns.pop(name) for name in list(columns) if isinstance(columns[name], bool)
    }
    columns = columns or {"x": vector(), "y": vector(), "g": factor()}
    for name, column in columns.items():
        if not isinstance(column, Argument) or [type(size) for size in column.dimensions] != [str]:
            raise TypeError(
                f"Column {name} must be vector(), factor(), weights() or probabilities()."
            )
    # Only these may become combinations of each other, which can be negative.
    free = [name for name, c in columns.items() if re.match(r"vector\((?!.*positive)", repr(c))]
    joint = frozenset(("collinear", "ill_conditioned") if len(free) > 1 else ())

    def make(request: Request) -> Any:
        import pandas as pd

        (count,), made = request.shape([rows]), {}
        for hit, (name, column) in zip(_hit(columns, request), columns.items(), strict=True):
            edges = [edge for edge in request.edges if edge in column.edges and hit]
            made[name] = column.draw(
                replace(request, sizes={column.dimensions[0]: count}, edges=edges)
            )
        frame = pd.DataFrame(made)
        together = replace(request, edges=[edge for edge in request.edges if edge in joint])
        if together.edges and not frame[free].isna().to_numpy().any():
            frame[free] = _with_edges(frame[free].to_numpy(), together)
        return frame

    usual = joint.union(*(column.edges for column in columns.values()))
    listed = ", ".join(f"{name}={column!r}" for name, column in columns.items())
    width = sum(max(1, column.width) for column in columns.values())
    return replace(_argument("data_frame", (rows,), usual, switches, make, listed), width=width)


def _hit(columns: Mapping[str, Argument], request: Request) -> list[bool]:
    """Which columns get the edge cases: one that can take them, and each other by chance."""
    able = [index for index, c in enumerate(columns.values()) if c.edges & set(request.edges)]
    sure = request.random.choice(able) if able else -1
    return [index == sure or request.random.random() < 0.3 for index in range(len(columns))]
