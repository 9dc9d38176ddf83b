"""Import rpy2 and start R, with none of the user's start-up files and in one locale.

A worker must import this before any other module that uses rpy2.
"""

import os
import warnings
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace

from rpy2 import situation

from crossfoot.processes.system import IS_WINDOWS, UTF8_LOCALE

# On Windows crossfoot installs only the part of rpy2 that it uses.
RPY2_VERSION = version("rpy2-rinterface" if IS_WINDOWS else "rpy2")
# This is below the usual 8 MB, so that runaway recursion is an R error and not a segfault.
_C_STACK_LIMIT = 7_000_000

# rpy2 3.6 runs Rscript twice as it starts, and never uses the first answer. The second run needs
# only utils, so bridge.R attaches the other packages.
if not RPY2_VERSION.startswith("3.5."):
    situation.r_ld_library_path_from_subprocess = lambda r_home: ""
os.environ["R_DEFAULT_PACKAGES"] = "utils"

if IS_WINDOWS:
    # rpy2 would ask `R CMD config` for this folder, which needs Rtools. R's packages find R's
    # libraries only through PATH.
    _LIBRARIES = str(Path(os.environ["R_HOME"], "bin", "x64"))
    situation.get_r_flags = lambda r_home, flags: [SimpleNamespace(L=[_LIBRARIES])]
    os.environ["PATH"] = os.pathsep.join([_LIBRARIES, *os.get_exec_path()])

from rpy2 import rinterface
from rpy2.rinterface_lib import callbacks, embedded
from rpy2.rinterface_lib.openrlib import rlib

__all__ = ["RPY2_VERSION", "callbacks", "embedded", "rinterface", "rlib", "start_r"]


def start_r() -> None:
    # The second run of Rscript only finds R's own folders, which the host may have given.
    if "R_SHARE_DIR" in os.environ:
        rinterface._getrenvvars = lambda: ()
    # Messages and month names are English in any shell. Each session sets how text sorts.
    for name in [name for name in os.environ if name.startswith("LC_")]:
        del os.environ[name]
    os.environ.update(LANG=UTF8_LOCALE, LANGUAGE="en")
    if IS_WINDOWS:
        # There R reads no LANG.
        os.environ["LC_ALL"] = UTF8_LOCALE
        warnings.filterwarnings("ignore", "R is not initialized by the main thread")
    embedded.set_initoptions(("crossfoot", "--quiet", "--vanilla"))
    rinterface.initr(interactive=False, _c_stack_limit=_C_STACK_LIMIT)
    del os.environ["R_DEFAULT_PACKAGES"]
