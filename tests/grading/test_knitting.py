"""Real knitr says which code of an R Markdown or Quarto page runs."""

from dataclasses import replace

import pytest

from crossfoot import SetupError
from crossfoot.documents.reading import DocumentReader, Unreadable
from crossfoot.grading.intake.collecting import collect
from crossfoot.languages.pages import KnittingAllowance
from crossfoot.languages.r import knitting
from crossfoot.languages.r.installing.installation import with_package
from crossfoot.languages.settings import load_settings


def chunk(header, code, fence="```", indent=""):
    lines = [f"{fence}{{{header}}}", *code.split("\n"), fence]
    return "".join(f"{indent}{line}\n" for line in lines)


ONE, TWO = chunk("r", "mark(1)"), chunk("r", "mark(2)")
# Each case is a page, and the marks that knitr makes as it runs it.
KNITTED = {
    "eval=FALSE": (chunk("r, eval=FALSE", "mark(1)") + TWO, [2]),
    "eval=F": (chunk("r draft,echo=T,eval = F", "mark(1)") + TWO, [2]),
    "no comma": (chunk("r eval=FALSE", "mark(1)") + TWO, [2]),
    "eval=0": (chunk("r, eval=0", "mark(1)") + TWO, [2]),
    "in a caption": (chunk("r, fig.cap='a, eval=FALSE', fig.dim=c(3, 4)", "mark(1)"), [1]),
    "hidden": (chunk("r, include=FALSE, echo=FALSE", "mark(1)"), [1]),
    "piped": (chunk("r", "#| label: a\n#| eval: false\nmark(1)") + TWO, [2]),
    "piped no": (chunk("r", "#| eval: no # slow\nmark(1)") + TWO, [2]),
    "piped R": (chunk("r", "#| echo=TRUE,\n#| eval=FALSE\nmark(1)") + TWO, [2]),
    "piped too late": (chunk("r", "mark(1)\n#| eval: false"), [1]),
    "piped wins": (chunk("r, eval=FALSE", "#| eval: true\nmark(1)"), [1]),
    "default": (chunk("r", "knitr::opts_chunk$set(\n  comment = ')', # ,\n  eval = FALSE\n)\nmark(3)") + ONE + chunk("r, eval=TRUE", "mark(2)"), [3, 2]),
    "default in a list": (chunk("r", "knitr::opts_chunk$set(list(eval = F))") + ONE, []),
    "default in a comment": (chunk("r", "# knitr::opts_chunk$set(eval = FALSE)") + ONE, [1]),
    "default not run": (chunk("r, eval=FALSE", "knitr::opts_chunk$set(eval = FALSE)") + ONE, [1]),
    "condition": (chunk("r", "slow <- FALSE") + chunk("r, eval=slow", "mark(1)") + chunk("r", "#| eval: !expr '!slow'\nmark(2)"), [2]),
    "verbatim": (TWO + chunk("verbatim", ONE, "````"), [2]),
    "escaped": ("````\n`r ''`" + ONE + "````\n" + TWO, [2]),
    "double braces": (chunk("{r}", "mark(1)") + TWO, [2]),
    "plain fence": ("```r\nmark(1)\n```\n" + TWO, [2]),
    "chunk in a plain fence": (f"````\n{ONE}````\n", [1]),
    "quoted": (chunk("r", "mark(1)\n\nmark(2)", indent="> ").replace("> \n", ">\n"), [1, 2]),
    "indented": ("1. Item\n\n" + chunk("r", "mark(1)", indent="    "), [1]),
    "HTML comment": (f"<!--\n{ONE}-->\n", [1]),
    "each line commented": ("<!-- ```{r} -->\n<!-- mark(1) -->\n<!-- ``` -->\n" + TWO, [2]),
    "fence in a string": ("Text\n" + chunk("r", "x <- '\n```\n'\nmark(1)", "````"), [1]),
    "inline": ("It is `r mark(1)`, `mark(9)` or `r mark(\n2)`.\n" + chunk("r", "mark(3)"), [1, 2, 3]),
    "reference": (chunk("r", "<<later>>\nmark(2)") + chunk("r later, eval=FALSE", "mark(1)"), [1, 2]),
    "ref.label": (chunk("r a, eval=FALSE", "mark(1)") + TWO + chunk("r, ref.label=c('a')", ""), [2, 1]),
    "a hash in the label": (TWO + chunk("r Question #1, eval=FALSE", "mark(1)"), [2]),
    "piped without its space": (chunk("r", "#|eval: false\nmark(1)"), [1]),
    "chosen expressions": (chunk("r, eval=-2", "mark(1)\nmark(\n2)\nmark(3)"), [1, 3]),
    "a label twice": (chunk("r a", "mark(1)") + chunk("r a", "mark(2)"), [1, 2]),
    "a label reused": ("```{r a}\n```\n" + chunk("r a", "mark(1)") + "```{r a}\n```\n", [1, 1, 1]),
    "never closed": ("Text\n```{r}\nmark(1)\n" + TWO + "```{r}\nmark(3)", [1, 2, 3]),
    "default from a variable": (chunk("r", "on <- FALSE\nopts_chunk$set(eval = on)") + ONE, []),
    "template": (chunk("r", "knitr::opts_template$set(draft = list(eval = FALSE))") + chunk("r, opts.label='draft'", "mark(1)") + TWO, [2]),
    "option hook": (chunk("r", "yes <- TRUE\nknitr::opts_hooks$set(draft = function(o) { o$eval <- !o$draft; o })") + chunk("r, draft=yes", "mark(1)") + TWO, [2]),
    "options that cannot matter": (chunk("r", "knitr::opts_chunk$set(cache = TRUE, fig.path = absent::folder())\nknitr::opts_knit$set(root.dir = 'C:/me')") + chunk("r, fig.width=unknown, cache=TRUE, dev='tikz', eval=!FALSE", "mark(1)"), [1]),
    "exit in a function": (chunk("r", "leave <- function(now) if (now) knitr::knit_exit() else 0\nleave(FALSE)") + ONE + "`r leave(TRUE)`\n" + TWO, [1]),
    "params": ("---\nparams:\n  n: !r c(7, 8)\n  all: {value: no}\n---\n" + chunk("r, eval=params$all", "mark(1)") + "`r mark(params$n[2])`", [8]),
    "Quarto's settings": ("---\nexecute:\n  eval: false\n---\n" + ONE, [1]),
    "broken settings": ("---\ntitle: a: b: [\n---\n" + ONE, [1]),
    "exit": (ONE + chunk("r", "knitr::knit_exit()") + TWO, [1]),
}  # fmt: skip
QUARTO = {
    "execute": ("---\nexecute:\n  eval: false\n---\n" + ONE + chunk("r", "#| eval: true\nmark(2)"), [2]),
    "knitr": ("---\nknitr:\n  opts_chunk:\n    eval: false\n---\n" + ONE + "`{r} mark(2)`", [2]),
    "format": ("---\nformat:\n  html:\n    execute: {eval: false}\n---\n" + ONE + "`r mark(2)`", [2]),
}  # fmt: skip


