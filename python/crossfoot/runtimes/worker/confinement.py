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

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_WRITE_FILE, _READ_FILE, _READ_DIR, _TRUNCATE = 1 << 1, 1 << 2, 1 << 3, 1 << 14
_REMOVE_AND_MAKE = 1 << 4 | 1 << 5 | 1 << 7 | 1 << 8  # of folders and plain files
_SET_SECCOMP, _NO_NEW_PRIVILEGES, _SET_DUMPABLE = 22, 38, 4
_FILE_BYTES = 32 << 20

# For each machine: its audit code, and its place in the pairs of system call numbers below.
_MACHINES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1)}
_CLONE, _PRLIMIT, _CLONE3 = (56, 220), (302, 261), 435
# kill, tgkill and the two sigqueueinfo: allowed for the process itself.
_SIGNALS = ((62, 129), (234, 131), (129, 138), (297, 240))
# What Landlock does not cover. None is a call that the machine lacks.
_REFUSED = {
    "socket": (41, 198),
    "fork": (57, None),
    "vfork": (58, None),
    "execve": (59, 221),
    "execveat": (322, 281),
    "setsid": (112, 157),
    "setpgid": (109, 154),
    "unshare": (272, 97),
    "tkill": (200, 130),
    "pidfd_send_signal": (424, 424),
    "io_uring_setup": (425, 425),
    "setpriority": (141, 140),
    "sched_setscheduler": (144, 119),
    "sched_setaffinity": (203, 122),
    "shmget": (29, 194),
    "shmat": (30, 196),
    "semget": (64, 190),
    "msgget": (68, 186),
    "memfd_create": (319, 279),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "truncate": (76, 45),
    "fallocate": (285, 47),
    "chmod": (90, None),
    "fchmod": (91, 52),
    "fchmodat": (268, 53),
    "fchmodat2": (452, 452),
    "chown": (92, None),
    "fchown": (93, 55),
    "lchown": (94, None),
    "fchownat": (260, 54),
    "utime": (132, None),
    "utimes": (235, None),
    "futimesat": (261, None),
    "utimensat": (280, 88),
    "setxattr": (188, 5),
    "lsetxattr": (189, 6),
    "fsetxattr": (190, 7),
    "setxattrat": (463, 463),
    "removexattr": (197, 14),
    "lremovexattr": (198, 15),
    "fremovexattr": (199, 16),
    "removexattrat": (466, 466),
}


def landlock_version() -> int:
    """0 where a process cannot be confined. Before version 3, any file could be emptied."""
    if sys.platform != "linux" or platform.machine() not in _MACHINES:
        return 0
    version: int = _libc().syscall(_CREATE_RULESET, None, ctypes.c_size_t(0), 1)
    return version if version >= 3 else 0


def limit_resources(memory_bytes: int) -> None:
    """`memory_bytes` is on top of what the process has mapped already. Only Linux enforces it."""
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (_FILE_BYTES, _FILE_BYTES))
    if sys.platform == "linux":
        pages = int(Path("/proc/self/statm").read_text().split()[0])
        most = pages * resource.getpagesize() + memory_bytes
        resource.setrlimit(resource.RLIMIT_AS, (most, most))


def confine(scratch: str, readable: Iterable[str], listable: Iterable[str]) -> None:
    libc = _libc()
    _check(libc.prctl(_NO_NEW_PRIVILEGES, 1, 0, 0, 0))
    _check(libc.prctl(_SET_DUMPABLE, 0, 0, 0, 0))
    read = _READ_FILE | _READ_DIR
    rights = dict.fromkeys(listable, _READ_DIR) | dict.fromkeys(readable, read)
    rights[scratch] = read | _WRITE_FILE | _TRUNCATE | _REMOVE_AND_MAKE
    rights[os.devnull] = _READ_FILE | _WRITE_FILE | _TRUNCATE
    _landlock(libc, rights)
    # Root keeps its uid but loses the capabilities that would lift the limits.
    _check(libc.capset(struct.pack("Ii", 0x20080522, 0), bytes(24)))
    program = _filter(*_MACHINES[platform.machine()])
    code = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(code))
    _check(libc.prctl(_SET_SECCOMP, 2, header, 0, 0))


def _landlock(libc: Any, rights: dict[str, int]) -> None:
    version = landlock_version()
    files = (1 << (16 if version >= 5 else 15)) - 1
    # TCP from version 4, and signals and abstract sockets from 6. seccomp refuses them too.
    handled = struct.pack("QQQ", files, 3 * (version >= 4), 3 * (version >= 6))
    ruleset = _check(libc.syscall(_CREATE_RULESET, handled, ctypes.c_size_t(len(handled)), 0))
    for path, allowed in rights.items():
        if os.path.exists(path):
            if not os.path.isdir(path):
                allowed &= _READ_FILE | _WRITE_FILE | _TRUNCATE
            handle = os.open(path, os.O_PATH)
            _check(libc.syscall(_ADD_RULE, ruleset, 1, struct.pack("=Qi", allowed, handle), 0))
            os.close(handle)
    _check(libc.syscall(_RESTRICT_SELF, ruleset, 0))
    os.close(ruleset)


def _filter(audit_code: int, machine: int) -> bytes:
    """A classic BPF program over struct seccomp_data."""

    def step(code: int, value: int, if_true: int = 0, if_false: int = 0) -> bytes:
        return struct.pack("HBBI", code, if_true, if_false, value)

    load, equals, at_least, has_bits, give = 0x20, 0x15, 0x35, 0x45, 0x06
    allow, refuse = step(give, 0x7FFF0000), step(give, 0x50000 | errno.EPERM)

    def only_if(number: int, test: int, value: int) -> bytes:
        """Allow the call only if its first argument passes the test."""
        return (
            step(equals, number, 0, 4) + step(load, 16) + step(test, value, 0, 1) + allow + refuse
        )

    program = step(load, 4) + step(equals, audit_code, 1) + refuse
    program += step(load, 0) + step(at_least, 0x40000000, 0, 1) + refuse  # the x32 calls
    for numbers in _REFUSED.values():
        if (number := numbers[machine]) is not None:
            program += step(equals, number, 0, 1) + refuse
    # Threads may start, and processes may not. clone3 hides its flags, so libc must fall back.
    program += step(equals, _CLONE3, 0, 1) + step(give, 0x50000 | errno.ENOSYS)
    program += only_if(_CLONE[machine], has_bits, 0x10000) + only_if(_PRLIMIT[machine], equals, 0)
    program += b"".join(only_if(numbers[machine], equals, os.getpid()) for numbers in _SIGNALS)
    return program + allow


def _libc() -> Any:
    return ctypes.CDLL(None, use_errno=True)


def _check(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
