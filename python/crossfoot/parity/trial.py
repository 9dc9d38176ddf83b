"""One input, and what both sides made of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from crossfoot.core.comparator import compare
from crossfoot.core.differences import Difference, Findings
from crossfoot.core.forms import as_form, describe
from crossfoot.core.outcome import Outcome
from crossfoot.core.rules import Rules

Key = int | str


@dataclass(frozen=True, eq=False)
class Call:
    """Arguments by position (0, 1, ...) or by name."""

    values: Mapping[Key, Any]

    @classmethod
    def of(cls, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> "Call":
        return cls(dict([*enumerate(args), *kwargs.items()]))

    @property
    def args(self) -> list[Any]:
        return [value for key, value in self.values.items() if isinstance(key, int)]

    @property
    def kwargs(self) -> dict[str, Any]:
        return {key: value for key, value in self.values.items() if isinstance(key, str)}

    @property
    def rows(self) -> int:
        """The most rows that any argument has."""
        return max(map(_rows, self.values.values()), default=0)

    def having(self, changes: Mapping[Key, Any]) -> "Call":
        return Call({**self.values, **changes})


def _rows(value: Any) -> int:
    if isinstance(value, Mapping):
        return max(map(_rows, value.values()), default=0)
    if isinstance(value, list | tuple):
        return max(len(value), _rows(value[0])) if value else 0
    return max(getattr(value, "shape", ()), default=0)


@dataclass(frozen=True, eq=False)
class Trial:
    call: Call
    python: Outcome
    r: Outcome
    rules: Rules

    @cached_property
    def findings(self) -> Findings:
        if self.python.ok and self.r.ok:
            return compare(self.python.value, self.r.value, self.rules, self.call.rows)
        return Findings((), (Difference("", _told(self.python), _told(self.r)),))

    @cached_property
    def agrees(self) -> bool:
        return self.findings.agrees

    @property
    def both_raised(self) -> bool:
        """Both refused the input. A bug, a crash or a time-out is not a refusal."""
        return self.python.status == self.r.status == "error"

    @property
    def differs(self) -> bool:
        return not self.agrees and not self.both_raised

    @property
    def has_values(self) -> bool:
        """Whether anything was compared that is neither empty nor missing."""
        return any(leaf.has_values for leaf in self.findings.leaves)


def _told(outcome: Outcome) -> str:
    if outcome.ok:
        return f"gave {describe(as_form(outcome.value))}"
    return f"failed: {outcome.message}"
