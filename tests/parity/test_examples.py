import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from crossfoot import Disagreement, Pair, SetupError
from crossfoot.languages.r import examples


def mad(x, center=None, constant=1.4826, na_rm=False, low=False, high=False):
    x = x[~np.isnan(x)] if na_rm else x
    gaps = np.abs(x - (np.median(x) if center is None else center))
    return constant * np.quantile(
        gaps, 0.5, method="lower" if low else "higher" if high else "linear"
    )


def plain_mad(x, constant=1.4826):
    return mad(x, constant=constant)


@pytest.fixture
def script(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(code, name="script.R"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(code)
        return name

    return write


def test_a_help_page():
    found = Pair(mad, "stats::mad").examples()
    assert (found.calls, found.agreed) == (6, 6)


def test_a_port_that_ignores_an_argument_fails_unless_that_is_known():
    pair = Pair(lambda x, constant=1.4826, **_: plain_mad(x, constant), "mad", explain_seconds=0)
    with pytest.raises(
        Disagreement, match=r"on 2 of 6 calls from \?mad, first mad\(x, constant = 1, low = TRUE\)"
    ):
        pair.examples()
    with pytest.raises(Disagreement, match="high = TRUE"):
        pair.examples(known={"low": "not ported"})
    known = {"low": "not ported", "mad(x, constant=1, high=TRUE)": "nor this"}
    assert pair.examples(known=known).counts == {"agreed": 4, "known": 2}
    with pytest.raises(AssertionError, match="has gone"):
        Pair(mad, "mad").examples(known=known)


@pytest.mark.parametrize(("port", "r"), [(np.median, "median.default"), (np.cumsum, "cumsum")])
def test_a_method_and_a_primitive(port, r):
    assert Pair(port, r).examples().agreed


def test_dontrun_is_left_out_and_donttest_is_run():
    def calls(name):
        with pytest.raises(AssertionError) as failed:
            Pair(abs, "function(...) NULL", explain_seconds=0).examples(of=name)
        return int(re.search(r"(\d+) calls? from", str(failed.value))[1])

    assert calls("base::quit") == 0
    assert calls("base::gc") > 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "calls"),
    [
        ("stats::mad(1:4); stats:::mad(1:5); 1:6 |> mad()", 3),
        ("sapply(list(1:3, 4:9), mad); do.call('mad', list(1:2)); g <- mad; g(1:3)", 4),
        (
            "mad(1:4, constant = formals(mad)$constant); g <- function(a) names(formals()); mad(nchar(g()))",
            2,
        ),
        ("mad(1:9, mad(1:4))", 2),
        ("mad <- mad(1:4); mad(1:5); rm(list = ls()); mad(1:6)", 3),
        ("library(stats); f <- function(v) mad(v); for (n in 2:4) f(rnorm(n))", 3),
        ("mad(c(1, NA, 5), na.rm = TRUE); mad(cons = 2, 1:4); mad(1:4, 0, 3)", 3),
        ("mad(1:4); quit(status = 1); mad(1:5)", 1),
        ("mad <- function(text) text; mad('other'); stats::mad(1:3)", 1),
    ],
)
def test_each_way_to_call_is_caught(script, code, calls):
    found = Pair(mad, "mad").examples(script(code))
    assert (found.calls, found.agreed, found.errors) == (calls, calls, [])


def test_arguments_reach_a_port_with_other_parameters(script):
    got = []

    def port(values, *, constant=1.4826, center=None):
        got.append((constant, center))
        return mad(values, center, constant)

    Pair(port, "mad").examples(script("mad(1:4, 0, 3); mad(constant = 2, x = 1:4)"))
    assert got == [(3, 0), (2, None)]
    with pytest.raises(Disagreement, match="unexpected keyword argument 'center'"):
        Pair(plain_mad, "mad", explain_seconds=0).examples(script("mad(1:4, 1.4826)"))


def test_a_method_s_names_and_words_are_completed(script):
    got = []

    def port(x, y=None, **options):
        got.append(options)
        return len(x)

    pair = Pair(port, "function(x, ...) { t.test(x, ...); length(x) }")
    pair.examples(script("t.test(1:4, 2:9, 'g', conf = 0.9)"), of="t.test")
    assert got == [{"alternative": "greater", "conf_level": 0.9}]