def read(text, name="a.Rmd", allowance=None, **others):
    files = {name: text} | others
    encoded = {path: content.encode() for path, content in files.items()}
    return DocumentReader(encoded, allowance).read(name).sources


@pytest.fixture
def marks(r):
    """Run a source in an R that has no knitr, and return what it passed to mark()."""

    def run(source):
        marking = """function(code) {
            marks <- list()
            mark <- function(n) marks[[length(marks) + 1]] <<- n
            eval(parse(text = code))
            marks
        }"""
        return list(r(marking, "\n".join(source.lines)))

    return run


@pytest.mark.parametrize("case", KNITTED | QUARTO)
def test_a_page_runs_what_knitr_runs(case, marks):
    text, expected = (KNITTED | QUARTO)[case]
    (source,) = read(text, "a.qmd" if case in QUARTO else "a.Rmd")
    assert marks(source) == expected
    for number, line in enumerate(source.lines, 1):
        if line.startswith("mark("):
            assert line in text.split("\n")[source.locate(number)[1] - 1]


def test_chunks_keep_their_lines_in_each_language():
    text = "Téxt\n`r a`\n" + chunk("python", "if x:\n  %time y = 'θ'", indent="  ") + ONE
    in_r, in_python = read(text)
    assert (in_r.language, in_r.lines[1], in_r.lines[7]) == ("r", "a", "mark(1)")
    assert in_python.lines == ("", "", "", "if x:", "  y = 'θ'")


def test_a_pages_name_need_not_be_utf_8():
    assert "mark(1)" in read(ONE, "caf\udce9.Rmd")[0].lines


def test_a_quarto_page_without_r_reads_its_options_as_jupyter_does():
    text = chunk("python", "#|eval: false\nx = 1") + chunk("python", "x = 2")
    assert "".join(read(text, "a.qmd")[0].lines) == "x = 2"


def test_code_comes_from_the_solutions_other_files(marks):
    others = {
        "lib/code.R": "## ---- one ----\nmark(1)\n## @knitr two\nmark(2)\nmark(3)\n",
        "week/part.Rmd": chunk("r", "mark(4)") + chunk("r, eval=FALSE", "mark(9)"),
    }
    text = chunk("r", "knitr::read_chunk('C:/me/code.R')") + chunk("r two", "")
    text += chunk("r", "<<one>>") + chunk("r, child='part.Rmd'", "")
    assert marks(read(text, "week/a.Rmd", **others)[0]) == [2, 3, 1, 4]
    (source,) = read(chunk("r, file='lib/code.R'", ""), **others)
    assert source.lines == ('source("lib/code.R")',)


def test_a_sourced_file_may_direct_knitr():
    text = chunk("r", "source('setup.R')") + ONE
    (source,) = read(text, **{"setup.R": "knitr::opts_chunk$set(eval = FALSE)"})
    assert "mark(1)" not in source.lines


