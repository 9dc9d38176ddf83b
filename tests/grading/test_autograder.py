import json
import os
import shutil
import site
import subprocess
import sysconfig
import tomllib
import venv
import zipfile
from importlib.util import find_spec
from pathlib import Path

import pytest

from crossfoot import cli
from crossfoot.commands.autograder.building import build
from crossfoot.course.bundled import FIXTURES
from crossfoot.languages.settings import load_settings


@pytest.fixture
def gradescope(tmp_path, monkeypatch):
    """A folder laid out as Gradescope's, under a name that needs quotes."""
    monkeypatch.chdir(tmp_path)
    root = tmp_path / "the autograder"
    (root / "submission").mkdir(parents=True)
    return root


def upload(root, *options):
    assert cli.main(["gradescope", "autograder.zip", *options]) == 0
    unpack(root)


def unpack(root):
    shutil.unpack_archive("autograder.zip", root / "source")
    shutil.copy(root / "source" / "run_autograder", root)


def run(root, script):
    # R is taken from the tests' cache, and the Python packages are there already.
    variables = {
        "AUTOGRADER_ROOT": root,
        "CROSSFOOT_CACHE": load_settings().cache,
        "PIP_NO_INDEX": 1,
    }
    return subprocess.run(
        ["bash", root / script],
        env=os.environ | {name: str(value) for name, value in variables.items()},
        capture_output=True,
        text=True,
    )


def grade(root):
    assert run(root, "run_autograder").returncode == 0
    return json.loads((root / "results" / "results.json").read_text())


def lend_python(root):
    """In place of the one that set-up would download: this one, with these packages."""
    prefix = root / "crossfoot" / "python"
    venv.create(prefix, symlinks=True, with_pip=find_spec("pip") is None)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(prefix)}))
    (packages / "lent.pth").write_text("\n".join(site.getsitepackages()))
    return packages


def options_given_to_check(root):
    python = root / "crossfoot" / "python" / "bin" / "python"
    python.parent.mkdir(parents=True)
    python.write_text('#!/bin/sh\nprintf "%s\\0" "$@"')
    python.chmod(0o755)
    return run(root, "run_autograder").stdout.split("\0")


@pytest.mark.linux
@pytest.mark.slow
def test_both_scripts(gradescope):
    upload(gradescope, "--require", "cost,descent")
    packages = lend_python(gradescope)
    setup = run(gradescope, "source/setup.sh")
    assert setup.returncode == 0, setup.stderr
    assert (packages / "crossfoot" / "bundled" / "r" / "ex1.R").is_file()

    shutil.copytree(FIXTURES / "solutions" / "course-style", gradescope / "submission" / "ex1")
    right = grade(gradescope)
    assert [test["status"] for test in right["tests"]] == ["passed", "passed"]
    shutil.rmtree(gradescope / "submission" / "ex1")
    shutil.copy(FIXTURES / "solutions" / "aliased.py", gradescope / "submission")
    assert 0 < grade(gradescope)["score"] < right["score"]

    (gradescope / "source" / "options.sh").write_text("options=(--require=nonsense)")
    setup = run(gradescope, "source/setup.sh")
    assert (setup.returncode, "nonsense" in setup.stderr) == (1, True)
    assert "not a grade" in grade(gradescope)["output"]


@pytest.mark.linux
def test_there_are_results_even_if_nothing_was_installed(gradescope):
    upload(gradescope)
    assert "not a grade" in grade(gradescope)["output"]


@pytest.mark.linux
def test_the_users_text_stays_text(gradescope):
    text = "a b'\"; touch made $(touch made) `touch made`\n*"
    options = [f"--require={text}", "--hints=where"]
    (gradescope.parent / "autograder.zip").write_bytes(build(options, [], load_settings()))
    unpack(gradescope)
    assert {f"--require={text}", "--hints=where", "--unconfined"} < set(
        options_given_to_check(gradescope)
    )
    assert not list(gradescope.parent.rglob("made"))


@pytest.mark.linux
def test_an_exercise_is_carried_with_its_files_in_place(gradescope, tmp_path):
    files = [tmp_path / "week 1" / "it's.py", tmp_path / "week 1" / ".." / "data" / "table.csv"]
    for file in files:
        file.parent.mkdir()
        file.write_text(file.name)
    (tmp_path / "autograder.zip").write_bytes(build([], files, load_settings()))
    unpack(gradescope)
    assert "--exercise=exercise/week 1/it's.py" in options_given_to_check(gradescope)
    assert (gradescope / "source/exercise/week 1/../data/table.csv").read_text() == "table.csv"


@pytest.mark.parametrize(("named", "installed"), [("4.3", "4.3"), ("system", "4.5")])
def test_the_projects_settings_are_carried(named, installed, gradescope, tmp_path, monkeypatch):
    monkeypatch.delenv("CROSSFOOT_R", raising=False)
    project = f'[tool.crossfoot]\nr = "{named}"\npackages = ["dplyr"]\nseed = 7'
    (tmp_path / "pyproject.toml").write_text(project)
    upload(gradescope)
    carried = tomllib.loads((gradescope / "source" / "pyproject.toml").read_text())
    expected = {"r": installed, "packages": ["dplyr"], "collation": "en_US", "seed": 7}
    assert carried == {"tool": {"crossfoot": expected}}


@pytest.mark.linux
def test_only_an_earlier_autograder_is_replaced(gradescope, capsys):
    upload(gradescope)
    upload(gradescope, "--require", "cost")
    assert "--require=cost" in options_given_to_check(gradescope)
    with zipfile.ZipFile("submissions.zip", "w") as archive:
        archive.writestr("ex1.py", "work")
    assert cli.main(["gradescope", "submissions.zip"]) == 2
    assert "is not an autograder" in capsys.readouterr().err
    assert zipfile.Path("submissions.zip", "ex1.py").read_text() == "work"


@pytest.mark.linux
def test_a_built_in_exercise_is_passed_on_and_an_unknown_role_is_refused(gradescope, crossfoot):
    upload(gradescope, "--exercise", "ex2")
    assert "--exercise=ex2" in options_given_to_check(gradescope)
    assert "There is no role" in crossfoot("gradescope", "a.zip", "--require", "nothing").stderr