def ols(formula, data, weights=1.0):
    return (
        smf.wls(formula, data, weights=weights * np.ones(len(data))).fit().fittedvalues.to_numpy()
    )


FITTED = "function(...) unname(fitted(eval(as.call(list(lm, ...)))))"


def test_a_help_page_with_formulas():
    assert Pair(ols, FITTED).examples(of="lm", known={"method": "not ported"}).agreed == 2


def test_a_formula_brings_the_variables_of_its_environment(script):
    got = []

    def port(formula, data, **options):
        got.append((formula, list(data)))
        return ols(formula, data, **options)

    code = """speed <- 1; z <- sqrt(1:50); k <- 2
    lm(dist ~ speed + z, cars); lm(data = cars, dist ~ I(speed * k), weights = z)
    local({ y <- c(1, 3, 2, 6); x <- 1:4; lm(y ~ x) })
    lm(weight ~ Time, ChickWeight); lm(dist ~ 1, cars, weights = 1 / dist)
    try(lm(dist ~ speed, cars, weights = absent))"""
    found = Pair(port, FITTED).examples(script(code), of="lm")
    assert got == [
        ("dist ~ speed + z", ["speed", "dist", "z"]),
        ("dist ~ I(speed * 2)", ["speed", "dist"]),
        ("y ~ x", ["y", "x"]),
        ("weight ~ Time", ["weight", "Time", "Chick", "Diet"]),
        ("dist ~ 1", ["speed", "dist"]),
    ]
    assert (found.agreed, found.cannot_cross, found.errors) == (5, 1, [])


def test_r_dispatches_on_a_formula_and_the_failing_call_has_it(script):
    def pooled(formula, data):
        response, group = formula.split(" ~ ")
        return stats.ttest_ind(*(x for _, x in data.groupby(group, observed=True)[response])).pvalue

    pair = Pair(pooled, "function(...) t.test(...)$p.value")
    with pytest.raises(Disagreement, match=r"\(mpg ~ am, structure\(") as raised:
        pair.examples(script("t.test(mpg ~ am, mtcars)"), of="t.test")
    assert "equal_var" in str(raised.value)


def test_a_function_s_calls_of_itself_are_not_taken(script):
    definition = "total <- function(n) if (n > 0) n + total(n - 1) else 0\n"
    pair = Pair(lambda n: n * (n + 1) / 2, script(definition + "total(3)", "total.R") + "::total")
    assert pair.examples("total.R").calls == 1
    assert pair.examples(script("{ source('total.R'); total(4); total(5) }")).calls == 3


def test_a_function_finds_names_where_it_was_called(script):
    pair = Pair(
        lambda x, y: stats.kstest(x, "norm").statistic, "function(...) ks.test(...)$statistic"
    )
    found = pair.examples(script("ks.test(rnorm(9), 'pnorm')"), of="ks.test")
    assert (found.agreed, found.errors) == (1, [])


def test_errors(script):
    name = script("mad(1:3); try(mad('a')); stop('here'); mad(1:4)")
    found = Pair(mad, "mad").examples(name)
    assert (found.agreed, found.both_raised) == (2, 1)
    assert 'An error ended 1 of the statements, first stop("here"): here' in str(found)
    with pytest.raises(Disagreement, match="R failed"):
        Pair(lambda x: 0 if isinstance(x, str) else mad(x), "mad", explain_seconds=0).examples(name)


@pytest.mark.parametrize(
    ("r", "code", "told"),
    [
        ("mad", "1 + 1", "none of 0 calls"),
        ("mad", "try(mad('a')); mad(NA_real_)", "none of 2 calls"),
        ("optimize", "optimize(sin, c(0, 1))", "1 could not cross: an R function"),
        ("subset", "subset(cars, speed > 5)", "1 could not cross"),
    ],
)
def test_a_run_with_no_usable_call_fails(script, r, code, told):
    with pytest.raises(AssertionError, match=told):
        Pair(mad, r).examples(script(code))


def test_a_loop_is_cut_short(script):
    found = Pair(mad, "mad").examples(
        script("for (n in 2:11) mad(1:n); mad(c(1, 9))"), max_examples=3
    )
    assert (found.agreed, found.passed_over) == (4, 7)


