import csv
import json
import os
import shutil
import zipfile

import pytest

from crossfoot import cli
from crossfoot.course.bundled import FIXTURES
from crossfoot.processes import confinement

SOLUTIONS = FIXTURES / "solutions"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_one_solution_gets_its_line_numbers_and_fix(capsys):
    assert cli.main(["check", str(SOLUTIONS / "length.R")]) == 1
    printed = capsys.readouterr().out
    for text in ("length.R:3", "length-counts-cells", "16.036367", "32.072734", "nrow(X)", "rpy2"):
        assert text in printed


def test_a_class_in_every_format(tmp_path, capsys, read_page):
    # Windows allows no < in the name of a file.
    hostile = "=&lt;img[bold].R" if os.name == "nt" else "=<img src=x>[bold].R"
    shutil.copy(SOLUTIONS / "length.R", hostile)
    (tmp_path / "raises.py").write_text(
        "def cost(X, y, theta): raise OSError('<script>\x1b[2J' * X.ndim)"
    )
    (tmp_path / "broken.ipynb").write_text("{")
    paths = [hostile, "raises.py", "broken.ipynb", *map(str, sorted(SOLUTIONS.iterdir()))]

    assert cli.main(["check", *paths, "--json", "--csv", "c.csv", "--html", "c.html"]) == 1
    data = json.loads(capsys.readouterr().out)
    assert [solution["path"] for solution in data["solutions"]] == paths
    assert data["mistakes"][0] == {"name": "length-counts-cells", "solutions": 2}
    function = data["solutions"][0]["functions"][0]
    assert [function[key] for key in ("role", "name", "file", "verdict")] == [
        "cost",
        "computeCost",
        hostile,
        "wrong",
    ]

    rows = list(csv.DictReader((tmp_path / "c.csv").read_text("utf-8-sig").splitlines()))
    assert (rows[0]["solution"], rows[0]["cost"], len(rows)) == (f"'{hostile}", "wrong", len(paths))
    page = read_page(tmp_path / "c.html")
    assert not page.tags & {"script", "img"}
    assert hostile in page.text
    assert "<script>" in page.text

    cli.main(["check", *paths])
    printed = capsys.readouterr().out
    assert "\x1b" not in printed
    assert (
        printed.rindex(hostile)
        < printed.rindex("length-counts-cells")
        < printed.rindex("Passed: 0 of")
    )


def test_gradescope(tmp_path):
    assert cli.main(["check", str(SOLUTIONS / "aliased.py"), "--gradescope", "results.json"]) == 1
    results = json.loads((tmp_path / "results.json").read_text())
    assert results["score"] == 1
    assert [test["status"] for test in results["tests"]] == ["passed", "failed", "failed", "failed"]
    assert "sequential-update" in results["tests"][1]["output"]


@pytest.fixture
def download(tmp_path):
    """From Canvas: a right solution in an inner zip, a wrong one, and one in Octave."""
    with zipfile.ZipFile("inner.zip", "w") as inner:
        inner.writestr(
            "cost.R.txt", (SOLUTIONS / "length.R").read_text().replace("length(", "nrow(")
        )
    with zipfile.ZipFile("submissions.zip", "w") as archive:
        archive.write("inner.zip", "first_11_901_work.zip")
        archive.writestr("second_LATE_12_902_ex1.R", (SOLUTIONS / "length.R").read_text())
        archive.writestr("third_13_903_ex1.m", "J = 0;")
        archive.writestr("third_13_904_work.rar", "")
    return "submissions.zip"


def test_a_download_becomes_grades_and_a_page_for_each_student(download, tmp_path, read_page):
    assert cli.main(["check", download, "--csv", "c.csv", "--feedback", "pages"]) == 1
    rows = list(csv.DictReader((tmp_path / "c.csv").read_text("utf-8-sig").splitlines()))
    assert [[row[key] for key in ("student", "id", "outcome", "score")] for row in rows] == [
        ["first", "11", "failed", "1"],
        ["second", "12", "failed", "0"],
        ["third", "13", "unchecked", ""],
    ]
    assert "ex1.m" in rows[2]["feedback"]
    assert "work.rar" in rows[2]["feedback"]
    first, second, _ = (read_page(page) for page in sorted((tmp_path / "pages").iterdir()))
    assert "mark" in second.tags
    assert "length(X)" in second.text
    assert not any(word in first.text for word in ("length", "second", "third"))


