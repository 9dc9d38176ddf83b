"""The code in a script, a notebook or an R Markdown document, and where each line came from."""

import json
import re
import textwrap
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from crossfoot.exercises.ex1.sides import Language

CODE_SUFFIXES = (".py", ".ipynb", ".r", ".rmd", ".qmd")


class Unreadable(Exception):
    """A solution, or one of its files, cannot be read. The message says why."""


@dataclass(frozen=True)
class Source:
    name: str
    language: Language
    lines: tuple[str, ...]
    # In a notebook, each line's cell and its number there, both from 1.
    cells: tuple[tuple[int, int], ...] = ()

    @cached_property
    def searchable(self) -> str:
        """Its text with long lines cut, so that no pattern can take long over it."""
        return "\n".join(line[:200] for line in self.lines)

    def locate(self, line: int) -> tuple[int | None, int]:
        return self.cells[line - 1] if 0 < line <= len(self.cells) else (None, line)


def read_document(name: str, content: bytes) -> list[Source]:
    """One source for each language that the file has code in."""
    # Comments in another encoding are garbled, which does the code no harm.
    text = content.decode("utf-8-sig", "replace")
    if "\0" in text:
        raise Unreadable(f"{name} is not UTF-8 text. It may be UTF-16: save it as UTF-8.")
    suffix = PurePosixPath(name).suffix.lower()
    if suffix == ".ipynb":
        return _notebook(name, text)
    lines = _lines(text)
    if suffix in (".rmd", ".qmd"):
        return _markdown(name, lines)
    if suffix == ".r":
        return [Source(name, "r", tuple(lines))]
    return [Source(name, "python", tuple(map(_without_magic, lines)))]


def _lines(text: str) -> list[str]:
    # Pasted code brings no-break spaces.
    return re.split(r"\r\n|\r|\n", text.replace("\xa0", " "))


def _without_magic(line: str) -> str:
    line = re.sub(r"^(\s*)%time(it)?\s+(?!-)", r"\1", line)
    if re.match(r"\s*%pylab", line):
        return "from pylab import *"
    magic = re.match(r"(\s*)(%+[A-Za-z]|![^=]|\?|[\w.]+\?+\s*$)", line)
    return f"{magic[1]}pass" if magic else line


def _markdown(name: str, lines: list[str]) -> list[Source]:
    """Prose becomes blank lines, so that line numbers stay the file's own."""
    code: dict[Language, list[str]] = {"r": [""] * len(lines), "python": [""] * len(lines)}
    language, indent = "", 0
    for index, line in enumerate(lines):
        if opening := re.match(r"(\s*)```+\s*\{\s*(\w+)", line):
            language, indent = opening[2].lower(), len(opening[1])
        elif line.strip().startswith("```"):
            language = ""
        elif language == "r":
            code["r"][index] = line
        elif language == "python":
            code["python"][index] = _without_magic(line[indent:])
    return [Source(name, language, tuple(kept)) for language, kept in code.items() if any(kept)]


def _notebook(name: str, text: str) -> list[Source]:
    try:
        notebook = json.loads(text)
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        about = notebook.get("metadata", {})
        kernel = about.get("kernelspec", {})
        named = {
            kernel.get("language"),
            kernel.get("name"),
            about.get("language_info", {}).get("name"),
        }
        texts = [
            (number, "".join(cell.get("source", cell.get("input", ""))))
            for number, cell in enumerate(cells, 1)
            if cell["cell_type"] == "code"
        ]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise Unreadable(f"{name} is not a valid notebook ({error!r}).") from None

    found: dict[Language, list[tuple[str, tuple[int, int]]]] = {"python": [], "r": []}
    for number, cell in texts:
        language: Language = "r" if named & {"R", "r", "ir"} else "python"
        lines = _lines(textwrap.dedent(cell))
        if magic := re.match(r"\s*%%(\w+)", cell):
            if magic[1] not in ("R", "time", "timeit", "capture", "writefile", "file"):
                continue
            language = "r" if magic[1] == "R" else language
            lines = ["" if line.lstrip().startswith("%%") else line for line in lines]
        if language == "python":
            lines = list(map(_without_magic, lines))
        found[language] += [(line, (number, at)) for at, line in enumerate(lines, 1)]
    return [
        Source(name, language, tuple(line for line, _ in rows), tuple(place for _, place in rows))
        for language, rows in found.items()
        if rows
    ]
