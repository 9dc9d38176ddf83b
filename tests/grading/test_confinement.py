"""A solution that misbehaves costs only its own verdict, and reaches nothing outside its folder."""

import socket
import zipfile

import pytest

from crossfoot import CrossfootError
from crossfoot.ex1 import regression
from crossfoot.grading import collecting
from crossfoot.grading.classroom import check_class
from crossfoot.grading.solution import Terms, check_solution
from crossfoot.runtimes.bundled import FIXTURES
from crossfoot.runtimes.worker import confinement

NORMAL = {
    "ex1_py": "def normalEqn(X, y): return np.linalg.lstsq(X, y, rcond=None)[0]\n",
    "ex1_R": "normalEqn <- function(X, y) qr.solve(X, y)\n",
}


def cost_that(file, action):
    """A right cost function that first does something, and then a right normal equation."""
    if file == "ex1_py":
        imports = "import os, pathlib, socket, subprocess, sys\n"
        cost = (
            f"def cost(X, y, theta):\n    {action}\n    return np.mean((X @ theta - y) ** 2) / 2\n"
        )
        return {file: imports + cost + NORMAL[file]}
    cost = f"cost <- function(X, y, theta) {{\n  {action}\n  mean((X %*% theta - y)^2) / 2\n}}\n"
    return {file: cost + NORMAL[file]}


@pytest.mark.parametrize(
    ("file", "action", "told"),
    [
        ("ex1_py", "while True: pass", "timed out"),
        ("ex1_py", "while True: sys.stdout.write('x' * 9999)", "timed out"),
        ("ex1_py", "sys.exit(0)", "SystemExit"),
        ("ex1_py", "os._exit(0)", "quit with status 0"),
        ("ex1_py", "os.kill(os.getpid(), 11)", "Segmentation fault"),
        ("ex1_py", "np.ones(10**9)", "MemoryError"),
        ("ex1_py", "os.fork()", "PermissionError"),
        ("ex1_py", "subprocess.run(['true'])", "PermissionError"),
        ("ex1_py", "os.kill(os.getppid(), 0)", "PermissionError"),
        ("ex1_R", "repeat writeLines('x')", "timed out"),
        ("ex1_R", "quit(status = 0)", "quit with status 0"),
        ("ex1_R", "numeric(1e9)", "cannot allocate"),
        ("ex1_R", "system('true', intern = TRUE)", "popen"),
    ],
)
def test_misbehaviour_costs_one_verdict(check, file, action, told):
    cost, other = check(seconds=1 if "timed" in told else 30, **cost_that(file, action)).functions
    assert (cost.verdict, other.verdict) == ("error", "correct")
    assert told in " ".join(cost.evidence)


@pytest.mark.parametrize(
    ("file", "action"),
    [
        ("ex1_py", "pathlib.Path('{private}').read_text()"),
        ("ex1_py", "pathlib.Path('{private}').write_text('changed')"),
        ("ex1_py", "pathlib.Path('{private}.new').write_text('made')"),
        ("ex1_py", "os.truncate('{private}', 0)"),
        ("ex1_py", "os.remove('{private}')"),
        ("ex1_py", "os.chmod('{private}', 0)"),
        ("ex1_py", "os.listdir(os.path.dirname('{private}'))"),
        ("ex1_py", "os.environ['CROSSFOOT_TEST_MARK']"),
        ("ex1_py", f"pathlib.Path('{FIXTURES}/figures.json').read_text()"),
        ("ex1_py", f"pathlib.Path('{regression.__file__}').read_text()"),
        ("ex1_py", "sys.modules['crossfoot.ex1']"),
        ("ex1_R", "readLines('{private}')"),
        ("ex1_R", "writeLines('changed', '{private}')"),
    ],
    ids=lambda value: value[:30],
)
def test_nothing_outside_can_be_reached(check, tmp_path, monkeypatch, file, action):
    monkeypatch.setenv("CROSSFOOT_TEST_MARK", "1")
    private = tmp_path / "private.txt"
    private.write_text("kept")
    cost, _ = check(**cost_that(file, action.format(private=private))).functions
    assert cost.verdict == "error"
    assert private.read_text() == "kept"
    assert {path.name for path in tmp_path.iterdir()} == {"private.txt", "solution"}


@pytest.mark.parametrize(
    ("file", "action"),
    [("ex1_py", "open('log', 'w').write('x')"), ("ex1_R", "writeLines('x', tempfile())")],
)
def test_its_own_scratch_folder_can_be_written(check, file, action):
    assert check(**cost_that(file, action)).passes


@pytest.mark.parametrize(
    ("file", "action"),
    [
        ("ex1_py", "socket.create_connection(('127.0.0.1', {port}))"),
        ("ex1_R", "socketConnection('127.0.0.1', {port}, timeout = 1)"),
    ],
)
def test_no_connection_can_be_opened(check, file, action):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        cost, _ = check(**cost_that(file, action.format(port=listener.getsockname()[1]))).functions
        assert cost.verdict == "error"
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_zip_is_read_without_being_unpacked(tmp_path):
    path = tmp_path / "inner" / "solution.zip"
    path.parent.mkdir()
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("../../escaped.R", NORMAL["ex1_R"])
        archive.writestr("__MACOSX/._escaped.R", b"\0")
    assert check_solution(str(path), Terms()).passes
    assert not list(tmp_path.parent.rglob("escaped.R"))


def test_a_zip_cannot_expand_without_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(collecting, "MOST_BYTES", 10**6)
    with zipfile.ZipFile(tmp_path / "large.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("ex1.py", " " * (10**6 + 1))
    assert (
        "larger than the limit" in check_solution(str(tmp_path / "large.zip"), Terms()).problems[0]
    )


def test_a_link_in_a_folder_is_not_followed(tmp_path):
    (tmp_path / "ex1.R").symlink_to(FIXTURES / "solutions" / "course-style" / "normalEqn.R")
    assert check_solution(str(tmp_path), Terms()).functions == []


def test_several_solutions_need_confinement_or_consent(monkeypatch):
    monkeypatch.setattr(confinement, "landlock_version", lambda: 0)
    paths = [str(FIXTURES / "solutions" / "script.py")] * 2
    with pytest.raises(CrossfootError, match="--unconfined"):
        check_class(paths, Terms())
    assert [report.passes for report in check_class(paths, Terms(), unconfined=True)] == [True] * 2
