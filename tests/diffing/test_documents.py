"""`diff` runs notebooks and pages as it runs scripts, and can run past a statement that fails."""

import json

import pytest

from crossfoot.diffing.sides import read_sides

DATA = {"work/x.csv": "x\n1.5\n2.25\n7\n3.1\n"}


def notebook(language, *cells):
    listed = [{"cell_type": "markdown", "source": "# Title"}]
    listed += [{"cell_type": "code", "source": cell} for cell in cells]
    return json.dumps({"cells": listed, "metadata": {"kernelspec": {"language": language}}})


def page(language, *chunks):
    return "# Title\n" + "".join(f"\n```{{{language}}}\n{chunk}\n```\n" for chunk in chunks)


def uncompared(result):
    return {name: each["kind"] for each in result.data["not_compared"] for name in each["names"]}


@pytest.mark.slow
def test_a_notebook_and_a_page_show_what_jupyter_and_knitr_would(diff):
    python = notebook(
        "python",
        "%matplotlib inline\nimport pandas as pd\nd = pd.read_csv('x.csv')",
        "d.x.max()\nd.x.std()",
        "d.x.min();",
        "display((d / 7).style)\nd.hist()",
        "\nd.x.prod()",
    )
    r = page("r", "#| child: start.Rmd", "sd(d$x)", "#| eval: false\n1 / 3", "knitr::kable(d / 7)")
    files = {"work/a.ipynb": python, "work/a.Rmd": r + page("r", "var(d$x) / 3"), **DATA}
    files["work/start.Rmd"] = page("r", "d <- read.csv('x.csv')")
    result = diff(files, "work/a.Rmd", "work/a.ipynb", "--json", "--ignore", "a.Rmd:22")
    assert uncompared(result) == {"a.ipynb:cell 6:2": "shown"}
    matched = {name for each in result.data["shown"] if each["agrees"] for name in each["names"]}
    assert matched == {"a.ipynb:cell 3:2", "a.ipynb:cell 5:1", "a.Rmd:8", "a.Rmd:17"}


@pytest.mark.slow
def test_a_difference_is_explained_at_its_cell_and_its_line_past_failures(diff):
    start = "import numpy as np, pandas as pd\nx = pd.read_csv('x.csv').x.to_numpy()"
    python = page("python", start, "import no_such_module", "def (", "s = np.std(x)\nz = x / s")
    start = "library(nosuchpackage)\nx <- read.csv('x.csv')$x\nread.csv('gone.csv')"
    r = notebook("R", start, "f(", "\ns <- sd(x)\nz <- x / s")
    files = {"work/a.qmd": python + page("r", "1"), "work/a.ipynb": r, **DATA}
    arguments = "work/a.qmd", "work/a.ipynb", "--json", "--explain-seconds", 300
    result = diff(files, *arguments, "--keep-going")
    failed = ["a.qmd:9", "a.qmd:13", *(f"a.ipynb:cell {x}" for x in ("2:1", "2:3", "3:1"))]
    assert uncompared(result) == dict.fromkeys(failed, "failure") | {"a.qmd:code": "code"}
    assert "The R package nosuchpackage is not in" in result.text
    assert "cannot open file 'gone.csv'" in result.text
    places = [(x["cell"], x["line"]) for x in result.data["divergence"]["places"]]
    assert places == [(None, 17), (4, 2)]
    assert "ddof=1 (a.qmd:17)" in result.data["cause"]["sentence"]


@pytest.mark.slow
def test_quartos_includes_and_inline_python_are_run(diff):
    files = {
        "a.qmd": page("python", "m = 1 / 3") + "{{< include _b.qmd >}}\n\nIt is `{python} m / 7`.",
        "_b.qmd": page("python", "m += 1") + "{{< include _c.qmd >}}\n",
        "_c.qmd": page("python", "m *= 2"),
        "r.qmd": page("r", "m <- 4 / 3") + "{{< include _r.qmd >}}\n\nIt is `{r} m / 7`.",
        "_r.qmd": page("r", "m <- m * 2"),
    }
    text = diff(files, "a.qmd", "r.qmd").text
    assert "These variables agree: m. These shown results agree: a.qmd:8 / r.qmd:8." in text


@pytest.mark.slow
def test_no_edit_is_placed_at_the_line_that_includes_its_code(diff):
    files = {"a.qmd": "{{< include _b.qmd >}}", "a.R": "v <- var(c(1, 2, 7.5))"}
    files["_b.qmd"] = page("python", "import numpy as np\nv = np.var([1, 2, 7.5])")
    data = diff(files, "a.qmd", "a.R", "--json").data
    assert (data["outcome"], [x["edits"] for x in data["causes"] if x["edits"]]) == ("differ", [])


@pytest.mark.parametrize(
    ("name", "text", "is_listed"),
    [
        ("a.ipynb", notebook("python", "m = 1\n!sort -o x.csv x.csv"), True),
        ("a.ipynb", notebook("python", "m = %R 3"), True),
        ("a.ipynb", notebook("python", "m = 1", "%%sql\nselect 1"), True),
        ("a.ipynb", notebook("python", "!pip install x\n%time m = 1 != 2", "%%html\n<p>"), False),
        ("a.qmd", page("python", "m = 1") + "{{< include gone.qmd >}}", True),
    ],
)
def test_code_that_is_not_run_is_listed(tmp_path, name, text, is_listed):
    (tmp_path / name).write_text(text)
    (tmp_path / "a.R").write_text("m <- 1")
    sides = read_sides(tmp_path / name, tmp_path / "a.R", None)
    assert [each.names for each in sides.not_run] == [(f"{name}:code",)] * is_listed


def test_a_failure_is_never_agreement(scripts, diff):
    result = scripts(
        "1 / 0\nm = d.x.mean()", "m <- mean(d$x)", "--keep-going", "--ignore", "s.py:3"
    )
    assert (result.status, "2 agreeing, 0 differing, 1 not compared" in result.text) == (1, True)
    assert "s.py:3 failed. ZeroDivisionError" in result.text
    stopped = diff({"a.ipynb": notebook("python", "x = 1", "\n1 / 0")}, "a.ipynb", "s.R")
    assert stopped.status == 2
    assert "(a.ipynb:cell 3:2): division by zero To run past a statement" in stopped.text


def test_two_files_in_one_language_are_refused(diff):
    result = diff({"a.ipynb": notebook("R", "1"), "a.R": "1"}, "a.ipynb", "a.R")
    assert (result.status, "a.ipynb has R code and a.R has R code" in result.text) == (2, True)
