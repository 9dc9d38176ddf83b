"""Install R, MASS and rpy2 from conda-forge. Runs as a process, and prints why if it fails."""

import asyncio
import os
import shutil
import signal
import sys
from fnmatch import fnmatch
from pathlib import Path

import rattler
from filelock import FileLock, Timeout
from rattler.exceptions import SolverError
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress

from crossfoot.runtimes.installation import MARKER, is_installed

# r-base depends on compilers, which are two thirds of its size and only build source packages.
_COMPILERS = (
    "gcc_impl_*",
    "gxx_impl_*",
    "gfortran_impl_*",
    "binutils_impl_*",
    "sysroot_*",
    "kernel-headers_*",
    "libgcc-devel_*",
    "libstdcxx-devel_*",
    "libsanitizer",
)
_console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)


class _Reporter:
    """A bar on a terminal, and a line for each quarter in a log."""

    def __init__(self, progress: Progress, total: int) -> None:
        self._progress, self._total, self._done = progress, total, 0
        self._task = progress.add_task("", total=total)

    def on_link_complete(self, index: int) -> None:
        self._done += 1
        self._progress.advance(self._task)
        if not _console.is_terminal and self._done * 4 % self._total < 4:
            _console.print(f"  {self._done} of {self._total} packages")


async def _install(folder: Path, prefix: Path, version: str, packages: list[str]) -> None:
    downloads = folder.parent / "downloads"
    specs = [f"r-base={version}", "r-mass", "rpy2>=3.5.11", "python=3.12"]
    solved = await rattler.solve(
        ["conda-forge"],
        specs + [f"r-{name}" for name in packages],
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    records = [
        record
        for record in solved
        if not any(fnmatch(record.name.normalized, pattern) for pattern in _COMPILERS)
    ]
    megabytes = sum(record.size or 0 for record in records) / 1e6
    _console.print(f"  {len(records)} packages, at most {megabytes:.0f} MB to download")
    if folder.exists():
        shutil.rmtree(folder)
    columns = BarColumn(), MofNCompleteColumn()
    with Progress(*columns, console=_console, disable=not _console.is_terminal) as progress:
        await rattler.install(
            records,
            target_prefix=folder,
            alternative_target_prefix=prefix,
            cache_dir=downloads / "packages",
            execute_link_scripts=False,
            show_progress=False,
            reporter=_Reporter(progress, len(records)),  # type: ignore[arg-type]
        )
    (folder / MARKER).write_bytes(os.fsencode(prefix))


def _install_once(folder: Path, prefix: Path, version: str, packages: list[str]) -> None:
    lock = FileLock(folder.parent / "install.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        _console.print("crossfoot: waiting for another process that is installing R")
        lock.acquire()
    if not is_installed(folder, prefix):
        wanted = ", ".join(["MASS", *packages])
        _console.print(
            f"crossfoot: installing R {version} with {wanted} and rpy2 from conda-forge "
            f"into {folder} (first use only)"
        )
        asyncio.run(_install(folder, prefix, version, packages))
    lock.release()


def main(folder: str, prefix: str, version: str, *packages: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        _install_once(Path(folder), Path(prefix), version, list(packages))
    except SolverError as error:
        print(
            f"conda-forge has no R {version} with {', '.join(['MASS', *packages])} and rpy2 for "
            "this system. Check CROSSFOOT_R, and r and packages under [tool.crossfoot] in "
            f"pyproject.toml.\n{str(error).strip().splitlines()[0]}"
        )
    except Exception as error:  # rattler's errors share no base class
        print(
            f"R {version} is not in {Path(folder).parent} and could not be installed: {error}\n"
            "The first use needs a network connection to conda-forge and 1 GB of disk. If you are "
            "offline, set CROSSFOOT_CACHE to a filled cache, or CROSSFOOT_R=system for your own R."
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
    sys.stdout.flush()
    # rattler's threads can crash the interpreter while it shuts down.
    os._exit(0)
