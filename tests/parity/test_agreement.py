"""What `Pair` calls equal, with values as each language really makes them."""

import numpy as np
import pandas as pd
import pytest

from crossfoot import Disagreement, Pair, vector

DIFFER = {
    "unsorted against sorted": (lambda: pd.Series([3.0, 1, 2], list("abc")), "sort(c(a = 3, b = 1, c = 2))", {}),
    "rows in another order": (lambda: pd.DataFrame({"x": [1.0, 2]}, ["a", "b"]), "data.frame(x = 2:1, row.names = c('b', 'a'))", {}),
    "years off by one": (lambda: pd.Series([2018, 2018, 2019]).value_counts(), "table(c(2019, 2019, 2020))", {}),
    "counts from 0": (lambda: pd.Series([0, 0, 1]).value_counts(), "c(table(c(1, 1, 2)))", {}),
    "groups from 0": (lambda: pd.Series([5.0, 6]).groupby(np.array([1, 0])).sum(), "tapply(c(5, 6), 2:1, sum)", {}),
    "keys off by one": (lambda: {0: 5, 1: 6}, "c('1' = 5, '2' = 6)", {}),
    "an index off by one": (lambda: pd.Series([5, 6], [10, 20]), "c('11' = 5, '21' = 6)", {}),
    "other row labels": (lambda: pd.DataFrame({"x": [1.0, 2]}, [2019, 2020]), "data.frame(x = 1:2, row.names = 2020:2021)", {}),
    "another column": (lambda: pd.DataFrame({"mean": [1.0]}), "cbind(sd = 1)", {}),
    "integers": (lambda: np.array([1700000000, 1700000001]), "c(1700000001L, 1700000000L)", {}),
    "integers with NA": (lambda: [1700000000, None], "c(1700000001L, NA)", {}),
    "an integer in a tuple": (lambda: (1700000000, 0.5), "list(1700000001L, 0.5)", {}),
    "ids under a loose rtol": (lambda: pd.DataFrame({"id": pd.array([100001, None]), "x": 1.0}), "data.frame(id = c(100002L, NA), x = 1)", {"rtol": 1e-4}),
    "values on the wrong names": (lambda: pd.Series([1, 2], ["a", "b"]), "c(a = 2, b = 1)", {"up_to": "order"}),
    "one element's sign": (lambda: {"a": 1.0, "b": 2.0}, "c(a = 1, b = -2)", {"up_to": "sign"}),
    "levels, with something else ignored": (lambda: pd.Categorical(["a", "b"], ["b", "a"]), "factor(c('a', 'b'))", {"ignore": "t"}),
    "ordered against unordered": (lambda: pd.Categorical(["a", "b"], ordered=True), "factor(c('a', 'b'))", {}),
    "NaN against NULL": (lambda: {"a": np.nan, "b": 1}, "list(a = NULL, b = 1)", {}),
}  # fmt: skip
AGREE = {
    "a filter": (lambda d: d[d.x > 0], "d[d$x > 0, , drop = FALSE]", {}),
    "a filter, as a matrix": (lambda d: d[d.x > 0], "as.matrix(d[d$x > 0, , drop = FALSE])", {}),
    "a sort": (lambda d: d.x.sort_values(), "sort(setNames(d$x, rownames(d)))", {}),
    "residuals": (lambda d: d.x[d.x > 0] - 3, "resid(lm(x ~ 1, d, subset = x > 0))", {"atol": 1e-12}),
    "rows left over from a merge": (lambda d: d.iloc[[2]], "data.frame(x = c(0, 3))[2, , drop = FALSE]", {}),
    "fields": (lambda d: {"b": 2, "a": 1}, "c(a = 1, b = 2)", {}),
    "columns": (lambda d: d.assign(a=1.0), "cbind(a = 1, x = d$x)", {}),
    "any order": (lambda d: pd.Series([2, 1], ["b", "a"]), "c(a = 1, b = 2)", {"up_to": "order"}),
    "an integer and a double": (lambda d: 3, "3 + 1e-12", {}),
    "None and NULL": (lambda d: {"a": None, "b": 1}, "list(a = NULL, b = 1)", {}),
    "ordered, with something ignored": (lambda d: pd.Categorical(["a"], ordered=True), "ordered('a')", {"ignore": "t"}),
}  # fmt: skip


@pytest.mark.parametrize(("python", "r", "options"), DIFFER.values(), ids=DIFFER)
def test_these_differ(python, r, options):
    comparison = Pair(python, f"function() {r}", explain_seconds=0, **options).compare()
    assert not comparison.agrees
    assert "failed" not in str(comparison)


@pytest.mark.parametrize(("python", "r", "options"), AGREE.values(), ids=AGREE)
def test_these_agree(python, r, options):
    assert Pair(python, f"function(d) {r}", **options).check(
        pd.DataFrame({"x": [2.0, -1, 3, -5, 4]})
    )


@pytest.mark.parametrize(
    ("python", "r", "told"),
    [
        (lambda: [True, False], "c(TRUE, NA)", "[1]: Python False, R NA"),
        (lambda: False, "NA", "value: Python False, R NA"),
        (lambda: 7, "8L", "value: Python 7, R 8"),
        (lambda: np.nan, "1", "value: Python NaN, R 1.0"),
    ],
)
def test_a_value_is_shown_as_its_type(python, r, told):
    assert told in str(Pair(python, f"function() {r}", explain_seconds=0).compare())


@pytest.mark.parametrize(
    ("in_python", "in_r"),
    [
        ("undefined", "stop('NA')"),
        ("x.absent", "stop('NA')"),
        ("__import__('absent')", "stop('NA')"),
        ("int('refused')", "undefined"),
        ("int('refused')", "absent(x)"),
        ("int('refused')", "stats::absent(x)"),
    ],
)
def test_a_bug_is_not_a_refusal(in_python, in_r):
    def port(x):
        return eval(in_python) if np.isnan(x).any() else x.sum()

    with pytest.raises(Disagreement, match="missing values"):
        Pair(port, f"function(x) if (anyNA(x)) {in_r} else sum(x)", explain_seconds=0).explore(
            vector("n"), max_examples=20
        )


@pytest.mark.unix
def test_a_saved_reproduction_is_private(tmp_path, monkeypatch):
    pair = Pair(np.std, "sd")
    comparison = pair.compare(np.random.default_rng(0).normal(size=400))
    monkeypatch.setenv("CROSSFOOT_CACHE", str(tmp_path))
    assert "reproductions" in str(comparison)
    modes = {path.stat().st_mode & 0o777 for path in tmp_path.rglob("*")}
    assert modes == {0o700, 0o600}


def test_escape_codes_in_a_message_stay_text():
    assert "\x1b" not in str(Pair(len, "function(x) stop(x)").compare("\x1b[2J"))
