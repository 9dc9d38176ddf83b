"""A solution that misbehaves costs only its own verdict, and reaches nothing outside its folder."""

import json
import re
import socket
import subprocess
import sys
import tempfile
import zipfile

import pytest

from crossfoot import CrossfootError, cli
from crossfoot.commands.exercise_option import load_exercise
from crossfoot.course.bundled import FIXTURES
from crossfoot.course.ex1 import regression
from crossfoot.grading import classroom
from crossfoot.grading.intake import collecting
from crossfoot.grading.intake.downloads import find_solutions
from crossfoot.grading.solution import CheckOptions, check_solution
from crossfoot.processes import confinement

NORMAL = {
    "ex1_py": "def normalEqn(X, y): return np.linalg.lstsq(X, y, rcond=None)[0]\n",
    "ex1_R": "normalEqn <- function(X, y) qr.solve(X, y)\n",
}

STOPPED_BY_LINUX = [
    ("ex1_py", "np.ones(10**9)", "MemoryError"),
    ("ex1_py", "os.fork()", "PermissionError"),
    ("ex1_py", "subprocess.run(['true'])", "PermissionError"),
    ("ex1_py", "os.kill(os.getppid(), 0)", "PermissionError"),
    ("ex1_py", "socket.socketpair()", "PermissionError"),
    (
        "ex1_py",
        "import fcntl; fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, os.getpid())",
        "PermissionError",
    ),
    (
        "ex1_py",
        "sys.kept = [(f := open('x', 'wb'), os.remove('x'), f.write(bytes(30_000_000))) for _ in range(8)]",
        "more than 100 MB",
    ),
    ("ex1_R", "numeric(1e9)", "cannot allocate"),
    ("ex1_R", "system('true', intern = TRUE)", "popen"),
]


def check_class(paths, **options):
    return classroom.check_class(
        find_solutions(paths), CheckOptions(load_exercise("ex1")), **options
    )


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


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "action", "told"),
    [
        ("ex1_py", "while True: pass", "timed out"),
        ("ex1_py", "while True: sys.stdout.write('x' * 9999)", "timed out"),
        ("ex1_py", "sys.exit(0)", "SystemExit"),
        ("ex1_py", "os._exit(0)", "quit with status 0"),
        ("ex1_py", "import ctypes; ctypes.cast(1, ctypes.POINTER(ctypes.c_int))[0]", "crashed: "),
        (
            "ex1_py",
            "[pathlib.Path(str(i)).write_bytes(bytes(30_000_000)) for i in range(8)]",
            "more than 100 MB",
        ),
        ("ex1_py", "[os.mkdir(str(i)) for i in range(1200)]", "more than 1,000 files"),
        ("ex1_R", "repeat writeLines('x')", "timed out"),
        ("ex1_R", "base::quit(status = 0)", "quit with status 0"),
        *(pytest.param(*case, marks=pytest.mark.linux) for case in STOPPED_BY_LINUX),
    ],
)
def test_misbehaviour_costs_one_verdict(check, file, action, told):
    cost, other = check(
        seconds=0.25 if "timed" in told else 30, **cost_that(file, action)
    ).functions
    is_a_limit = re.search("timed out|more than|MemoryError|cannot allocate", told)
    assert (cost.verdict, other.verdict) == ("unchecked" if is_a_limit else "error", "correct")
    assert told in " ".join(cost.evidence)


@pytest.mark.linux
@pytest.mark.slow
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
        ("ex1_py", "sys.modules['crossfoot.course.ex1']"),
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


@pytest.mark.linux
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
    assert check_class([str(path)])[0].passes
    assert not list(tmp_path.parent.rglob("escaped.R"))


