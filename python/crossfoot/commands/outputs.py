"""Files that a command writes."""

from collections.abc import Iterable
from pathlib import Path

from crossfoot.core.errors import CrossfootError


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any work is done, a file that cannot be written or would replace an input."""
    taken = {path.resolve() for path in inputs}
    for path in filter(None, outputs):
        if path.is_dir() or not path.parent.is_dir():
            problem = "it is a folder" if path.is_dir() else f"there is no folder {path.parent}"
            raise CrossfootError(f"Cannot write {path}: {problem}.")
        if path.resolve() in taken:
            raise CrossfootError(f"Writing {path} would replace another file of this command.")
        taken.add(path.resolve())


def write_output(path: Path, text: str, encoding: str = "utf-8") -> None:
    path.write_bytes(text.encode(encoding, "replace"))
