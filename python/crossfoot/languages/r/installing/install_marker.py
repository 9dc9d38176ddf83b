"""Tell whether a folder holds a complete installation of R, built to run from a given path."""

import os
from pathlib import Path

# The installer writes this file last. It holds the path that is built into the installed files.
MARKER = "crossfoot-complete"
# The installer exits with this status if conda-forge has no version of R at all for this system.
NO_BUILD = 3


def is_installed(folder: Path, prefix: Path) -> bool:
    marker = folder / MARKER
    return marker.is_file() and marker.read_bytes() == os.fsencode(prefix)
