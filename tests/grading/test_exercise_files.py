"""The files that a reference sources or imports are the exercise's own."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

FILES = {
    "week3.py": """
import sys
from pathlib import Path
sys.path.append(str(Path(__file__).parent.parent / "common"))
from crossfoot import Exercise, vector
from answers.centres import middle
import shared
exercise = Exercise("Spread", data=["heights.csv"])
@exercise.task(inputs={"x": vector("n")}, reference="R/answers.R::answer")
def spread(x): ...
@exercise.task(inputs={"x": vector("n")}, required=False)
def centre(x):
    import late
    return middle(x)
""",
    "heights.csv": "1.5\n",
    "answers/centres.py": "def middle(x): return x.mean()  # SECRET",
    "late.py": "# SECRET",
    "../common/shared.py": "# SECRET",
    "R/answers.R": "source(paste0('hel', 'pers.R'))\nanswer <- function(x) { source('late.R'); width(x) }",
    "R/helpers.R": "source('../nested.R') # SECRET",
    "R/late.R": "# SECRET",
    "nested.R": "width <- function(x) max(x) - min(x) # SECRET",
}
RIGHT = "spread <- function(x) diff(range(x))"


@pytest.fixture
def work(tmp_path):
    for name, text in (FILES | {"mine.R": RIGHT}).items():
        (tmp_path / "work" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "work" / name).write_text(text)
    return tmp_path / "work"


@pytest.mark.slow
@pytest.mark.parametrize(("options", "path"), [([], "work"), (["--class"], "work/mine.R")])
def test_they_are_no_students_work(work, crossfoot, tmp_path, options, path):
    # A page shows the code only if there is something to mend.
    (work / "mine.R").write_text(f"{RIGHT} + 1")
    options = ["--exercise", "work/week3.py", "--feedback", "pages", "--json", *options]
    (solution,) = json.loads(crossfoot("check", "work", *options).stdout)["solutions"]
    assert (Path(solution["path"]).as_posix(), [f["verdict"] for f in solution["functions"]]) == (
        path,
        ["wrong"],
    )
    (page,) = (page.read_text() for page in (tmp_path / "pages").iterdir())
    assert ("diff(range(x))" in page, "SECRET" in page) == (True, False)


@pytest.mark.slow
def test_the_autograder_carries_them_and_no_others(work, crossfoot, tmp_path):
    assert crossfoot("gradescope", "a.zip", "--exercise", "work/week3.py").returncode == 0
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        carried = [name for name in archive.namelist() if name.startswith("exercise/")]
        archive.extractall(tmp_path, carried)
    assert len(carried) == len(FILES)
    shutil.move(work / "mine.R", tmp_path)
    shutil.rmtree(work)
    assert crossfoot("check", "mine.R", "--exercise", "exercise/work/week3.py").returncode == 0
