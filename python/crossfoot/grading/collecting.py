"""Gather one solution's code and small data files into memory. A zip is never unpacked to disk."""

import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from crossfoot.grading.documents import CODE_SUFFIXES, Source, Unreadable, read_document

MOST_ENTRIES, MOST_CODE_FILES = 20_000, 200
# A notebook's pictures count towards the first, and only its code towards the second.
MOST_BYTES, MOST_CODE = 100_000_000, 2_000_000
_MOST_DATA_BYTES, _MOST_DATA_FILES = 200_000, 20
_DATA_SUFFIXES = (".txt", ".csv", ".dat")
_NOT_THE_LEARNERS = {"__MACOSX", "__pycache__", "site-packages", "node_modules", "renv", "venv"}

# A file's name within the solution, its size, and how to open it.
_Entry = tuple[str, int, Callable[[], IO[bytes]]]


@dataclass
class Submission:
    sources: list[Source] = field(default_factory=list)
    data: dict[str, bytes] = field(default_factory=dict)
    # Why a file that should hold code could not be read.
    problems: list[str] = field(default_factory=list)


def collect(path: Path) -> Submission:
    try:
        if path.is_dir():
            return _gather(_folder(path))
        if not path.is_file():
            raise Unreadable("There is no such file or folder.")
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as archive:
                return _gather(_members(archive))
        if path.suffix.lower() not in CODE_SUFFIXES:
            raise Unreadable(
                "A solution is a .py, .ipynb, .R, .Rmd or .qmd file, a folder or a zip."
            )
        return _gather(
            iter([(path.name, path.stat().st_size, partial(io.FileIO, path))]), alone=True
        )
    except (OSError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError) as error:
        raise Unreadable(f"It cannot be read: {error}") from None


def _is_clutter(part: str) -> bool:
    return part.startswith(".") or part in _NOT_THE_LEARNERS


def _folder(root: Path) -> Iterator[_Entry]:
    for folder, inner, names in os.walk(root):
        inner[:] = sorted(name for name in inner if not _is_clutter(name))
        for path in (Path(folder, name) for name in sorted(names)):
            # A link could lead to the teacher's own files.
            if path.is_file() and not path.is_symlink():
                yield (
                    path.relative_to(root).as_posix(),
                    path.stat().st_size,
                    partial(io.FileIO, path),
                )


def _members(archive: zipfile.ZipFile) -> Iterator[_Entry]:
    for member in sorted(archive.infolist(), key=lambda member: member.filename):
        parts = PurePosixPath(member.filename.replace("\\", "/")).parts
        name = "/".join(part for part in parts if part not in ("/", ".."))
        # The other methods can expand without limit within one read.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unreadable("The zip uses a compression other than the usual deflate.")
        if not member.is_dir():
            yield name, member.file_size, partial(archive.open, member)


def _gather(entries: Iterator[_Entry], alone: bool = False) -> Submission:
    submission, total, files = Submission(), 0, 0
    for count, (name, size, opener) in enumerate(entries):
        if count >= MOST_ENTRIES:
            raise Unreadable(f"It has more than the limit of {MOST_ENTRIES:,} files.")
        path = PurePosixPath(name)
        if not alone and any(map(_is_clutter, path.parts)):
            continue
        if path.suffix.lower() in CODE_SUFFIXES:
            total, files = total + size, files + 1
            if total > MOST_BYTES or files > MOST_CODE_FILES:
                limit = f"{MOST_CODE_FILES} files of code and {MOST_BYTES // 10**6} MB"
                raise Unreadable(f"It is larger than the limit of {limit}.")
            try:
                submission.sources += read_document(name, _read(opener, size))
            except Unreadable as problem:
                submission.problems.append(str(problem))
        elif _is_small_table(path, size) and len(submission.data) < _MOST_DATA_FILES:
            submission.data.setdefault(path.name, _read(opener, size))
    if sum(len(line) + 1 for source in submission.sources for line in source.lines) > MOST_CODE:
        raise Unreadable(f"It has more than the limit of {MOST_CODE // 10**6} MB of code.")
    return submission


def _is_small_table(path: PurePosixPath, size: int) -> bool:
    nameable = len(os.fsencode(path.name)) < 200
    return path.suffix.lower() in _DATA_SUFFIXES and size <= _MOST_DATA_BYTES and nameable


def _read(opener: Callable[[], IO[bytes]], size: int) -> bytes:
    with opener() as file:
        return file.read(size)
