"""An option of a library call is named when it makes the sides agree, and only then."""

import runpy

import numpy as np
import pandas as pd
import pytest
from scipy import spatial, stats
from sklearn.linear_model import LinearRegression
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from crossfoot import Pair, RWarning
from crossfoot.languages.r.function import RFunction

X = np.array([2.13, 3.41, 1.92, 7.57, 4.44, 5.21, 12.03, 6.38])
Y = np.array([1.26, 2.93, 3.12, 4.81, 9.57, 0.72, 5.98, 2.04])
WITH_NA = np.array([1.3, np.nan, 4.2, 2.9, 8.1])
TABLE = np.array([[12, 5], [7, 14]])
FRAME = pd.DataFrame({"x": X, "g": pd.Categorical([*"abab", None, "a", "b", None])})


def options(comparison):
    assert not comparison.agrees
    return [cause.sentence for cause in comparison.causes if cause.kind == "option"]


def spread(x):
    return np.quantile(x, 0.75) - np.quantile(x, 0.25)


CASES = {
    "a flag": (lambda x, y: stats.ttest_ind(x, y).pvalue, "function(x, y) t.test(x, y)$p.value", [X, Y[:5]], "stats.ttest_ind gets equal_var=False (test_options.py:"),
    "the function itself": (np.std, "sd", [X], "std gets ddof=1,"),
    "an array's method": (lambda x: x.var() + x.max(), "function(x) var(x) + max(x)", [X], "x.var gets ddof=1"),
    "a word": (lambda k, n: proportion_confint(k, n), "function(k, n) binom.test(k, n)$conf.int", [19, 73], 'method="beta"'),
    "a word given by position": (lambda x: stats.rankdata(x, "min"), "rank", [np.array([2.0, 1, 2, 7])], 'method="average"'),
    "every call in a helper": (lambda x: spread(x), "function(x) IQR(x, type = 6)", [X], 'each quantile gets method="weibull"'),
    "a listed word": (lambda p: multipletests(p)[1], 'function(p) p.adjust(p, "BH")', [X / 100], 'method="fdr_bh"'),
    "a constructor": (lambda x, y: LinearRegression().fit(x[:, None], y).coef_, "function(x, y) coef(lm(y ~ x - 1))[[1]]", [X, Y], "LinearRegression gets fit_intercept=False"),
    "a metric": (lambda X: spatial.distance.pdist(X), 'function(X) c(dist(X, "manhattan"))', [np.c_[X, Y]], 'metric="cityblock"'),
    "pandas": (lambda x: pd.Series(x).mean(), "mean", [WITH_NA], "skipna=False"),
    "a missing group": (lambda d: d.groupby("g", observed=True).x.sum().to_numpy(), "function(d) c(unname(tapply(d$x, addNA(d$g, TRUE), sum)))", [FRAME], "dropna=False"),
    "a table": (lambda t: stats.chi2_contingency(t)[1], "function(t) chisq.test(t, correct = FALSE)$p.value", [TABLE], "correction=False"),
    "two in one call": (lambda x: stats.kurtosis(x, bias=False), "function(x) mean((x - mean(x))^4) / mean((x - mean(x))^2)^2", [X], "bias=True"),
    "two calls": (lambda x: np.std(x) + np.quantile(x, 0.3), "function(x) sd(x) + sort(x)[ceiling(0.3 * length(x))]", [X], "np.std gets ddof=1"),
    "R's number": (lambda x: np.median(abs(x - np.median(x))), "mad", [X], "mad in R gets constant = 1,"),
    "R's flag": (np.nanmean, "function(x) mean(x)", [WITH_NA], "mean in R gets na.rm = TRUE (<code>:1)"),
    "R raises without it": (np.nanmedian, "function(x) quantile(x, 0.5)[[1]]", [WITH_NA], "quantile in R gets na.rm = TRUE"),
    "R's choice": (lambda x, y: stats.spearmanr(x, y)[0], "function(x, y) cor(x, y)", [X, Y], 'method = "spearman"'),
    "R's word in its code": (lambda X: [abs(X[0] - X[1]).max()], "function(X) dist(X)[1]", [np.c_[X, Y]], 'method = "maximum"'),
    "R's applied function": (lambda X: np.nanmedian(X, axis=0), "function(X) apply(X, 2, median)", [np.c_[WITH_NA, X[:5]]], "median in R gets na.rm = TRUE"),
    "two in R": (lambda x, y: stats.ranksums(x, y).pvalue, "function(x, y) wilcox.test(x, y)$p.value", [X, Y[:6]], "exact = FALSE and correct = FALSE"),
    "one on each side": (lambda x: x.std() + np.median(abs(x - np.median(x))), "function(x) sd(x) + mad(x)", [X], "ddof=1"),
    "a gap that collapses": (lambda x: stats.median_abs_deviation(x), "function(x) 1.4826 * median(abs(x - median(x)))", [X], 'but does not vanish, once stats.median_abs_deviation gets scale="normal"'),
    "only in the docstring": (lambda x: stats.gamma.fit(x)[0], "function(x) MASS::fitdistr(x, 'gamma')$estimate[[1]]", [X], "stats.gamma.fit gets floc=0"),
}  # fmt: skip


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_the_option_is_named(name):
    python, r, arguments, told = CASES[name]
    (sentence,) = options(Pair(python, r, explain_seconds=60).compare(*arguments))
    assert told in sentence


