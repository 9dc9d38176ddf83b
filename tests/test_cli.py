import json
import os
import subprocess
import sys
from importlib.metadata import version

import pytest

from crossfoot import cli
from crossfoot.course.ex1 import regression
from crossfoot.course.ex1.exercise import exercise


def test_ex1_leads_with_the_verdict_and_fits_a_screen(crossfoot):
    lines = crossfoot("ex1").stdout.splitlines()
    assert "agree with the exact referee" in lines[0]
    assert [line.split()[-2:] for line in lines[4:6]] == [["32.07"] * 2, ["293081.5"] * 2]
    assert (sum(line.startswith("caught") for line in lines), len(lines) <= 24) == (8, True)


def test_ex1_gives_the_steps_on_request(crossfoot):
    result = crossfoot("ex1", "--details")
    assert result.returncode == 0
    order = ["caught length-counts-cells", "32.07273388", "293081.4643", "1.010811125", "rpy2"]
    places = [result.stdout.index(text) for text in order]
    assert places == sorted(places)


def test_ex1_json_is_only_json(crossfoot):
    data = json.loads(crossfoot("ex1", "--json").stdout)
    assert data["agrees"] is True
    assert {"r", "rpy2", "numpy", "blas", "r_blas"} <= set(data["versions"])
    first = data["steps"][0]
    assert [first[side] for side in ("python", "r", "exact")] == pytest.approx([32.0727338774] * 3)
    assert [pitfall["caught"] for pitfall in data["pitfalls"]] == [True] * 8
    assert data["convention"]["factors"] == pytest.approx([(47 / 46) ** 0.5] * 2, rel=1e-14)


def test_a_difference_is_exit_1(monkeypatch, capsys):
    monkeypatch.setattr(regression, "cost", lambda X, y, theta: float("nan"))
    assert cli.main(["ex1", "--json"]) == 1
    data = json.loads(capsys.readouterr().out)
    assert (data["agrees"], data["steps"][0]["python"]) == (False, None)


def test_pitfalls_lists_and_explains(capsys):
    assert cli.main(["pitfalls"]) == 0
    listed = capsys.readouterr().out
    assert all(name in listed for name in exercise.pitfalls)
    assert cli.main(["pitfalls", "length-counts-cells"]) == 0
    assert "wrong  16.0363669\n  right  32.0727339" in capsys.readouterr().out


def test_an_unknown_pitfall_is_exit_2(capsys):
    assert cli.main(["pitfalls", "missing-halve"]) == 2
    assert "Did you mean missing-half?" in capsys.readouterr().err


def test_version(crossfoot):
    assert crossfoot("--version").stdout == f"crossfoot {version('crossfoot')}\n"


@pytest.mark.parametrize("command", [["pitfalls"], ["pitfalls", "--markdown"], ["pitfalls", "x"]])
def test_a_closed_pipe_is_exit_2(command):
    read, write = os.pipe()
    os.close(read)
    words = [sys.executable, "-m", "crossfoot", *command]
    assert subprocess.run(words, stdout=write, stderr=write).returncode == 2
    os.close(write)


@pytest.mark.parametrize(
    "words", [["fit", "t.csv"], ["fit", "a\x1b[2J.csv"], ["check", "a\x1b[2J"], ["ex1", "\x1b[2J"]]
)
def test_escape_codes_stay_text(crossfoot, tmp_path, words):
    (tmp_path / "t.csv").write_text("a,b\x1b[31m\n1,2\n3,\n4,5\n")
    result = crossfoot(*words)
    assert result.returncode == 2
    assert "\x1b" not in result.stdout + result.stderr


@pytest.fixture
def work(tmp_path, monkeypatch):
    """Two solutions, other files, and links to them."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "b").mkdir()
    for name in ("a.py", "b/ex1.py"):
        (tmp_path / name).write_text(
            "def cost(X, y, theta): return ((X @ theta - y) ** 2).mean() / 2"
        )
    for name in ("b/data.csv", "notes.txt"):
        (tmp_path / name).write_text("1,2\n")
    (tmp_path / "empty.py").touch()
    os.link("b/data.csv", "hard.csv")
    if os.name == "posix":
        os.symlink("b/data.csv", "soft.csv")
        os.symlink("notes.txt", "notes.csv")
    return tmp_path


@pytest.mark.parametrize(
    "output",
    [
        *("a.py", "empty.py", "notes.txt", "b/data.csv", "hard.csv"),
        *(pytest.param(link, marks=pytest.mark.unix) for link in ("notes.csv", "soft.csv")),
    ],
)
def test_an_output_replaces_nothing_of_the_users(work, output, capsys):
    before = (work / output).read_bytes()
    assert cli.main(["check", "--csv", output, "b"]) == 2
    assert "Cannot write" in capsys.readouterr().err
    assert (work / output).read_bytes() == before


@pytest.mark.parametrize(
    ("option", "name"), [("--csv", "c.txt"), ("--html", "p"), ("--gradescope", "r")]
)
def test_an_output_replaces_an_earlier_one_and_keeps_its_permissions(work, option, name):
    assert cli.main(["check", "a.py", "--require", "cost", option, name]) == 0
    (work / name).chmod(0o600)
    mode = (work / name).stat().st_mode
    assert cli.main(["check", "a.py", "--require", "cost", option, name]) == 0
    assert (work / name).stat().st_mode == mode
