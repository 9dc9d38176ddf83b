"""Write a starter file for exercise 1."""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from crossfoot.core.errors import CrossfootError
from crossfoot.core.text import printable
from crossfoot.runtimes.bundled import FIXTURES

_FILES = {"python": "ex1.py", "r": "ex1.R"}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("language", type=str.lower, choices=_FILES)
    parser.add_argument(
        "file", nargs="?", type=Path, help='default: ex1.py or ex1.R; "-" prints it instead'
    )


def run(options: Namespace) -> bool:
    name = _FILES[options.language]
    text = (FIXTURES / "templates" / name).read_text("utf-8")
    path = options.file or Path(name)
    if str(path) == "-":
        print(text, end="")
        return True
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise CrossfootError(f"{path} exists already, and was left as it is.") from None
    print(printable(f"Wrote {path}. Fill it in, and run: crossfoot check {shlex.quote(str(path))}"))
    return True