def test_helpers_in_files_are_reached_and_left_as_they_were(tmp_path):
    (tmp_path / "ref.R").write_text(
        "scale_of <- function(x) {\n  centred <- x - 1\n  mad(centred)\n}\nf <- function(x) scale_of(x) + max(x)\n"
    )
    pair = Pair(lambda x: np.median(abs(x - np.median(x))) + x.max(), f"{tmp_path}/ref.R::f")
    for _ in range(2):
        assert "mad in R gets constant = 1 (ref.R:3)" in options(pair.compare(X))[0]


def doubled_lower_tail(x, y):
    return 2 * stats.f.cdf(np.var(x, ddof=1) / np.var(y, ddof=1), len(x) - 1, len(y) - 1)


@pytest.mark.parametrize(
    ("python", "r", "arguments"),
    [
        # With six numbers, the midpoint happens to be R's answer.
        (lambda x: np.quantile(x, 0.3, method="lower"), "function(x) mean(sort(x)[2:3])", [X[:6]]),
        (doubled_lower_tail, "function(x, y) var.test(x, y)$p.value", [9 * X, Y[:6]]),
        (lambda x, y: np.arctan(y / x), "function(x, y) atan2(y, x)", [-X, Y]),
    ],
)
def test_what_holds_only_for_inputs_like_the_given_one_is_no_cause(python, r, arguments):
    comparison = Pair(python, r).compare(*arguments)
    assert (comparison.agrees, comparison.causes) == (False, [])


def test_calls_that_write_are_never_varied(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "port.py").write_text(
        "import numpy as np, pandas as pd\n"
        "written = set()\n"
        "def f(x):\n"
        "    frame = pd.DataFrame({'a': [2, 1]})\n"
        "    frame.to_csv('python.csv')\n"
        "    np.savetxt('python.txt', [1.0])\n"
        "    frame.sort_values('a')\n"
        "    written.add((open('python.csv').read(), open('python.txt').read(), frame.a[0]))\n"
        "    return np.mean(x)\n"
    )
    port = runpy.run_path("port.py")
    r = """function(x) {
      write.table(data.frame(a = 1), "r.txt")
      cat(readLines("r.txt"), "\\n", file = "seen.txt", append = TRUE)
      max(x)
    }"""
    assert options(Pair(port["f"], r).compare(X)) == []
    assert len(port["written"]) == len(set((tmp_path / "seen.txt").read_text().splitlines())) == 1
    made = {path.name for path in tmp_path.iterdir()}
    assert made == {"port.py", "python.csv", "python.txt", "r.txt", "seen.txt"}


@pytest.mark.parametrize(
    ("r", "keywords", "told"),
    [
        (
            "function(...) do.call(mean, list(...))",
            {"na_rm": True},
            "R's `...` swallowed na_rm. R spells it na.rm.",
        ),
        ("mean", {"skip": True}, "R's `...` swallowed skip: it has no effect"),
        ("function(x) mean(x, na_rm = TRUE)", {}, "R's mean swallowed na_rm (<code>:1)"),
    ],
)
def test_a_swallowed_keyword_is_pointed_out(r, keywords, told):
    assert told in str(Pair(lambda x, **_: np.nanmean(x), r).compare(WITH_NA, **keywords))


@pytest.mark.parametrize(
    ("r", "keywords"),
    [
        ("mean", {"trim": 0.2}),
        ("function(x, ...) mean(x, ...)", {"trim": 0}),
        ("function(x, ...) lm(x ~ absent, ...)", {"method": "model.frame"}),
    ],
    ids=["an effect", "the default", "an error either way"],
)
def test_a_keyword_that_is_passed_on_is_not_swallowed(r, keywords):
    assert "swallowed" not in str(Pair(lambda x, **_: 0, r).compare(X, **keywords))


def test_the_message_has_the_warnings_of_r():
    with pytest.warns(RWarning):
        comparison = Pair(lambda x, y: x, "`+`").compare(X, Y[:3])
    assert "R warned: longer object length" in str(comparison)


def test_an_option_must_hold_for_every_remainder_of_the_size():
    """Tukey's hinges are the midpoint quartiles except at 6, 10, 14, ... values."""
    pair = Pair(lambda x: stats.iqr(x), "function(x) diff(fivenum(x)[c(2, 4)])")
    assert options(pair.compare(np.random.default_rng(0).normal(size=16))) == []


@pytest.mark.slow
def test_a_value_that_crashed_r_is_not_tried_next_in_another_option(monkeypatch):
    crashed, adjusted = [], RFunction.adjusted

    def noting(function, call, adjustment, seconds):
        outcome = adjusted(function, call, adjustment, seconds)
        crashed.extend(edit.value for edit in adjustment.edits if outcome.status == "crash")
        return outcome

    monkeypatch.setattr(RFunction, "adjusted", noting)
    # R's stl divides by a window or a jump of 0, which is fatal on x86-64.
    r = "function(x) { stl(ts(c(x, x), frequency = 4), s.window = 7); sd(x) }"
    causes = (
        Pair(lambda x: x.std(ddof=1) + x[0], r, explain_seconds=90)
        .compare(np.arange(1.0, 13) ** 2)
        .causes
    )
    assert ([cause.kind for cause in causes], len(crashed)) == (["edit"], len(set(crashed)))
