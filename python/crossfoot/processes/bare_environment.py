"""List the environment variables and the system files that a worker for a learner's code gets."""

import os
from collections.abc import Mapping

from crossfoot.processes.system import IS_WINDOWS, UTF8_LOCALE

SYSTEM_FILES = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", "/dev/urandom"]
SYSTEM_FILES += ["/etc/localtime", "/usr/share/zoneinfo"]
_BARE = {
    "LANG": UTF8_LOCALE,
    # A solution then reads and writes the same text on every system.
    "PYTHONUTF8": "1",
    "PATH": os.defpath,
    # Solutions run side by side, and BLAS reserves memory for every thread.
    "MKL_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
}
_NEEDED_TO_START: tuple[str, ...] = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE")
if IS_WINDOWS:
    _NEEDED_TO_START += ("COMSPEC", "PATH", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "WINDIR")
    # Python and R find the user's own packages by these.
    _NEEDED_TO_START += ("APPDATA", "LOCALAPPDATA", "USERPROFILE")


def bare_environment(usual: Mapping[str, str], *kept: str) -> dict[str, str]:
    """Return a minimal set of environment variables for a worker that runs a learner's code.

    It has a few fixed values. From the full environment `usual`, it takes only the variables that a
    program needs to start, such as LD_LIBRARY_PATH, and those named in `kept`.
    """
    return _BARE | {name: usual[name] for name in (*_NEEDED_TO_START, *kept) if name in usual}
