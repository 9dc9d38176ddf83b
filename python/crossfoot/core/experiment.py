"""Ways to run a function other than as it is written, which show why it gives what it gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, runtime_checkable

from crossfoot.core.function import Call, Function
from crossfoot.core.outcome import Outcome
from crossfoot.core.trace import Trace

# Where a result that falls between two doubles goes, instead of to the nearer one.
Direction = Literal["up", "down", "toward zero"]
DIRECTIONS: tuple[Direction, ...] = ("up", "down", "toward zero")


@dataclass(frozen=True)
class Option:
    """Another value for one option of a library call inside a function."""

    # Such as "stats.ttest_ind".
    callee: str
    # As it would be typed, such as "equal_var=False".
    text: str
    # Such as "port.py:12". It is empty if the function is itself the library's.
    place: str
    name: str
    # A "choice" is a flag or a word.
    kind: Literal["choice", "number", "seed"]
    # The calls that it is given to, and its value, in the terms of the function's runtime.
    sites: tuple[Any, ...] = field(repr=False)
    value: Any = field(repr=False)


@dataclass(frozen=True)
class Adjustment:
    """How one call is to differ from an ordinary one."""

    direction: Direction | None = None
    # For a runtime whose random numbers start from a fixed seed.
    seed: int | None = None
    options: tuple[Option, ...] = ()
    # Library routines that iterate go on until nothing changes.
    converged: bool = False


@dataclass(frozen=True)
class SourceFile:
    path: str
    lines: Sequence[str]


@dataclass(frozen=True)
class TracedRun:
    outcome: Outcome
    trace: Trace
    # A site's `source` is a position in these.
    sources: Sequence[SourceFile]


@runtime_checkable
class Adjustable(Function, Protocol):
    """A function that can be experimented on. No method takes much longer than `seconds`."""

    def adjusted(self, call: Call, adjustment: Adjustment, seconds: float) -> Outcome: ...

    def options(self, call: Call, seconds: float) -> list[Option]:
        """What could be changed in the numerical and statistical calls that it makes."""

    def swallowed_keywords(self, call: Call, seconds: float) -> list[str]:
        """A sentence for each keyword that was accepted although nothing has that name."""