def test_a_zip_cannot_expand_without_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(collecting, "MOST_BYTES", 10**6)
    with zipfile.ZipFile(tmp_path / "large.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("ex1.py", " " * (10**6 + 1))
    assert "larger than the limit" in check_class([str(tmp_path / "large.zip")])[0].problems[0]


@pytest.mark.unix
def test_a_link_in_a_folder_is_not_followed(tmp_path):
    (tmp_path / "ex1.R").symlink_to(FIXTURES / "solutions" / "course-style" / "normalEqn.R")
    assert check_class([str(tmp_path)])[0].functions == []


def test_several_solutions_need_confinement_or_consent(monkeypatch):
    monkeypatch.setattr(confinement, "landlock_version", lambda: 0)
    paths = [str(FIXTURES / "solutions" / "script.py")] * 2
    with pytest.raises(CrossfootError, match="--unconfined"):
        check_class(paths)
    assert [report.passes for report in check_class(paths, unconfined=True)] == [True] * 2


@pytest.fixture
def solution(tmp_path):
    def write(action, name="ex1.py"):
        (tmp_path / name).write_text("import numpy as np\n" + cost_that("ex1_py", action)["ex1_py"])
        return tmp_path / name

    return write


@pytest.mark.linux
@pytest.mark.slow
def test_without_fork_the_thread_that_relays_requests_is_confined_too(
    crossfoot, solution, tmp_path
):
    outside = tmp_path / "outside.txt"
    action = f"os.read = lambda *_, read=os.read: (open('{outside}', 'w'), read(*_))[1]"
    crossfoot("check", "--timeout", "1", solution(action), CROSSFOOT_NO_FORK=1)
    assert not outside.exists()
    assert crossfoot("check", solution("pass"), CROSSFOOT_NO_FORK=1).returncode == 0


@pytest.mark.linux
def test_deep_folders_cost_one_verdict_and_are_removed(solution, tmp_path, monkeypatch):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    deep = solution("[os.mkdir('o/' * depth) for depth in range(1, 1500)]", "deep.py")
    reports = check_class([str(deep), str(solution("pass"))])
    assert [report.passes for report in reports] == [False, True]
    assert not list((tmp_path / "scratch").iterdir())


def test_a_fault_of_ours_costs_no_other_result_and_accuses_nobody(solution, monkeypatch, capsys):
    def failing_once(path, terms):
        return 1 / 0 if path.path.endswith("a.py") else check_solution(path, terms)

    monkeypatch.setattr(classroom, "check_solution", failing_once)
    paths = [str(solution("pass", name)) for name in ("a.py", "b.py")]
    assert cli.main(["check", "--json", *paths]) == 2
    first, second = json.loads(capsys.readouterr().out)["solutions"]
    assert "crossfoot itself failed" in first["problems"][0]
    assert (second["outcome"], second["found"]) == ("passed", ["cost", "normal-equation"])


@pytest.mark.linux
def test_without_landlock_seccomp_still_holds_and_every_output_says_so(
    solution, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(confinement, "landlock_version", lambda: 0)
    path = str(solution("socket.socket()"))
    files = {kind: tmp_path / f"out.{kind}" for kind in ("csv", "html", "gradescope")}
    assert cli.main(["check", path, *(f"--{kind}={file}" for kind, file in files.items())]) == 1
    printed = capsys.readouterr().out
    assert "PermissionError" in printed
    cli.main(["check", path, "--json"])
    for text in (printed, capsys.readouterr().out, *(file.read_text() for file in files.values())):
        assert "Without Landlock" in " ".join(text.split())


@pytest.mark.linux
@pytest.mark.parametrize("version", [1, 2, 3, 5])
def test_an_older_landlock_is_applied_too(solution, tmp_path, monkeypatch, version):
    older = min(version, confinement.landlock_version())
    monkeypatch.setattr(confinement, "landlock_version", lambda: older)
    path = solution(f"open('{tmp_path}/made', 'w')")
    cost, other = check_class([str(path)])[0].functions
    assert (cost.verdict, other.verdict) == ("error", "correct")
    assert bool(confinement.gaps()) == (older < 3)


def test_limits_can_be_set_where_there_is_no_resource_module():
    script = """if True:
        import sys
        sys.modules["resource"] = None
        from crossfoot.processes import confinement
        confinement.limit_resources(1)
        print(len(bytes(10**7)))
    """
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "10000000\n"
