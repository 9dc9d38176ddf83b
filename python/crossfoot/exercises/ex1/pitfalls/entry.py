"""What the catalogue knows about a pitfall."""

import inspect
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from crossfoot.exercises.ex1.pitfalls.probes import Output, Probe, Role
from crossfoot.exercises.ex1.sides import Language

# Settings of a Recipe's dials.
Dials = dict[str, Any]


@dataclass(frozen=True)
class Example:
    """An input that shows the mistake, and the figure to show."""

    quantity: str
    probe: Callable[[], Probe]
    pick: Callable[[Output], Any]


@dataclass(frozen=True)
class Pitfall:
    name: str
    roles: tuple[Role, ...]
    summary: str
    explanation: str
    fix: str
    # The sample is the function of this name, with underscores, in wrong.py or r/pitfalls.R.
    sample_language: Language
    wrong_line: str
    right_line: str
    example: Example
    # The forms that the mistake takes. Some depend on the numbers written in the suspect's source.
    forms: Sequence[Dials] | Callable[[Sequence[float]], Iterable[Dials]]
    # Patterns with " | " between, the surest first. They find the line once behaviour has proved
    # the mistake, and choose between mistakes that behave alike. They prove nothing.
    clue: str
    languages: tuple[Language, ...] = ("python", "r")
    in_exercise: bool = False

    @property
    def sample(self) -> str:
        return self.name.replace("-", "_")

    @property
    def text(self) -> str:
        return " ".join(inspect.cleandoc(self.explanation).split())

    def dials(self, constants: Sequence[float]) -> list[Dials]:
        return list(self.forms(constants) if callable(self.forms) else self.forms)

    def is_hinted(self, lines: Sequence[str]) -> bool:
        surest = self.clue.split(" | ")[0]
        return any(re.search(surest, line.split("#")[0]) for line in lines)

    def find_clue(self, lines: Sequence[str]) -> int | None:
        """The index of the first line that looks like the mistake. Earlier alternatives win."""
        for pattern in self.clue.split(" | "):
            for index, line in enumerate(lines):
                if re.search(pattern, line.split("#")[0]):
                    return index
        return None
