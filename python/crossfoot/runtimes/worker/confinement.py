"""Confine this process for good, with Linux's Landlock and seccomp, and limit what it may use.

These are a few direct system calls, because the R worker's Python has only the standard library.
"""

import ctypes
import errno
import os
import platform
import struct
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from crossfoot.runtimes.worker.seccomp import MACHINES, filter_program

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_WRITE_FILE, _READ_FILE, _READ_DIR, _TRUNCATE = 1 << 1, 1 << 2, 1 << 3, 1 << 14
_REMOVE_AND_MAKE = 1 << 4 | 1 << 5 | 1 << 7 | 1 << 8  # of folders and plain files
_SET_SECCOMP, _NO_NEW_PRIVILEGES, _FILTER = 22, 38, 2
_FILE_BYTES = 32 << 20


def landlock_version() -> int:
    """0 where there is no Landlock."""
    if sys.platform != "linux":
        return 0
    return max(0, int(_libc().syscall(_CREATE_RULESET, None, ctypes.c_size_t(0), 1)))


def has_seccomp() -> bool:
    if sys.platform != "linux" or platform.machine() not in MACHINES:
        return False
    # A kernel that takes filters complains of the address of this one.
    _libc().prctl(_SET_SECCOMP, _FILTER, None, 0, 0)
    return ctypes.get_errno() == errno.EFAULT


def gaps() -> list[str]:
    """What this system lacks, and what a solution can therefore do. Empty if it has everything."""
    found = []
    if not (version := landlock_version()):
        found.append("Without Landlock, a solution can read and change your files.")
    elif version < 3:
        found.append("With the Landlock of Linux before 6.2, a solution can empty some files.")
    if not has_seccomp():
        found.append(
            "Without seccomp, a solution can use the network and start or signal programs."
        )
    if sys.platform != "linux":
        found.append("Off Linux, a solution's memory is not limited.")
    return found


def limit_resources(memory_bytes: int) -> None:
    """`memory_bytes` is on top of what the process has mapped already. Only Linux enforces it."""
    try:
        import resource
    except ImportError:
        return
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (_FILE_BYTES, _FILE_BYTES))
    if sys.platform == "linux":
        pages = int(Path("/proc/self/statm").read_text().split()[0])
        most = pages * resource.getpagesize() + memory_bytes
        resource.setrlimit(resource.RLIMIT_AS, (most, most))


def confine(
    scratch: str, readable: Iterable[str], listable: Iterable[str], landlock: int, seccomp: bool
) -> None:
    """With that version of Landlock, or none for 0, and with seccomp if the system has it."""
    if not (landlock or seccomp):
        return
    if len(os.listdir("/proc/self/task")) > 1:
        raise OSError("another thread is running, and Landlock and seccomp would not bind it")
    libc = _libc()
    _check(libc.prctl(_NO_NEW_PRIVILEGES, 1, 0, 0, 0))
    if landlock:
        read = _READ_FILE | _READ_DIR
        rights = dict.fromkeys(listable, _READ_DIR) | dict.fromkeys(readable, read)
        rights[scratch] = read | _WRITE_FILE | _TRUNCATE | _REMOVE_AND_MAKE
        rights[os.devnull] = _READ_FILE | _WRITE_FILE | _TRUNCATE
        _apply_landlock(libc, landlock, rights)
    # Root keeps its uid but loses the capabilities that would lift the limits.
    _check(libc.capset(struct.pack("Ii", 0x20080522, 0), bytes(24)))
    if seccomp:
        program = filter_program()
        code = ctypes.create_string_buffer(program)
        header = struct.pack("HP", len(program) // 8, ctypes.addressof(code))
        _check(libc.prctl(_SET_SECCOMP, _FILTER, header, 0, 0))


def _apply_landlock(libc: Any, version: int, rights: dict[str, int]) -> None:
    # Versions 2, 3 and 5 each know one more right.
    known = (1 << (13 + sum(version >= since for since in (2, 3, 5)))) - 1
    # TCP from version 4, and signals and abstract sockets from 6. seccomp refuses them too.
    handled = struct.pack("QQQ", known, 3 if version >= 4 else 0, 3 if version >= 6 else 0)
    ruleset = _check(libc.syscall(_CREATE_RULESET, handled, ctypes.c_size_t(len(handled)), 0))
    for path, allowed in rights.items():
        if os.path.exists(path):
            if not os.path.isdir(path):
                allowed &= _READ_FILE | _WRITE_FILE | _TRUNCATE
            handle = os.open(path, os.O_PATH)
            rule = struct.pack("=Qi", allowed & known, handle)
            _check(libc.syscall(_ADD_RULE, ruleset, 1, rule, 0))
            os.close(handle)
    _check(libc.syscall(_RESTRICT_SELF, ruleset, 0))
    os.close(ruleset)


def _libc() -> Any:
    return ctypes.CDLL(None, use_errno=True)


def _check(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
