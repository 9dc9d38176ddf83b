"""How Canvas and Moodle name the files in a download of a class's work."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from crossfoot.grading.submissions.collecting import may_hold_code
from crossfoot.grading.submissions.file_trees import Entry, File, Folder, Skipped, is_clutter

_MOODLE = re.compile(
    r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_(?P<kind>[a-z]+)(?:_(?P<file>.*))?", re.DOTALL
)
_CANVAS = re.compile(
    r"(?P<name>.*?)_(?:LATE_|late_)?(?P<id>[1-9]\d{0,19})_"
    r"(?:(?P<number>[1-9]\d{0,19})_(?P<file>.+)|(?P<page>(?:text|link)\.html))",
    re.DOTALL,
)
# Canvas adds a count, or a random code, to a name that the student has uploaded before.
_UPLOADED_AGAIN = re.compile(r"(?<=.)(?:-[1-9]\d?|(?:-\d\d?)?-[\da-f]{8}(?:-[\da-f]{4,12}){4})$")
_TYPED_IN = "typed into the course site, not a file of code"


@dataclass(frozen=True)
class Student:
    name: str
    id: str


@dataclass(frozen=True)
class Upload:
    student: Student
    # Under the name that the student gave it, but for Canvas's ending. Moodle's folder has none.
    entry: Entry
    # Canvas numbers files in the order that they arrive. Moodle does not.
    number: int | None = None


def as_upload(entry: Entry) -> Upload | None:
    """None if its name fits no student."""
    if moodle := _MOODLE.fullmatch(entry.name):
        student = Student(moodle["name"], moodle["id"])
        if moodle["kind"] == "onlinetext":
            return Upload(student, Skipped("onlinetext.html", _TYPED_IN))
        if isinstance(entry, Folder):
            return Upload(student, replace(entry, name=moodle["file"] or ""))
        return Upload(student, replace(entry, name=_own_name(moodle["file"] or "", entry)))
    if canvas := _CANVAS.fullmatch(entry.name):
        student = Student(canvas["name"], canvas["id"])
        if canvas["page"]:
            return Upload(student, Skipped(canvas["page"], _TYPED_IN), 0)
        own = replace(entry, name=_own_name(canvas["file"], entry))
        return Upload(student, own, int(canvas["number"]))
    return None


def _own_name(name: str, entry: Entry) -> str:
    return name if name.strip(".") else entry.name


def is_download(entries: Sequence[Entry]) -> bool:
    """Moodle's names are unmistakable. A learner's own plot_1_2_cost.png looks like Canvas's."""
    entries = [entry for entry in entries if not is_clutter(entry)]
    uploads = list(filter(None, map(as_upload, entries)))
    if any(upload.number is None for upload in uploads):
        return True
    # Folders do not count: Canvas makes none, and run_2024_11_05 may be anyone's.
    code = [u for u in uploads if isinstance(u.entry, File) and may_hold_code(u.entry)]
    if len({u.student.name for u in code}) > 1 and len({u.student.id for u in code}) > 1:
        return True
    return 2 * len(uploads) >= len(entries) and any((u.number or 0) >= 100 for u in code)


def own_files(uploads: Sequence[Upload]) -> list[Entry]:
    """One student's files under their own names, with earlier versions of a file set aside."""
    entries: list[Entry] = []
    by_name: dict[str, list[Upload]] = {}
    for upload in uploads:
        entry = upload.entry
        if isinstance(entry, Folder) and not entry.name:
            entries += entry.entries()
        elif isinstance(entry, File) and upload.number is not None:
            by_name.setdefault(_first_name(entry.name), []).append(upload)
        else:
            entries.append(entry)
    for name, versions in by_name.items():
        entries += _latest(name, sorted(versions, key=lambda upload: upload.number or 0))
    return sorted(entries, key=lambda entry: entry.name)


def _first_name(name: str) -> str:
    path = PurePosixPath(name)
    return _UPLOADED_AGAIN.sub("", path.stem) + path.suffix


def _latest(name: str, versions: list[Upload]) -> list[Entry]:
    *earlier, last = files = [upload.entry for upload in versions]
    names = {file.name for file in files}
    # With no part.py beside them, part-1.py and part-2.py may well be two parts.
    if len(names) > 1 and name not in names:
        return files
    assert isinstance(last, File)
    reason = f"an earlier version of the file that is read as {name}"
    kept = replace(last, name=name, other_name=last.name)
    return [kept, *(Skipped(file.name, reason) for file in earlier)]