@pytest.mark.parametrize(
    ("level", "told"),
    [("verdict", []), ("where", ["length-counts-cells"]), ("fix", ["length-counts-cells", "nrow"])],
)
def test_hints_hold_for_every_output(level, told, tmp_path, capsys):
    command = ["check", str(SOLUTIONS / "length.R"), "--hints", level]
    files = ["--csv", "c.csv", "--html", "c.html", "--gradescope", "g.json", "--feedback", "pages"]
    cli.main([*command, *files])
    cli.main([*command, "--json"])
    outputs = {path.name: path.read_text() for path in tmp_path.rglob("*.*")}
    for name, text in (outputs | {"terminal": capsys.readouterr().out}).items():
        expected = told[:1] if name == "c.csv" else told
        assert [word for word in ("length-counts-cells", "nrow") if word in text] == expected, name


@pytest.mark.parametrize(
    ("source", "score"),
    [
        ("", 1),
        ("d <- read.csv('ex1data1.txt'); print(coef(lm(d[, 2] ~ d[, 1])))", 0),
        ("absent::fit(1)", 0),
    ],
)
def test_gradescope_deducts_for_a_mistake_and_asks_for_a_review_of_a_doubt(tmp_path, source, score):
    cost = (SOLUTIONS / "length.R").read_text().replace("length(", "nrow(")
    (tmp_path / "a.R").write_text(f"{cost}\n{source}")
    status = cli.main(["check", "a.R", "--require", "cost", "--gradescope", "g.json"])
    results = json.loads((tmp_path / "g.json").read_text())
    assert (results["score"], status == 0) == (score, not source)
    assert ("review" in results["output"]) == ("absent" in source)


@pytest.mark.parametrize(("language", "name"), [("python", "ex1.py"), ("r", "ex1.R")])
def test_a_template_is_unfinished_and_is_never_overwritten(capsys, language, name):
    assert cli.main(["template", language]) == 0
    assert cli.main(["template", language]) == 2
    capsys.readouterr()
    assert cli.main(["check", name, "--json"]) == 1
    functions = json.loads(capsys.readouterr().out)["solutions"][0]["functions"]
    assert [function["verdict"] for function in functions] == ["unfinished"] * 4


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ([], 0),
        (["--require", "cost,descent"], 0),
        (["--require", "all"], 1),
        (["--map", "price=f"], 2),
        (["--map", "normalize=absent"], 1),
        (["absent.py"], 2),
    ],
)
def test_exit_status(arguments, status):
    assert cli.main(["check", str(SOLUTIONS / "script.py"), *arguments]) == status


@pytest.mark.parametrize(
    ("arguments", "expected", "told"),
    [
        (["one/a.py"], ["passed", True, 1], "All that was found is right: cost."),
        (
            ["one/a.py", "one/a.py"],
            ["passed", False, 4],
            "Passed: 0 of 2 solutions. Incomplete: 2.",
        ),
        (["--class", "one"], ["failed", False, 4], "Passed: 0 of 1 solution. Incomplete: 1."),
        (["--class", "one", "--require", "cost"], ["passed", True, 1], "Passed: 1 of 1 solution."),
    ],
)
def test_only_full_marks_pass(arguments, expected, told, tmp_path, capsys, read_page):
    (tmp_path / "one").mkdir()
    (tmp_path / "one" / "a.py").write_text(
        "def cost(X, y, theta): return ((X @ theta - y) ** 2).mean() / 2"
    )
    status = cli.main(["check", *arguments, "--json", "--html", "c.html"])
    solution = json.loads(capsys.readouterr().out)["solutions"][0]
    assert [solution[key] for key in ("outcome", "passes", "out_of")] == expected
    assert (solution["score"], solution["found"], status == 0) == (1, ["cost"], solution["passes"])
    page = read_page(tmp_path / "c.html").text
    assert (told in page, "passes" in page) == (True, "--require" in arguments)


def test_a_student_is_told_nothing_that_is_for_the_teacher(
    tmp_path, monkeypatch, capsys, read_page
):
    monkeypatch.setattr(confinement, "gaps", lambda: ["A solution could read your files."])
    (tmp_path / "work").mkdir()
    (tmp_path / "work" / "plot.png").write_text("")
    (tmp_path / "work" / "a.py").write_text(
        "import absent\n"
        "def cost(X, y, theta): return ((X @ theta - y) ** 2).mean()\n"
        "def normalEqn(X, y): return absent.solve(X, y)\n"
        "while True: pass"
    )
    outputs = "--feedback", "pages", "--gradescope", "g.json"
    cli.main(["check", "work", "--unconfined", "--timeout", "0.25", *outputs])
    printed = " ".join(capsys.readouterr().out.split())
    results = json.loads((tmp_path / "g.json").read_text())
    texts = [part["output"] for part in (results, *results["tests"])]
    for_teacher = "--map", "--timeout", "beside crossfoot", "plot.png", "your files", "reproduces"
    assert [words for words in for_teacher if words not in printed] == []
    for text in (read_page(tmp_path / "pages" / "work.html").text, " ".join(texts)):
        assert [words for words in for_teacher if words in text] == []
        assert all(words in text for words in ("missing-half", "neither installed", "not a grade"))
