"""Read the marks that an installation leaves in the cache: R is complete, or cannot be had."""

import os
import platform
import sys
from pathlib import Path

from crossfoot.languages.settings import SYSTEM, Settings
from crossfoot.processes.system import IS_WINDOWS

# The installer writes this file last. It holds the path that is built into the installed files.
MARKER = "crossfoot-complete"
# The installer exits with this status if conda-forge has no version of R at all for this system.
NO_BUILD = 3


def is_installed(folder: Path, prefix: Path) -> bool:
    marker = folder / MARKER
    return marker.is_file() and marker.read_bytes() == os.fsencode(prefix)


def no_build_marker(cache: Path) -> Path:
    """Return the file that notes that conda-forge has no R for this system, so it is asked once."""
    return cache / f"no-r-for-{sys.platform}-{platform.machine()}"


def uses_own_r(settings: Settings) -> bool:
    """Tell whether the user's own R is used: by choice, or since no private R can be had."""
    return settings.r == SYSTEM or IS_WINDOWS or os.path.exists(no_build_marker(settings.cache))