def test_earlier_code_runs_only_when_an_option_needs_it():
    endless = chunk("r", "go <- TRUE\nrepeat {}")
    assert "mark(1)" in read(endless + chunk("r, eval=T", "mark(1)"))[0].lines
    brief = KnittingAllowance(statement_seconds=0.05)
    assert "mark(1)" in read(endless + chunk("r, eval=go", "mark(1)"), allowance=brief)[0].lines


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (ONE + chunk("r, eval=unknown", "1"), "At line 4: object 'unknown' not found"),
        (chunk("r", "go <- FALSE\ngo <- absent::f()") + chunk("r, eval=go", "1"), "go is unknown"),
        (chunk("r", "knitr::opts_chunk$set(eval = unknown)") + ONE, "'unknown' not found"),
        (chunk("r", "knitr::read_chunk('lost.R')"), "there is no file lost.R"),
        (ONE + chunk("r, eval=", "1").replace("eval=", "a b=("), "At line 4: "),
        (chunk("r a", "<<a>>\nx <- 1"), "At line 1: "),
        (chunk("r, eval=quit()", "1"), "R quit"),
    ],
)
def test_what_knitr_cannot_settle_is_not_guessed(text, told):
    with pytest.raises(Unreadable, match=rf"knitr cannot tell which chunks of a\.Rmd run.*{told}"):
        read(text)


def test_a_solutions_pages_share_one_allowance_of_time(tmp_path):
    (tmp_path / "a.Rmd").write_text(chunk("r, eval={repeat {}}", "1"))
    (tmp_path / "b.Rmd").write_text(ONE)
    submission = collect(tmp_path, allowance=KnittingAllowance(seconds_left=0.3))
    assert ["time" in problem for problem in submission.problems] == [True, True]
    assert "raise --timeout" in submission.teacher_notes[0]


def test_earlier_chunks_are_not_run_where_scripts_may_not_be():
    text = chunk("r", "go <- TRUE") + chunk("r, eval=go", "1")
    with pytest.raises(Unreadable, match="pass --unconfined"):
        read(text, allowance=KnittingAllowance(runs_chunks=False))


@pytest.mark.linux
def test_options_and_parameters_are_confined(tmp_path):
    private, made = tmp_path / "private.txt", tmp_path / "made.txt"
    private.write_text("the teacher's")
    (source,) = read(f"---\nparams:\n  made: !r file.create('{made}')\n---\n")
    assert (source.lines, made.exists()) == (("params <- list(made = FALSE)",), False)
    with pytest.raises(Unreadable, match="cannot open"):
        read(chunk(f"r, code=readLines('{private}')", ""))


RIGHT = "computeCost <- function(X, y, theta) sum((X %*% theta - y)^2) / (2 * nrow(X))"
DRAFT = "computeCost <- function(X, y, theta) sum((X %*% theta - y)^2) / nrow(X)"
SETUP = chunk(
    "r", 'knitr::opts_chunk$set(echo = TRUE)\nd <- read.csv("ex1data1.txt", header = FALSE)'
)
LOOP = """X <- cbind(1, d[, 1]); y <- d[, 2]
theta <- params$start
for (i in 1:1500) theta <- theta - 0.01 * t(X) %*% (X %*% theta - y) / nrow(X)"""


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("---\nparams:\n  start: !r c(0, 0)\n---\n" + SETUP + chunk("r", LOOP), "passed"),
        (SETUP + chunk("r, eval=nrow(d) < 9", DRAFT) + chunk("r, eval=nrow(d) > 9", RIGHT), "passed"),
        (chunk("r", DRAFT) + chunk("r, eval=absent::ready()", RIGHT), "unchecked"),
    ],
    ids=["a parameter that is a vector", "options that need the data", "an unknown option"],
)  # fmt: skip
def test_the_outcome_of_a_page(check, text, outcome):
    assert check(ex1_Rmd=text).outcome == outcome


def test_a_mistake_in_a_chunk_that_is_used_elsewhere_is_placed_where_it_was_written(check):
    text = chunk("r", "<<cost>>") + "Prose\n" + chunk("r cost, eval=FALSE", DRAFT)
    (finding,) = check(ex1_Rmd=text).functions
    assert (finding.outcome, str(finding.place)) == ("failed", "ex1.Rmd:6")


@pytest.mark.unix
def test_an_r_without_knitr_says_how_to_get_it(monkeypatch):
    # The tests' own R has no knitr, and stands for the user's.
    monkeypatch.setattr(knitting, "with_package", lambda settings, name: settings)
    with pytest.raises(SetupError, match=r"knitr must read a\.Rmd\. The R package knitr is not"):
        read(ONE)


@pytest.mark.unix
def test_a_projects_own_pin_of_knitr_is_kept():
    pinned = replace(load_settings(), packages=("knitr==1.45", "zoo"))
    assert with_package(pinned, "knitr") == pinned
    assert with_package(pinned, "testthat").packages == ("knitr==1.45", "zoo", "testthat")
