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

    def having(self, changes: Mapping[Key, Any]) -> "Call":
        return Call({**self.values, **changes})


@dataclass(frozen=True, eq=False)
class Trial:
    call: Call
    python: Outcome
    r: Outcome
    rules: Rules

    @cached_property
    def findings(self) -> Findings:
        if self.python.ok and self.r.ok:
            return compare(self.python.value, self.r.value, self.rules)
        return Findings((), (Difference("", _told(self.python), _told(self.r)),))

    @cached_property
    def agrees(self) -> bool:
        return self.findings.agrees

    @property
    def both_raised(self) -> bool:
        """Both refused the input. A crash or a time-out is not a refusal."""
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
