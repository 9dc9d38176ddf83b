"""A private copy of the folders that a script works in. worker/redirection.py has its layout."""

import contextlib
import os
import shutil
import tempfile
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path

from crossfoot.diffing.worker.redirection import COPY, ELSEWHERE, TEMPORARY
from crossfoot.runtimes.scratch import remove_folder

# What is beyond these is linked to, and is copied only when the script changes it.
_MOST_ENTRIES, _MOST_BYTES = 3000, 200_000_000
_LIBRARIES = ("node_modules", "renv", "site-packages", "__pycache__")


class Workspace:
    def __init__(self, folders: Sequence[Path]) -> None:
        self.root = Path(tempfile.mkdtemp(prefix="crossfoot-")).resolve()
        self._folders = folders
        # The user's files and folders that are copied, and what is linked to.
        self._copied: dict[Path, object] = {}
        self._linked: set[Path] = set()
        try:
            self._plan()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        remove_folder(self.root)

    def twin(self, real: Path) -> Path:
        return self.root / COPY / real.relative_to(real.anchor)

    def without_root(self, text: str) -> str:
        """With the user's own paths in the place of private ones."""
        return text.replace(str(self.root / COPY), "").replace(str(self.root / ELSEWHERE), "")

    def reset(self) -> None:
        """Make it a true copy, whatever an earlier run did to it."""
        for name in (ELSEWHERE, TEMPORARY):
            remove_folder(self.root / name)
            (self.root / name).mkdir()
        intact = set()
        for real, entry in self._entries(COPY):
            if self._is_intact(real, entry):
                intact.add(real)
            elif entry.is_dir(follow_symlinks=False):
                remove_folder(Path(entry.path))
            else:
                os.unlink(entry.path)
        for real in (real for real in self._copied if real not in intact):
            self._copy(real)
        for real in self._linked - intact:
            self.twin(real).symlink_to(real)

    def written(self) -> dict[Path, Path]:
        """Where each file that this run wrote is, by the path that the script meant."""
        found = {}
        for area in (COPY, ELSEWHERE):
            for real, entry in self._entries(area):
                before = self._copied.get(real) if area == COPY else _version(real)
                if entry.is_file(follow_symlinks=False) and _version(entry) != before:
                    found[real] = Path(entry.path)
        return found

    def _plan(self) -> None:
        """Folders nearest to the top are copied first. Those above hold only links."""
        above = {parent for folder in self._folders for parent in folder.parents}
        needed = sorted({*above, *self._folders})
        self._copied = dict.fromkeys(needed)
        pending, size = deque(dict.fromkeys(self._folders)), 0
        while pending:
            for entry in _listing(pending.popleft()):
                real = Path(entry.path)
                if real in self._folders:
                    continue
                bytes_needed = entry.stat(follow_symlinks=False).st_size
                fits = len(self._copied) < _MOST_ENTRIES and size + bytes_needed <= _MOST_BYTES
                if real in above or (fits and _is_projects(entry)):
                    self._copied[real], size = None, size + bytes_needed
                    above.discard(real)
                    if entry.is_dir():
                        pending.append(real)
                else:
                    self._linked.add(real)
        entries = (Path(entry.path) for folder in above for entry in _listing(folder))
        self._linked |= set(entries) - set(self._copied)

    def _copy(self, real: Path) -> None:
        twin = self.twin(real)
        if real.is_dir():
            twin.mkdir(exist_ok=True)
            return
        # One that has gone, or may not be read, is as missing for the script.
        with contextlib.suppress(FileNotFoundError, PermissionError):
            shutil.copy2(real, twin)
            self._copied[real] = _version(twin)

    def _is_intact(self, real: Path, entry: os.DirEntry[str]) -> bool:
        if entry.is_symlink():
            return real in self._linked and os.readlink(entry) == str(real)
        version = None if entry.is_dir() else _version(entry)
        return real in self._copied and self._copied[real] == version

    def _entries(self, area: str) -> Iterator[tuple[Path, os.DirEntry[str]]]:
        """Each with the path that it stands for. No link is followed."""
        top = self.root / area
        pending = [top]
        while pending:
            for entry in _listing(pending.pop()):
                yield Path(entry.path.removeprefix(str(top))), entry
                if entry.is_dir(follow_symlinks=False):
                    pending.append(Path(entry.path))


def _listing(folder: Path) -> list[os.DirEntry[str]]:
    try:
        return sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        return []


def _is_projects(entry: os.DirEntry[str]) -> bool:
    """A plain file, or a folder that is neither hidden nor full of libraries."""
    if not entry.is_dir(follow_symlinks=False):
        return entry.is_file(follow_symlinks=False)
    is_environment = any(Path(entry, name).exists() for name in ("pyvenv.cfg", "conda-meta"))
    is_private = entry.name.startswith((".", "crossfoot-"))
    return not (is_environment or is_private or entry.name in _LIBRARIES)


def _version(file: os.PathLike[str]) -> object:
    """A copy has that of its original."""
    try:
        status = os.stat(file)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
