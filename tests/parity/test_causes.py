"""The right kind of cause is named, and none where the sides compute different things."""

import json
import subprocess

import numpy as np
import pandas as pd
import pytest

from crossfoot import Pair
from crossfoot.course.bundled import FIXTURES
from crossfoot.languages.r.installing.installation import locate
from crossfoot.languages.settings import load_settings
from crossfoot.processes.system import UTF8_LOCALE

CASES = json.loads((FIXTURES / "porting-cases.json").read_text())
X = np.array([[1.2, 7.1, 2.3], [4.4, 1.9, 8.2], [3.7, 6.3, 4.1], [9.6, 2.8, 5.9], [5.3, 8.4, 1.6]])
V = X[:, 0]


def defined(source):
    names = {}
    exec(source, names)
    return names["f"]


def kinds(comparison):
    """Besides an option, which may be the way to mend any of them."""
    assert not comparison.agrees
    assert "a fault in crossfoot" not in str(comparison)
    return [cause.kind for cause in comparison.causes if cause.kind != "option"]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::crossfoot.RWarning")
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_porting_case(case):
    arguments = {name: np.array(value, float)[()] for name, value in case["args"].items()}
    comparison = Pair(defined(case["python"]), case["r"]).compare(**arguments)
    assert kinds(comparison) == ([] if case["kind"] == "definition" else [case["kind"]])
    assert len(str(comparison).splitlines()) <= 25
    rules = {"rtol": case["matching_rtol"], "up_to": case.get("matching_up_to", ())}
    Pair(defined(case["matching_python"]), case["r"], **rules).check(**arguments)


@pytest.mark.parametrize(
    ("python", "r", "arguments", "kind", "told"),
    [
        (np.var, "var", [V], "factor", "divided by n/(n-1)"),
        (np.mean, "sum", [list(V)], "factor", "divided by n,"),
        (lambda x: [x.mean(), x.std()], "function(x) c(mean(x), sd(x))", [V], "factor", "sqrt"),
        (lambda x: x.std() ** 3, "function(x) sd(x)^3", [V], "factor", "^1.5"),
        (np.sum, "sum", [np.array([1e13, 0.1234, 0.5678, -1e13])], "rounding", "last-place"),
        (np.log10, "log", [2.5], "factor", "log(10)"),
        (np.argsort, "order", [V], "offset", "minus 1"),
        (np.ravel, "as.vector", [X], "layout", "reordered"),
        (lambda x: x.reshape(2, -1), "function(x) matrix(x, 2)", [X.ravel()[:6]], "layout", "other order"),
        (lambda x: np.sort(x)[::-1], "sort", [V], "layout", "reverse"),
        (lambda x: (x.max(), x.min()), "function(x) list(min(x), max(x))", [V], "layout", "reordered"),
        (lambda X: X.sum(axis=1), "colSums", [X], "argument", "transposed"),
        (lambda x, s: np.exp(-x / s) / s, "dexp", [V, 0.7], "argument", "inverted"),
        (lambda x, y: y - x, "function(x, y) x - y", [V, X[:, 1]], "argument", "swapped"),
        (lambda x: x.argsort().argsort() + 1, "rank", [np.array([2.0, 1, 2, 7])], "input", "ties"),
        (lambda d: d.x.mean(), "function(d) mean(d$x)", [pd.DataFrame({"x": [1.3, None, 4], "g": list("abc")})], "input", "missing"),
    ],
)  # fmt: skip
def test_a_cause_is_named(python, r, arguments, kind, told):
    comparison = Pair(python, r).compare(*arguments)
    assert set(kinds(comparison)) == {kind}
    assert told in comparison.causes[0].sentence


@pytest.mark.parametrize(
    ("python", "r", "arguments"),
    [
        (np.mean, "function(x) mean(range(x))", [V]),
        (np.sin, "function(x) cos(3 * x)", [0.4]),
        (lambda: 2, "function() 1", []),
        (lambda x: 2, "function(x) 1", [V]),
        (lambda x, k: x, "function(x, k) x * k", [V, 2.5]),
        (lambda x: 5 * x, "function(x) length(x)^2 / 5 * x + (length(x) == 5)", [V]),
        (lambda x: np.argsort(x) + 1, "rank", [np.array([3.1, 1.2, 2.3, 5.4, 4.6])]),
        (np.nanmax, "function(x) mean(range(x))", [np.array([1, np.nan, 3, 3, 9])]),
    ],
)
def test_no_cause_is_invented(python, r, arguments):
    comparison = Pair(python, r).compare(*arguments)
    assert (comparison.agrees, comparison.causes) == (False, [])


@pytest.mark.parametrize(
    ("python", "r", "are_positions"),
    [
        (np.argmax, "which.max", True),
        (lambda x: len(x) - 2, "function(x) length(x) - 1", False),
        (lambda x: (x > x.mean()).sum() - 1, "function(x) sum(x > mean(x))", False),
    ],
)
def test_only_positions_are_said_to_count_from_one(python, r, are_positions):
    (cause,) = Pair(python, r).compare(V).causes
    assert (cause.kind, "positions" in cause.sentence) == ("offset", are_positions)


def test_the_name_of_a_vector_does_not_make_its_length_a_number_of_columns():
    pair = Pair(lambda columns: columns.mean(), "function(columns) sum(columns)")
    assert "divided by n, where n is the length of columns" in str(pair.compare(columns=V))


