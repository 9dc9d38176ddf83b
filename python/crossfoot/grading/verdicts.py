"""What `crossfoot check` concludes, for a function and for a solution."""

from dataclasses import dataclass, field
from typing import Literal

from crossfoot.exercises.ex1.pitfalls.entry import Pitfall
from crossfoot.exercises.ex1.pitfalls.probes import Role
from crossfoot.grading.documents import Source

Verdict = Literal["correct", "wrong", "unfinished", "error"]


@dataclass(frozen=True)
class Place:
    file: str
    line: int
    cell: int | None = None

    @classmethod
    def of(cls, source: Source, line: int) -> "Place":
        cell, line = source.locate(line)
        return cls(source.name, line, cell)

    def __str__(self) -> str:
        return (
            f"{self.file}, cell {self.cell}, line {self.line}"
            if self.cell
            else f"{self.file}:{self.line}"
        )


@dataclass(frozen=True)
class FunctionReport:
    role: Role
    name: str
    place: Place
    verdict: Verdict
    # What the verdict rests on: the numbers, the failing input or the error.
    evidence: tuple[str, ...] = ()
    # Each with the line that most likely holds it.
    pitfalls: tuple[tuple[Pitfall, Place], ...] = ()
    convention: str = ""
    notes: tuple[str, ...] = ()
    # It raises today, and is correct once its spelling is updated.
    only_outdated: bool = False

    @property
    def state(self) -> str:
        if self.only_outdated:
            return "is out of date"
        return "has an error" if self.verdict == "error" else f"is {self.verdict}"

    @property
    def pitfall_names(self) -> list[str]:
        return [pitfall.name for pitfall, _ in self.pitfalls]


@dataclass(frozen=True)
class SolutionReport:
    path: str
    functions: list[FunctionReport] = field(default_factory=list)
    # Whatever keeps it from passing, apart from its functions' verdicts.
    problems: list[str] = field(default_factory=list)
    unreadable: bool = False
    used_r: bool = False
    # The traceback, if crossfoot itself failed on it.
    fault: str = ""

    @property
    def passes(self) -> bool:
        judged = bool(self.functions) and not self.problems
        return judged and all(function.verdict == "correct" for function in self.functions)

    def in_role(self, role: Role) -> list[FunctionReport]:
        return [function for function in self.functions if function.role == role]
