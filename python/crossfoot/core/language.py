"""The two languages."""

from typing import Literal

Language = Literal["python", "r"]
LANGUAGE_NAMES: dict[Language, str] = {"python": "Python", "r": "R"}
