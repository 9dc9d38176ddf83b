"""A proved reason for a difference."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["factor", "offset", "layout", "argument", "input", "rounding"]


@dataclass(frozen=True)
class Cause:
    kind: Kind
    sentence: str

    def __str__(self) -> str:
        return self.sentence
