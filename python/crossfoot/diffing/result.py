"""What `crossfoot diff` found."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from crossfoot.core.differences import Difference, Findings, Leaf
from crossfoot.core.forms import Form
from crossfoot.diffing.table import Table
from crossfoot.parity.causes.cause import Cause
from crossfoot.parity.divergence.search import Place


@dataclass(frozen=True)
class Results:
    """What one side gave. Files are named by their paths from the folder that it started in."""

    # By file, and then by sheet.
    tables: dict[str, dict[str, Table]]
    # None for one that is not data.
    variables: dict[str, Table | Form]
    # Why each of the tables that could not be read could not.
    unreadable: dict[str, str] = field(default_factory=dict)
    other_files: tuple[str, ...] = ()
    # Where each file was written, and each variable last set.
    lines: dict[str, int] = field(default_factory=dict)
    # The functions that R's last assignment to each variable calls, the outermost first.
    calls: dict[str, list[str]] = field(default_factory=dict)
    # The variables that R's script reads, spells out or picks from those, and does not compute.
    given: tuple[str, ...] = ()
    # The full paths of the tables that it opened or looked for.
    inputs: tuple[str, ...] = ()
    # Tables that could not be kept from their real place.
    escaped: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Compared:
    """Two tables, or two variables."""

    kind: Literal["table", "variable"]
    names: tuple[str, str]
    findings: Findings
    # None unless both are tables or frames.
    rows: tuple[int, int] | None = None
    notes: tuple[str, ...] = ()
    # Beside tables, a variable that each script lays out in its own way is no fault.
    any_structure: bool = False

    @property
    def differing(self) -> list[Leaf]:
        """The columns that have cells that differ."""
        return [leaf for leaf in self.findings.failing if leaf.same_shape]

    @cached_property
    def mismatches(self) -> list[Difference]:
        """All the differences that are not in cells."""
        uneven = [leaf.difference() for leaf in self.findings.leaves if not leaf.same_shape]
        if uneven and self.rows and self.rows[0] != self.rows[1]:
            left, right = (f"has {count:,}" for count in self.rows)
            uneven = [Difference("rows", left, right, "a --key among its columns shows which")]
        return [*self.findings.mismatches, *uneven]

    @property
    def agrees(self) -> bool:
        return not self.differing and (self.any_structure or not self.mismatches)

    @property
    def cell_count(self) -> int:
        return sum(leaf.left.size for leaf in self.findings.leaves if leaf.same_shape)

    @property
    def has_values(self) -> bool:
        return any(leaf.same_shape and leaf.has_values for leaf in self.findings.leaves)


def describe(difference: Difference, labels: tuple[str, str]) -> str:
    told = difference.left, difference.right
    if "lacks it" in told and not any(text.startswith("has ") for text in told):
        return f"{difference.path}: only {labels[told[0] == 'lacks it']} has it"
    return difference.describe(*labels)


@dataclass(frozen=True)
class Parting:
    """Where two scripts first part, or else where their first difference shows."""

    sentence: str
    places: tuple[Place, ...]
    # Whether Python reaches R's values once it is given R's value there.
    proved: bool


@dataclass(frozen=True)
class Explanation:
    parting: Parting | None = None
    cause: Cause | None = None
    # Why the search ended early, if it did.
    unfinished: str = ""


@dataclass(frozen=True, eq=False)
class Diff:
    # The two files as they were given, and what the report calls their sides.
    files: tuple[str, str]
    labels: tuple[str, str]
    compared: list[Compared]
    # What keeps it from agreeing, whatever was compared.
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    explanation: Explanation | None = None

    @property
    def differs(self) -> bool:
        return not all(each.agrees for each in self.compared)

    @property
    def is_empty(self) -> bool:
        """If there are tables, the variables beside them do not make up for empty ones."""
        tables = [each for each in self.compared if each.kind == "table"]
        return not any(each.has_values for each in tables or self.compared)

    @property
    def agrees(self) -> bool:
        return not (self.differs or self.problems or self.is_empty)
