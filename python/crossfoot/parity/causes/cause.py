"""A proved reason for a difference."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "precision", "random", "rounding", "factor", "offset", "layout", "argument", "input", "option"
]


@dataclass(frozen=True)
class Cause:
    kind: Kind
    sentence: str
    # The label of the side that it shows to be wrong. Most causes blame neither.
    blames: str | None = None

    def __str__(self) -> str:
        return self.sentence