def test_a_testthat_file(script):
    script("values <- c(1, 5, 9)", "testthat/helper-data.R")
    script("x\n1\n7\n", "testthat/data.csv")
    name = script(
        """library(testthat)
        context("mad")
        test_that("it works", {
          skip_on_cran()
          expect_equal(mad(values), -1)
          testthat::expect_true(mad(read.csv(test_path("data.csv"))$x) > 0)
          expect_error(mad("a"), "numeric")
          mad(1:3) |> expect_gt(0)
        })
        test_that("it is skipped", { skip_if_not_installed("nosuchpackage"); mad(1:9) })
        describe("mad", it("works", expect_warning(mad(1:2))))""",
        "testthat/test-mad.R",
    )
    found = Pair(mad, "mad").examples(name)
    assert (found.agreed, found.both_raised, found.errors) == (4, 1, [])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "seen"),
    [
        ('test_that("a", expect_gt(mad(1:2), 0)); skip_if_not_installed("absent"); mad(1:9)', [[1, 2]]),
        ('test_that("a", { x <- c(1, 2, 9); expect_equal(mad(!!x), 1.4826) })', [[1, 2, 9]]),
        ('test_that("a", { withr::local_options(n = 3); mad(1:getOption("n")) })', [[1, 2, 3]]),
        ('test_that("a", { mad(1:2); quit() }); mad(1:9)', [[1, 2]]),
    ],
    ids=["a skip ends the file", "unquoting", "testthat's own packages", "quit"],
)  # fmt: skip
def test_a_testthat_file_runs_as_testthat_runs_it(script, code, seen):
    got = []
    pair = Pair(lambda x: got.append(list(x)) or mad(x), "stats::mad")
    assert pair.examples(script(code, "checks.R")).errors == []
    assert got == seen


def test_an_error_ends_its_test_and_is_counted(script):
    script("total <- function(x) sum(x)", "helper.R")
    code = 'test_that("a", { stop("here"); total(1:9) }); test_that("b", expect_gt(total(1:3), 9))'
    found = Pair(np.sum, "helper.R::total").examples(script(code, "test-total.R"))
    assert (found.calls, len(found.errors)) == (1, 1)
    assert re.match(r'"a": .*here', found.errors[0])


@pytest.mark.unix
def test_an_r_without_testthat_says_how_to_get_it(script, monkeypatch):
    # The tests' own R has no testthat, and stands for the user's.
    monkeypatch.setattr(examples, "with_package", lambda settings, name: settings)
    with pytest.raises(SetupError, match="The R package testthat is not"):
        Pair(mad, "mad").examples(script("mad(1:3)", "test-mad.R"))


def test_a_script_reads_the_user_s_files_and_changes_none(script, tmp_path):
    script("x\n1\n7\n", "data/a.csv")
    script("x\n2\n9\n", "b.csv")
    name = script(
        f"""mad(read.csv("../data/a.csv")$x); mad(read.csv("b.csv")$x)
        for (file in list.files("../data", full.names = TRUE)) mad(read.csv(file)$x)
        write.csv(cars, "../data/a.csv"); mad(read.csv("../data/a.csv")$speed)
        plot(1:3); pdf("plot.pdf"); plot(1:3); dev.off(); unlink("script.R")
        setwd("{tmp_path.as_posix()}"); cat("more", file = "b.csv", append = TRUE); saveRDS(1, "new.rds")
        mad(read.csv(file.path(getwd(), Sys.glob("data/*.csv")))$speed)""",
        "scripts/script.R",
    )

    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    before, found = files(), Pair(mad, "mad").examples(name)
    assert (found.agreed, found.errors) == (5, [])
    assert files() == before


