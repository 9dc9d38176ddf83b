"""What the benchmarks share. Every figure is a ratio to a baseline measured in the same run."""

import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import psutil

from crossfoot.languages.r.installing.installation import Installation, locate
from crossfoot.languages.settings import load_settings

HERE = Path(__file__).parent
CROSSFOOT = [sys.executable, "-m", "crossfoot"]
IMPORTS = [sys.executable, "-c", "import numpy, pandas"]


def seconds(action: Callable[[], object], repeats: int = 1) -> float:
    start = time.perf_counter()
    for _ in range(repeats):
        action()
    return (time.perf_counter() - start) / repeats


def command_seconds(command: Sequence[str | Path], **options: object) -> float:
    return seconds(lambda: subprocess.run(command, capture_output=True, check=True, **options))


def alternately(*timings: Callable[[], float], rounds: int = 7) -> list[float]:
    """The median of each timing. They take turns, so that a busy spell falls on all alike."""
    results = [[timing() for timing in timings] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*results, strict=True)]


def report(name: str, ours: float, baseline: float, at_most: float, unit: str = "s") -> bool:
    met = ours / baseline <= at_most
    print(
        f"{name}: {ours:.4g} {unit} against {baseline:.4g} {unit}, ratio {ours / baseline:.3g}, "
        f"target at most {at_most:g}: {'met' if met else 'MISSED'}"
    )
    return met


@cache
def r_installation() -> Installation:
    return locate(load_settings())


def in_process(task: str) -> Callable[[], float]:
    """Times a task of rpy2_baseline.py, in one warm process that has R inside it."""
    found = r_installation()
    environment = found.environment()
    if found.private:
        version = subprocess.check_output([found.python, "-V"], text=True).split()[1]
        libraries = load_settings().cache / f"benchmark-libraries-{version}"
        if not libraries.exists():
            options = [
                f"--python-version={version}",
                "--only-binary=:all:",
                f"--target={libraries}",
            ]
            install = [sys.executable, "-m", "pip", "install", "-q", *options]
            subprocess.run([*install, "numpy", "hypothesis"], check=True)
        # pip's numpy would otherwise load a C++ library that is too old for this R.
        environment["LD_LIBRARY_PATH"] = os.fspath(found.r_home.parent)
        environment["PYTHONPATH"] = os.fspath(libraries)
    command = [found.python, HERE / "rpy2_baseline.py", task]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process = subprocess.Popen(command, env=environment, text=True, bufsize=1, **pipes)

    def timing() -> float:
        process.stdin.write("\n")
        return float(process.stdout.readline())

    timing()
    return timing


def watched(command: Sequence[str | Path]) -> tuple[float, float, str]:
    """Seconds, the peak resident megabytes of all its processes together, and its output."""
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as output:
        process = psutil.Popen(command, stdout=output)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.03)
        output.seek(0)
        return time.perf_counter() - start, peak / 1e6, output.read()
