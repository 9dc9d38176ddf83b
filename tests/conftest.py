import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from hypothesis import HealthCheck, settings

from crossfoot.languages.r.definition import RDefinition
from crossfoot.languages.sessions import Sessions
from crossfoot.languages.settings import load_settings
from crossfoot.processes.confinement import gaps

# Tests run side by side on small arrays, where BLAS's idle threads only take a core from others.
for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

if gaps():
    os.environ["CROSSFOOT_UNCONFINED"] = "1"

FITS_HERE = {
    "linux": sys.platform == "linux",
    "unix": sys.platform != "win32",
    "windows": sys.platform == "win32",
}

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_configure(config):
    # Only `tox -e warnings` sets this, so a dependency's new warning breaks no other command.
    if os.environ.get("CROSSFOOT_STRICT_WARNINGS"):
        for category in ("DeprecationWarning", "FutureWarning", "RuntimeWarning"):
            config.addinivalue_line("filterwarnings", f"error::{category}:crossfoot")


def pytest_collection_modifyitems(config, items):
    def fits(item):
        return all(FITS_HERE.get(mark.name, True) for mark in item.iter_markers())

    config.hook.pytest_deselected(items=[item for item in items if not fits(item)])
    # Under Wine, each core runs its share of the tests, such as "0/2" for the first of two.
    share, shares = map(int, os.environ.pop("TEST_SHARE", "0/1").split("/"))
    items[:] = list(filter(fits, items))[share::shares]


@pytest.fixture(scope="session", autouse=True)
def _users_encoding():
    """The tests' own files are UTF-8, but a command that they start has the system's encoding."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTHONUTF8", raising=False)
        patch.delenv("PYTHONWARNDEFAULTENCODING", raising=False)
        # A console takes any text.
        patch.setenv("PYTHONIOENCODING", "utf-8")
        yield


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[1]


@pytest.fixture(scope="session")
def sessions():
    with Sessions() as shared:
        yield shared


@pytest.fixture(scope="session")
def session(sessions):
    return sessions.reference


@pytest.fixture(scope="session")
def r(session):
    """Call R source with Python arguments."""
    return lambda code, *args: session.value(RDefinition(code), *args)


@pytest.fixture
def crossfoot(tmp_path):
    """Run the command in a process of its own, in an empty folder."""

    def run(*arguments, **environment):
        return subprocess.run(
            [sys.executable, "-m", "crossfoot", *map(str, arguments)],
            capture_output=True,
            text=True,
            cwd=tmp_path,
            env=os.environ | {name: str(value) for name, value in environment.items()},
            stdin=subprocess.DEVNULL,
        )

    return run


@pytest.fixture
def pytester(request, monkeypatch):
    """pytester moves HOME, and R would be installed again."""
    monkeypatch.setenv("CROSSFOOT_CACHE", str(load_settings().cache))
    return request.getfixturevalue("pytester")


@pytest.fixture
def replay(pytester, monkeypatch):
    """Run pytester's tests from their recordings, with no R to be had."""

    def run(*arguments):
        with monkeypatch.context() as patch:
            patch.setenv("CROSSFOOT_CACHE", str(pytester.path / "cache"))
            patch.setenv("CROSSFOOT_R", "0.0")
            result = pytester.runpytest_subprocess("--r-replay", *arguments)
        assert not (pytester.path / "cache").exists()
        return result

    return run


@pytest.fixture
def eventually():
    """Wait for a condition that another process brings about, and return its last value."""

    def wait(condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not condition() and time.monotonic() < deadline:
            time.sleep(0.02)
        return condition()

    return wait


@pytest.fixture
def running():
    def is_running(pid):
        try:
            # A container may have nothing that reaps the dead.
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return is_running
