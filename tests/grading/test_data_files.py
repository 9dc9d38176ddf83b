"""An exercise's data files may be large, lie in subfolders, and be read by any library."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest

from crossfoot import CrossfootError
from crossfoot.commands.exercise_option import load_exercise
from crossfoot.grading.intake.downloads import find_solutions
from crossfoot.grading.solution import CheckOptions, check_solution
from crossfoot.processes.data_files import MOST_DATA_BYTES, SharedData, put_files

VALUES = np.random.default_rng(0).random(100_000)
TOTAL = """
    exercise = Exercise("Data", data=%r)
    @exercise.results
    def total(run):
        from crossfoot.authoring import Result
        numbers = (value.numbers for event in run.trace for value in event.outputs.values())
        found = any(x.size == 1 and np.isclose(x, %.12f).all() for x in numbers)
        return [Result("total", "correct" if found else "wrong", None)]
"""


@pytest.fixture
def with_data(tmp_path, exercise):
    for folder, values in (("data", VALUES), ("other", VALUES[:9])):
        (tmp_path / folder).mkdir()
        values.tofile(tmp_path / folder / "x.bin")
        np.savetxt(tmp_path / folder / "x.txt", values)
    np.save(tmp_path / "data" / "x.npy", VALUES)
    with closing(sqlite3.connect(tmp_path / "data" / "x.db")) as base, base:
        base.execute("create table t (x)").executemany("insert into t values (?)", VALUES[:, None])
    names = [path.relative_to(tmp_path).as_posix() for path in tmp_path.glob("*/x.*")]
    return exercise(TOTAL % (names, VALUES.sum()))


@pytest.mark.parametrize(
    ("file", "source"),
    [
        ("a_py", "s = np.load('C:/me/x.npy').sum()"),
        ("a_py", "s = np.loadtxt('./data/x.txt').sum() * len(np.loadtxt('other/x.txt')) / 9"),
        ("a_py", "import sqlite3\ns = sqlite3.connect('data/x.db').execute('select sum(x) from t').fetchone()[0]"),
        ("a_R", "s <- sum(readBin('data/x.bin', 'double', 1e5)) * length(scan('other/x.txt')) / 9"),
        ("a_R", "x <- scan('data/x.txt')\nsaveRDS(x, 'x.rds')\nsave(x, file = 'x.rda')\nx <- 0\nload('a/x.rda')\ns <- sum(x + readRDS('a/x.rds')) / 2"),
    ],
)  # fmt: skip
def test_any_library_reads_the_exercises_data(check, with_data, file, source):
    report = check(exercise=with_data, **{file: source})
    assert [result.verdict for result in report.results] == ["correct"], report


def test_a_script_cannot_change_the_data_of_the_next(with_data, tmp_path):
    (tmp_path / "a.py").write_text("open('data/x.npy', 'w').close()")
    (tmp_path / "b.py").write_text("import numpy as np\ns = np.load('data/x.npy').sum()")
    options = CheckOptions(load_exercise(str(with_data)))
    handins = find_solutions([str(tmp_path / "a.py"), str(tmp_path / "b.py")])
    verdicts = [check_solution(handin, options).results[0].verdict for handin in handins]
    assert verdicts == ["wrong", "correct"]


def test_a_solutions_own_data_keeps_its_folder(check_path, exercise, tmp_path):
    for folder, values in (("train", VALUES), ("test", VALUES[:9])):
        (tmp_path / "work" / folder).mkdir(parents=True)
        values.tofile(tmp_path / "work" / folder / "x.dat")
    (tmp_path / "work" / "a.R").write_text("s <- sum(readBin('train/x.dat', 'double', 1e5))")
    report = check_path(tmp_path / "work", exercise(TOTAL % ([], VALUES.sum())))
    assert report.results[0].verdict == "correct", report


@pytest.mark.linux
def test_workers_share_one_copy_of_a_large_file(tmp_path):
    files = {"data/x.bin": SharedData(VALUES.tobytes())}
    first, second = (put_files(tmp_path / name, files) for name in ("first", "second"))
    assert first == second == [str((tmp_path / "second" / "data" / "x.bin").resolve())]


def test_a_file_past_the_limit_is_refused(exercise, tmp_path):
    with (tmp_path / "x.bin").open("wb") as file:
        file.truncate(MOST_DATA_BYTES + 1)
    with pytest.raises(CrossfootError, match=r"x\.bin is larger than the limit of 20 MB"):
        load_exercise(str(exercise(TOTAL % (["x.bin"], 0))))
