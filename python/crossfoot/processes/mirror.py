"""A mirror is a folder that stands for the whole file system, and can be changed in private.

The twin of `/data/a.csv` is `ROOT/copy/data/a.csv`, and that of `D:/a.csv` is `ROOT/copy/D/a.csv`.
A twin is a private copy, or else a link to the user's own file or folder. Just before a twin is
changed, a copy takes the place of the link. A link is a symlink, or else a placeholder.
"""

import contextlib
import os
import re
import shutil

from crossfoot.processes.placeholders import make_placeholder, remove_placeholder, target_of
from crossfoot.processes.system import IS_WINDOWS

# In the mirror, the folder of a share such as \\server\data is named "#server#data".
_SHARE = "#"


class Mirror:
    def __init__(self, root: str, has_symlinks: bool) -> None:
        self.root, self.has_symlinks = root, has_symlinks
        self.top = os.path.join(root, "copy")
        self.temporary = os.path.join(root, "temporary")

    def twin(self, real: str) -> str:
        drive, rest = os.path.splitdrive(real)
        folder = drive.removeprefix("\\").replace("\\", _SHARE).rstrip(":")
        return (os.path.join(self.top, folder).rstrip(os.sep) + rest).rstrip(os.sep)

    def real(self, path: str) -> str:
        """Return the real path that `path` in the mirror stands for: /a.csv for ROOT/copy/a.csv.

        A path outside the mirror is returned as it is.
        """
        if not is_within(path, self.top):
            return path
        rest = path[len(self.top) + 1 :]
        if not IS_WINDOWS:
            return os.sep + rest
        drive, _, rest = rest.replace("/", "\\").partition("\\")
        return f"{_drive_of(drive)}\\{rest}"

    def without_root(self, text: str) -> str:
        """Return `text` with each path in the mirror changed to the user's own."""
        if not IS_WINDOWS:
            return text.replace(self.top, "")
        # R writes a path with "/", and Python's repr() doubles each backslash.
        top = r"[\\/]+".join(map(re.escape, self.top.split(os.sep)))
        return re.sub(rf"{top}[\\/]+([^\\/\s'\"]+)", lambda found: _drive_of(found[1]), text)

    def link_target(self, real: str) -> str:
        """Return the target for the link that stands for the user's path `real` in the mirror.

        That is `real` itself. If `real` is a symlink too, it is the mirror's path for that link's
        target, so that following the link stays in the mirror.
        """
        is_symlink = self.has_symlinks and os.path.islink(real)
        return self.twin(os.path.realpath(real)) if is_symlink else real

    def make_link(self, path: str, target: str) -> None:
        if self.has_symlinks:
            os.symlink(target, path)
        else:
            make_placeholder(path, target)

    def read_link(self, path: str) -> str | None:
        """Return the target of `path` in the mirror, or None if `path` is no link."""
        if os.path.islink(path):
            return os.readlink(path)
        return None if self.has_symlinks else target_of(path)

    def resolve(self, path: str) -> str:
        """Return where `path` leads, as `os.path.realpath` does, but through placeholders too."""
        found = there = os.path.realpath(path)
        if self.has_symlinks or not is_within(found, self.top):
            return found
        while not os.path.exists(there):
            there = os.path.dirname(there)
        if there == self.top and IS_WINDOWS:
            return self.real(found)
        target = target_of(there)
        return self.resolve(target + found[len(there) :]) if target else found

    def make_private(self, path: str, keep_content: bool = True) -> None:
        """Make `path` in the mirror safe to write, by replacing its links to the user's files.

        A linked folder on the way becomes a real folder of links. A linked file becomes a copy, or
        an empty file if `keep_content` is False.
        """
        parent, name = os.path.split(path.rstrip(os.sep))
        if not name:
            return
        self.make_private(parent)
        link = os.path.join(os.path.realpath(parent), name)
        if not is_within(link, self.top):
            return
        if os.path.dirname(link) == self.top and IS_WINDOWS and not os.path.exists(link):
            # A drive joins the mirror when it is first changed.
            self.make_link(link, self.real(link))
        if not ((target := self.read_link(link)) and os.path.exists(link)):
            return
        target = os.path.join(os.path.dirname(link), target)
        remove_link = os.unlink if os.path.islink(link) else remove_placeholder
        if is_within(os.path.normpath(target), self.root):
            self.make_private(target, keep_content)
        elif os.path.isdir(target):
            remove_link(link)
            os.makedirs(link, exist_ok=True)
            for inner in _names_in(target):
                # Compiled code may have written a file into the placeholder of a folder.
                with contextlib.suppress(FileExistsError):
                    inner_target = self.link_target(os.path.join(target, inner))
                    self.make_link(os.path.join(link, inner), inner_target)
        elif os.path.isfile(target):
            remove_link(link)
            if keep_content:
                shutil.copy2(target, link)
            else:
                open(link, "xb").close()

    def fill_tree(self, folder: str) -> None:
        """Put a placeholder for each file under `folder`, so that compiled code can list them."""
        self.make_private(folder)
        for entry in list(os.scandir(folder)):
            if entry.is_dir():
                self.fill_tree(entry.path)


def is_within(path: str, folder: str) -> bool:
    path, folder = os.path.normcase(path), os.path.normcase(folder)
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def _drive_of(folder: str) -> str:
    """Return the drive or the share that a folder at the top of the mirror stands for."""
    return "\\" + folder.replace(_SHARE, "\\", 2) if folder.startswith(_SHARE) else f"{folder}:"


def _names_in(folder: str) -> list[str]:
    with contextlib.suppress(PermissionError):
        return os.listdir(folder)
    return []