def test_the_calls_are_made_on_copies_of_the_files_that_they_name(script, tmp_path):
    def take(path):
        total = np.loadtxt(path).sum() * float(Path("factor.txt").read_text())
        Path(path).unlink()
        Path("log.txt").write_text("Python was here")
        return total

    source = """take <- function(path) {
      on.exit({ file.remove(path); writeLines("R was here", "log.txt") })
      sum(scan(path)) * scan("factor.txt")
    }"""
    for name, text in {"notes.txt": "5", "factor.txt": "2", "work/beside.txt": "1 2"}.items():
        script(text, name)
    script(source, "take.R")
    # Only Linux keeps another program from the file.
    removal = "(function(x) system2('rm', x))" if sys.platform == "linux" else "file.remove"
    there = tmp_path.as_posix()
    calls = f"""writeLines("7 8", "notes.txt"); take("notes.txt"); take("beside.txt")
    take("../notes.txt"); {removal}("{there}/factor.txt"); unlink("{there}/take.R")"""
    name = script(calls, "work/calls.R")

    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    before = files()
    assert Pair(take, "take.R::take").examples(name).agreed == 3
    with pytest.raises(Disagreement, match=r"Python 31\.0, R 30\.0"):
        Pair(lambda path: take(path) + 1, "take.R::take", explain_seconds=3).examples(name)
    assert (files(), Path.cwd()) == (before, tmp_path)


def test_examples_leave_the_pair_s_session_alone(script):
    pair = Pair(abs, "function(x) if (exists('left')) 0 else abs(x)")
    assert pair.examples(script("left <- 1; abs(-2)"), of="abs").agreed == 1


def test_what_cannot_be_run_is_named(script, tmp_path):
    (tmp_path / "latin.R").write_bytes(b"mad(1:3)\n# caf\xe9\nmad(1:4)")
    pair = Pair(mad, "mad", timeout=2)
    for name, told in [
        ("none.R", "Cannot find the R file"),
        (script("mad(1:3))"), r"script\.R:1:9: unexpected"),
        ("latin.R", "not saved as UTF-8"),
        (script("repeat {}", "endless.R"), "timed out"),
    ]:
        with pytest.raises(SetupError, match=told):
            pair.examples(name)
    with pytest.raises(SetupError, match="no help page"):
        Pair(abs, script("f <- function(x) x") + "::f").examples()
    with pytest.raises(ValueError, match="of="):
        Pair(abs, "function(x) x").examples()


@pytest.mark.slow
def test_they_record_and_replay_in_a_checkout_that_has_moved(pytester, replay):
    folder = pytester.mkdir("here")
    (folder / "test_port.py").write_text(
        "import numpy as np\nfrom crossfoot import Pair\n"
        "pair = Pair(lambda x, na_rm=False: np.nanmedian(x), 'median')\n"
        "def test_page(): pair.examples()\n"
        "def test_script(): assert pair.examples('calls.R').agreed == 6\n"
        "def test_file(): Pair(np.loadtxt, 'function(f) scan(f)').examples('more.R', of='scan')\n"
        "def test_testthat(): assert pair.examples('test-median.R').agreed == 1\n"
    )
    files = {
        "calls.R": """source('more.R'); median(c(NA, rnorm(5)), na.rm = TRUE)
            cat(' 5', file = 'log.txt', append = TRUE); median(scan('log.txt'))
            median(scan('top.txt')); writeLines('An output', 'notes.txt')""",
        "more.R": "for (i in 1:3) median(scan('data.txt'))",
        "test-median.R": "test_that('a', expect_equal(median(scan('data.txt')), 2))",
        "data.txt": "1 2 9",
        "log.txt": "1 2",
        "../top.txt": "4 5",
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    pytester.runpytest_subprocess("--r-record").assert_outcomes(passed=4)
    moved = shutil.move(folder, pytester.path / "there")
    (moved / "notes.txt").write_text("A file that no call reads")
    replay().assert_outcomes(passed=4)
    for name, text in files.items():
        (moved / name).write_text(f"{text} ")
    (moved / "helper.R").touch()
    replay("-k", "script or testthat").stdout.fnmatch_lines(
        [
            "*stale: ../top.txt, calls.R, data.txt, log.txt, more.R has changed*",
            "*stale: data.txt, test-median.R, the list of helper* has changed*",
        ]
    )


def test_examples_that_an_earlier_release_recorded_still_replay(pytester, replay):
    recorded = Path(__file__).parent / "format_2_examples"
    shutil.copytree(recorded, pytester.path, dirs_exist_ok=True)
    replay("recorded.py").assert_outcomes(passed=3)
