"""Make all floating-point code in this thread, compiled code too, round in one direction."""

import ctypes
import platform
import sys
from collections.abc import Callable
from functools import cache

NEAREST = "nearest"
# These are the values of FE_UPWARD and its siblings in each machine's fenv.h.
_X86 = {NEAREST: 0, "down": 0x400, "up": 0x800, "toward zero": 0xC00}
_ARM = {NEAREST: 0, "up": 0x400000, "down": 0x800000, "toward zero": 0xC00000}
_WINDOWS = {NEAREST: 0, "down": 0x100, "up": 0x200, "toward zero": 0x300}
_BY_MACHINE = {"x86_64": _X86, "aarch64": _ARM, "arm64": _ARM}


def set_rounding(direction: str) -> bool:
    """Set this thread's floating-point rounding to "nearest", "up", "down" or "toward zero".

    Return whether that worked. Nothing changes on a processor other than x86-64 and ARM64.
    """
    modes = _WINDOWS if sys.platform == "win32" else _BY_MACHINE.get(platform.machine())
    fesetround = _fesetround()
    return modes is not None and fesetround is not None and fesetround(modes[direction]) == 0


@cache
def _fesetround() -> Callable[[int], int] | None:
    # Python has loaded the C maths library already.
    library = ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)
    return getattr(library, "fesetround", None)
