"""Where an R function comes from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from crossfoot.core.errors import SetupError


@dataclass(frozen=True)
class RDefinition:
    """A function's name in an R file or, without a file, an R expression that gives a function."""

    code: str
    file: Path | None = None

    @classmethod
    def parse(cls, text: str, folders: Sequence[Path]) -> "RDefinition":
        """Read "file.R::name", "package::name" or "function(x) ...". The file is in `folders`."""
        found = re.fullmatch(r"([^\n]+\.[Rr])::([^\s():]+)", text.strip())
        if found is None:
            if re.fullmatch(r"[^\n()]+\.[Rr]", text.strip()) and any(
                (folder / text).is_file() for folder in folders
            ):
                raise SetupError(f'Name the function in the file, as in "{text}::cost".')
            return cls(text)
        path = Path(found[1]).expanduser()
        for folder in folders:
            if (folder / path).is_file():
                return cls(found[2], (folder / path).resolve())
        searched = "" if path.is_absolute() else f" in {' or '.join(map(str, folders))}"
        raise SetupError(f"Cannot find the R file {path}{searched}.")

    def __str__(self) -> str:
        return f"{self.file.name}::{self.code}" if self.file else " ".join(self.code.split())