def test_a_missing_label_is_an_edge_case():
    pair = Pair(lambda g: g == "oak", 'function(g) g == "oak"')
    (cause,) = pair.compare(pd.Categorical(["oak", "elm", None, "elm", "oak"])).causes
    assert "missing values" in cause.sentence


def ill_conditioned(seed):
    random = np.random.default_rng(seed)
    left, _, right = np.linalg.svd(random.normal(size=(30, 4)), full_matrices=False)
    return left * np.logspace(0, -6, 4) @ right, random.normal(size=30)


@pytest.mark.parametrize("seed", range(3))
def test_lost_digits_are_told_from_a_dropped_row(seed):
    def normal(X, y):
        return np.linalg.solve(X.T @ X, X.T @ y)

    r = "function(X, y) qr.solve(X, y, tol = 0)"
    comparison = Pair(normal, r).compare(*ill_conditioned(seed))
    assert (kinds(comparison), comparison.wrong_side) == (["precision"], "python")
    assert kinds(Pair(lambda X, y: normal(X[1:], y[1:]), r).compare(*ill_conditioned(seed))) == []


def test_rounding_never_passes_and_its_advice_does():
    def least_squares(X, y):
        return np.linalg.lstsq(X, y, rcond=0)[0]

    X, y = ill_conditioned(0)
    X[:, 0] = X[:, 1] + X[:, 0] / 1000
    r = "function(X, y) qr.solve(X, y, tol = 0)"
    comparison = Pair(least_squares, r, rtol=1e-12).compare(X, y)
    assert (kinds(comparison), comparison.wrong_side) == (["rounding"], None)
    rtol = float(comparison.causes[0].sentence.split("rtol=")[1].split(",")[0])
    Pair(least_squares, r, rtol=rtol).check(X, y)


@pytest.mark.parametrize(
    ("python", "r", "x"),
    [
        (lambda x: np.floor(x + 0.5).sum(), "function(x) sum(round(x))", np.arange(40) + 0.5),
        (lambda x: np.ceil(x) - 1, "floor", np.array([1.0, 2.0, 3.0])),
        (lambda x: (x >= 1.5).sum(), "function(x) sum(x > 1.5)", np.array([0.2, 1.5, 3.1])),
    ],
)
def test_a_step_is_not_rounding(python, r, x):
    assert "rounding" not in kinds(Pair(python, r).compare(x))


def test_an_exact_zero_against_squared_noise_is_rounding():
    def squared_residual(x):
        return np.sum(x * 3.3 / 3.3 - x) ** 2

    pair, random = Pair(squared_residual, "function(x) 0"), np.random.default_rng(0)
    comparisons = [pair.compare(random.normal(size=8)) for _ in range(20)]
    assert {tuple(kinds(each)) for each in comparisons if not each.agrees} == {("rounding",)}


def test_a_model_object_compares_by_path_and_by_name():
    def fit(d):
        A = np.column_stack([d.x2, d.x1, np.ones(len(d))])
        beta = np.linalg.lstsq(A, d.y, rcond=None)[0] * [1.01, 1, 1]
        return {
            "df.residual": len(d) - 3,
            "coefficients": pd.Series(beta, ["x2", "x1", "(Intercept)"])[::-1],
        }

    table, r = pd.DataFrame(X, columns=["x1", "x2", "y"]), "function(d) lm(y ~ x1 + x2, d)"
    only = ["coefficients", "df.residual"]
    comparison = Pair(fit, r, only=only).compare(table)
    assert [difference.path for difference in comparison.differences] == ['coefficients["x2"]']
    assert "These agree: df.residual" in str(comparison)
    Pair(fit, r, only=only, rtol={'coefficients["x2"]': 0.02}).check(table)
    assert len(str(Pair(fit, r).compare(table)).splitlines()) <= 25


@pytest.mark.parametrize("rows", [2, 900])
def test_the_reproductions_run_and_give_each_sides_value(rows, capsys, tmp_path):
    label = 'a "quoted\\" é\n'
    table = pd.DataFrame(
        {"x": np.arange(rows) / 7, "g": pd.Categorical([label, None] * (rows // 2))}
    )
    r = "function(d, m) {\n  # total\n  sum(d$x, m, nchar(levels(d$g)), na.rm = TRUE)\n}"
    comparison = Pair(lambda d, m: d.x.sum() + len(d.g[0]) + 1, r).compare(
        table, m=[[1, None], [3, 4]]
    )
    lines = str(comparison).splitlines()
    assert len(lines) <= 25

    exec(
        lines[lines.index("To reproduce in Python:") + 1].strip(),
        {"f": lambda d, m: d.equals(table)},
    )
    assert capsys.readouterr().out == "True\n"
    (tmp_path / "paste.R").write_text(lines[lines.index("To reproduce in R:") + 1], "utf-8")
    found = locate(load_settings())
    environment = found.environment() | {"LC_ALL": UTF8_LOCALE}
    printed = subprocess.check_output(
        [found.rscript, tmp_path / "paste.R"], env=environment, text=True
    )
    assert float(printed.split()[1]) == pytest.approx(comparison.r, rel=1e-6)


def test_a_frame_whose_numbers_happen_to_be_symmetric():
    frame = pd.DataFrame({"a": [1.5, 2.5], "b": [2.5, 4.5]})
    comparison = Pair(lambda d: 2 * d.a.sum(), "function(d) sum(d$a)").compare(frame)
    assert [cause.kind for cause in comparison.causes] == ["factor"]
