"""All the arguments of an exploration together, as Hypothesis strategies for whole inputs."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
from hypothesis import strategies as st

from crossfoot.core.function import Call, Key
from crossfoot.parity.exploring.generators import EDGES, SMALLEST, Argument, Request

Bounds = int | tuple[int, int]
_BIT = st.booleans()


def _choose(draw: st.DrawFn, low: int, high: int) -> int:
    """From bits, since Hypothesis mixes the constants of whatever is imported into its integers."""
    number = 0
    for _ in range((high - low).bit_length()):
        number = 2 * number + draw(_BIT)
    return low + number % (high - low + 1)


@dataclass(frozen=True)
class Space:
    """`arguments` holds generators, Hypothesis strategies and constants."""

    arguments: Call
    sizes: Mapping[str, Bounds]
    without: Collection[str]

    def __post_init__(self) -> None:
        for name in set(self.without) - set(EDGES):
            raise ValueError(f"without cannot have {name!r}. Choose from: {', '.join(EDGES)}.")
        for name in self.sizes:
            if name not in self._names or not 0 <= self._bounds(name)[0] <= self._bounds(name)[1]:
                raise ValueError(f"sizes[{name!r}] must be for a named size, as 5 or (2, 10).")
        if not self.varying:
            raise TypeError("explore needs a generator or a strategy. For one input, use check.")

    @cached_property
    def generators(self) -> dict[Key, Argument]:
        return {k: v for k, v in self.arguments.values.items() if isinstance(v, Argument)}

    @cached_property
    def varying(self) -> list[Key]:
        kinds = Argument | st.SearchStrategy
        return [key for key, value in self.arguments.values.items() if isinstance(value, kinds)]

    @cached_property
    def edges(self) -> list[str]:
        able = {edge for argument in self.generators.values() for edge in argument.edges}
        if not any(self._may_be_smallest(name) for name in self._names):
            able.discard(SMALLEST)
        return [edge for edge in EDGES if edge in able and edge not in self.without]

    def describe(self, strategies: bool) -> str:
        """For telling whether a recording is of this space. A strategy's words vary by version."""
        parts = []
        for key in self.varying:
            words = repr(self.arguments.values[key]) if strategies or key in self.generators else ""
            parts.append(f"{key}={re.sub(r' at 0x[0-9a-f]+', '', words) or 'strategy'}")
        return f"{', '.join(parts)}; sizes={dict(self.sizes)}; without={sorted(self.without)}"

    def inputs(
        self, edges: Sequence[str], mixed: bool = False, tiny: bool = False
    ) -> st.SearchStrategy[Call]:
        """With all these edge cases or, if `mixed`, two of them. `tiny` lifts the least sizes."""
        choices = list(combinations(edges, 2)) if mixed else [tuple(edges)]

        @st.composite
        def build(draw: st.DrawFn) -> Call:
            chosen = choices[_choose(draw, 0, len(choices) - 1)]
            sizes = self._draw_sizes(draw, SMALLEST in chosen, tiny)
            values: dict[Key, Any] = {}
            if self.generators:
                # Hypothesis draws the shape of the input and numpy fills it, which is far quicker.
                simple = _choose(draw, 0, 3) == 0 and "halves" not in chosen
                random = np.random.default_rng([_choose(draw, 0, 2**14 - 1), *sizes.values()])
                hit = {edge: self._hit(edge, random) for edge in chosen}
                for key, argument in self.generators.items():
                    own = [edge for edge in chosen if key in hit[edge]]
                    values[key] = argument.draw(Request(sizes, random, own, simple), self.without)
            for key in self.varying:
                if key not in values:
                    values[key] = draw(self.arguments.values[key])
            return self.arguments.having(values)

        return build()

    def _hit(self, edge: str, random: np.random.Generator) -> list[Key]:
        """The arguments that get an edge case: one, or all that can take it."""
        able = [key for key, argument in self.generators.items() if edge in argument.edges]
        return able if random.random() < 0.5 or not able else [able[random.integers(len(able))]]

    @cached_property
    def _names(self) -> list[str]:
        """Names of columns come before those of the rows that are to outnumber them."""
        shapes = sorted(
            (a.dimensions[::-1] for a in self.generators.values()), key=len, reverse=True
        )
        return list(
            dict.fromkeys(size for shape in shapes for size in shape if isinstance(size, str))
        )

    def _bounds(self, name: str) -> tuple[int, int]:
        bounds = self.sizes[name]
        return (bounds, bounds) if isinstance(bounds, int) else bounds

    def _may_be_smallest(self, name: str) -> bool:
        users = [argument for argument in self.generators.values() if name in argument.dimensions]
        return SMALLEST not in self.without and all(
            SMALLEST in argument.edges for argument in users
        )

    def _draw_sizes(self, draw: st.DrawFn, smallest: bool, tiny: bool) -> dict[str, int]:
        sizes: dict[str, int] = {}
        for name in self._names:
            as_rows = [a for a in self.generators.values() if a.dimensions[0] == name]
            widths = [a.width for a in as_rows] + [
                sizes.get(size, 0) if isinstance(size, str) else size
                for argument in as_rows
                for size in argument.dimensions[1:]
            ]
            is_columns = any(name in a.dimensions[1:] for a in self.generators.values())
            least = max(2 if is_columns else 3, max(widths, default=0) + 2)
            low, high = least, least + (3 if is_columns else 17)
            if self._may_be_smallest(name) and smallest:
                low, high = 1, 3
            elif self._may_be_smallest(name) and tiny:
                low, high = max(1, min(least, max(widths[len(as_rows) :], default=1))), least
            if name in self.sizes:
                first, last = self._bounds(name)
                small = smallest or tiny
                low = first if small else min(max(first, low), last)
                high = min(last, max(high, first + 2)) if small else last
            sizes[name] = _choose(draw, low, high)
        return sizes
