"""Find and read the files that one run of a script wrote."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

import platformdirs

from crossfoot.core.errors import TableError
from crossfoot.core.table import ComparableTable, cells_of
from crossfoot.diffing.reading import read_tables
from crossfoot.diffing.result import OtherFile
from crossfoot.processes import shell
from crossfoot.processes.private_copy import PrivateCopy
from crossfoot.processes.redirection import TEXT_SUFFIXES
from crossfoot.processes.write_watch import LOG
from crossfoot.tables.binary_files import BINARY_SUFFIXES
from crossfoot.tables.reader import TableReader
from crossfoot.tables.workbooks import WORKBOOK_SUFFIXES

_TABLES = (".csv", ".tsv", ".json", *WORKBOOK_SUFFIXES, *BINARY_SUFFIXES)
# A file with one of these suffixes may as well be a log or a model.
_PERHAPS_TABLES = (*TEXT_SUFFIXES, ".rds")
_PLOTS = (".png", ".jpg", ".jpeg", ".svg", ".pdf", ".ps", ".eps", ".tif", ".tiff", ".bmp", ".gif")


class WrittenFiles:
    """This finds the files that one run of a script wrote or tried to write.

    Plots and caches are left out. `folder` is where the script started. `libraries` are the folders
    of its language's packages, in which any written file counts as a cache.
    """

    def __init__(self, copy: PrivateCopy, folder: Path, libraries: Sequence[Path]) -> None:
        self._copy = copy
        caches = platformdirs.user_cache_path(), platformdirs.user_config_path(), Path("/var/cache")
        resolved = (each.resolve() for each in (*caches, *libraries))
        self._caches = [each for each in resolved if not folder.is_relative_to(each)]
        self._beyond: dict[str, list[Path]] = defaultdict(list)
        log = copy.root / LOG
        words = os.fsdecode(log.read_bytes()).split("\0") if log.exists() else []
        for verdict, path in dict.fromkeys(zip(words[::2], map(Path, words[1::2]), strict=False)):
            if not self._is_cache(path):
                self._beyond[verdict].append(path)

    def refusal(self, has_failed: bool) -> str:
        """Return a message about the first file that the script was kept from writing, or else "".

        A refused write is reported even if the script caught the error and went on. A file that was
        to be opened for both reading and writing, as a database is, is reported only if the script
        `has_failed`.
        """
        refused = self._beyond["refused"] or self._beyond["read only"] * has_failed
        if not refused:
            return ""
        folders = dict.fromkeys(next(filter(Path.is_dir, path.parents)) for path in refused)
        options = " ".join(f"--allow-write {shell.quote(str(folder))}" for folder in folders)
        return (
            f"The script was kept from changing {refused[0]}, since that write cannot be "
            f"redirected to the private copy. To let it write there for real, add: {options}"
        )

    def paths(self) -> dict[Path, Path]:
        """Map each path that the script wrote to the file that really holds what was written.

        That file is in the private copy of the script's folder, unless --allow-write covers the
        path.
        """
        found = {path: path for path in self._beyond["allowed"] if path.is_file()}
        return {
            real: path
            for real, path in sorted((found | self._copy.written()).items())
            if real.suffix.lower() not in _PLOTS and not self._is_cache(real)
        }

    def _is_cache(self, path: Path) -> bool:
        return "__pycache__" in path.parts or any(map(path.is_relative_to, self._caches))


def read_written(
    path: Path, name: str, reader: TableReader, named: Collection[str]
) -> dict[str, ComparableTable] | OtherFile:
    """Read a written file as tables by sheet, or else return its checksum as an `OtherFile`.

    `named` lists the files that the user gave to --tables, which are tables whatever their suffix.
    """
    suffix, refusal = path.suffix.lower(), ""
    is_table = suffix in _TABLES or name in named
    if is_table or suffix in _PERHAPS_TABLES:
        try:
            sheets = read_tables(path, reader)
            if is_table or _has_numbers(sheets[""]):
                return sheets
        except TableError as error:
            refusal = str(error) if is_table else ""
    with path.open("rb") as file:
        has_digits = bool(re.search(rb"\d", file.read(1 << 20)))
        file.seek(0)
        return OtherFile(hashlib.file_digest(file, "sha256").hexdigest(), has_digits, refusal)


def _has_numbers(table: ComparableTable) -> bool:
    return table.rows > 0 and any(cells.kind == "numbers" for cells in cells_of(table))
