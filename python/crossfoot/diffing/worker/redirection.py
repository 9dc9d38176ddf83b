"""Keep a script's files in its workspace, whichever paths it names them by.

Under the workspace's root, `copy` mirrors the file system: the script's folders are copied, and
the rest is links. What the script writes beyond the copied part goes to `elsewhere`.
"""

import os
import shutil
from collections.abc import Callable
from typing import Any

from crossfoot.runtimes.file_access import stamp
from crossfoot.runtimes.worker.confinement import confine, landlock_version
from crossfoot.runtimes.worker.serving import Handler
from crossfoot.runtimes.worker.wire import Channel

COPY, ELSEWHERE, TEMPORARY = "copy", "elsewhere", "temporary"
TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".tab")
_WATCHED = (*TEXT_SUFFIXES, ".xlsx", ".rds")


class Redirection:
    def __init__(self) -> None:
        self._root = ""
        self._substitutes: dict[str, str] = {}
        self._moved: set[str] = set()
        # By the user's own path: tables as they were when first named, and lines that wrote files.
        self._seen: dict[str, object] = {}
        self._lines: dict[str, int] = {}
        self._busy = False

    def around(self, handler: Handler) -> Handler:
        """A session's first request says where it works. The others go to `handler`."""

        def handle(channel: Channel) -> None:
            if self._root:
                return handler(channel)
            terms = channel.receive()
            root, self._substitutes = terms["root"], terms["substitutes"]
            os.chdir(terms["folder"])
            os.environ |= {"TMPDIR": os.path.join(root, TEMPORARY), "PWD": terms["folder"]}
            if terms["confined"]:
                confine(root, ["/"], [], landlock_version(), seccomp=False)
            self._root = root
            return channel.send({"value": None})

        return handle

    def notes(self) -> dict[str, Any]:
        """`escaped` are tables that compiled code or another program wrote in their real place."""
        self._busy = True
        escaped = [path for path, before in self._seen.items() if stamp(path) != before]
        return {"seen": list(self._seen), "escaped": escaped, "lines": self._lines}

    def path(self, given: str, mode: str, line: Callable[[], int]) -> str:
        """The path to use instead. `mode` is "read", "write", or "change" to keep the content."""
        # Finding the path calls some of the functions that are redirected.
        if self._busy or not self._root or not given or "://" in given:
            return given
        self._busy = True
        try:
            return self._redirected(given, mode, line)
        except ValueError:
            return given
        finally:
            self._busy = False

    def _redirected(self, given: str, mode: str, line: Callable[[], int]) -> str:
        copy, target = os.path.join(self._root, COPY), os.path.realpath(given)
        in_copy = _is_within(target, copy)
        is_device = os.path.abspath(given).startswith(("/dev/", "/proc/"))
        if is_device or (not in_copy and _is_within(target, self._root)):
            return given
        real = target.removeprefix(copy) or "/"
        if real.lower().endswith(_WATCHED) and mode != "write":
            self._seen.setdefault(real, stamp(real))
        if mode != "read":
            self._lines[real] = line()
        if mode == "write":
            self._substitutes.pop(real, None)
        if real in self._substitutes:
            return self._substitutes[real]
        if in_copy:
            return given
        if _is_within(os.path.realpath(copy + real), copy):
            return copy + real
        moved = os.path.join(self._root, ELSEWHERE) + real
        if mode == "read":
            return moved if real in self._moved and not os.path.isdir(real) else given
        if real not in self._moved:
            self._move(real, moved, keep_content=mode == "change")
        return moved

    def _move(self, real: str, moved: str, keep_content: bool) -> None:
        self._moved.add(real)
        # Writing into a folder that does not exist must still fail.
        if os.path.isdir(os.path.dirname(real)):
            os.makedirs(os.path.dirname(moved), exist_ok=True)
        if os.path.isdir(real):
            os.makedirs(moved, exist_ok=True)
        elif keep_content and os.path.isfile(real):
            shutil.copy2(real, moved)


def _is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder + os.sep)
