"""What a worker reports of a solution. It is untrusted, so each field is given its type here."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from crossfoot.core.values import Floats
from crossfoot.grading.documents import Source


def listed(value: Any) -> list[Any]:
    """A sequence from a worker. One of length one arrives as a scalar."""
    if value is None:
        return []
    return list(value) if isinstance(value, list) else list(np.atleast_1d(value).tolist())


def _texts(value: Any) -> tuple[str, ...]:
    return tuple(str(item)[:100] for item in listed(value)[:1000])


@dataclass(frozen=True, eq=False)
class Definition:
    """One of the learner's functions."""

    index: int
    name: str
    source: Source
    first: int
    last: int
    error: str
    parameters: tuple[str, ...]
    required: tuple[str, ...]
    unused: tuple[str, ...]
    reads: tuple[str, ...]
    calls: tuple[int, ...]
    mentions: tuple[str, ...]
    constants: tuple[float, ...]
    computes: bool

    @classmethod
    def read(cls, index: int, data: dict[str, Any], sources: Sequence[Source]) -> "Definition":
        return cls(
            index,
            str(data["name"])[:200],
            sources[int(data["source"])],
            int(data["first"]),
            int(data["last"]),
            str(data["error"])[:500],
            _texts(data.get("parameters")),
            _texts(data.get("required")),
            _texts(data.get("unused")),
            _texts(data.get("reads")),
            tuple(int(callee) for callee in listed(data.get("calls"))),
            _texts(data.get("mentions")),
            tuple(dict.fromkeys(float(number) for number in listed(data.get("constants"))))[:12],
            bool(data.get("computes")),
        )

    @cached_property
    def text(self) -> str:
        return "\n".join(self.source.searchable.split("\n")[self.first - 1 : self.last])

    @cached_property
    def code(self) -> list[str]:
        """Its lines, with comments and docstrings blanked."""
        blanked = re.sub(
            r"(?s)(\"\"\"|''').*?\1", lambda found: "\n" * found[0].count("\n"), self.text
        )
        return [line.split("#")[0] for line in blanked.split("\n")]


@dataclass(frozen=True)
class Outline:
    functions: list[Definition]
    # The names that its scripts give a value.
    variables: frozenset[str]

    def reached(self, start: Definition) -> list[Definition]:
        """The function, and all that it calls."""
        found = [start]
        for function in found:
            callees = (self.functions[i] for i in function.calls if 0 <= i < len(self.functions))
            found += [callee for callee in dict.fromkeys(callees) if callee not in found]
        return found


@dataclass(frozen=True)
class Shown:
    """What the script passed for one name, in one call."""

    container: str
    shape: tuple[int, ...] = ()
    integer: bool = False
    number: float = float("nan")
    ones_first: bool = False
    ones_last: bool = False
    columns: tuple[str, ...] = ()

    @classmethod
    def read(cls, data: dict[str, Any]) -> "Shown":
        if data["container"] == "other":
            return cls("other")
        return cls(
            str(data["container"]),
            tuple(int(size) for size in listed(data["shape"])),
            bool(data["integer"]),
            float(data["number"]),
            bool(data["ones_first"]),
            bool(data["ones_last"]),
            _texts(data["columns"]),
        )


@dataclass(frozen=True)
class Help:
    """Something that the worker supplied for the code to run: "outdated", "undefined", "absent"."""

    kind: str
    advice: str
    source: Source
    line: int


@dataclass(frozen=True)
class Reply:
    """What one call gave. `changed` is what it left in its arguments and globals."""

    parts: tuple[Floats, ...] = ()
    changed: tuple[Floats, ...] = ()
    error: str = ""
    place: tuple[Source, int] | None = None
    helped: tuple[Help, ...] = ()
    seconds: float = 0.0

    @property
    def absent(self) -> list[str]:
        """What it used that is not installed."""
        return [item.advice for item in self.helped if item.kind == "absent"]

    @classmethod
    def read(cls, data: dict[str, Any], sources: Sequence[Source], seconds: float) -> "Reply":
        def arrays(key: str) -> tuple[Floats, ...]:
            return tuple(np.atleast_1d(np.array(part, float)) for part in listed(data.get(key)))

        helped = tuple(
            Help(str(h["kind"]), str(h["advice"])[:300], sources[int(h["source"])], int(h["line"]))
            for h in listed(data.get("helped"))
        )
        place = (sources[int(data["source"])], int(data["line"])) if "line" in data else None
        error = str(data["error"])[:500] or "an error with no message" if "error" in data else ""
        return cls(arrays("parts"), arrays("changed"), error, place, helped, seconds)
