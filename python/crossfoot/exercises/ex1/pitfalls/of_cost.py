"""Mistakes in counting rows and summing residuals. Most harm a descent as well as the cost."""

from collections.abc import Iterator, Sequence
from operator import itemgetter

import numpy as np

from crossfoot.core.values import Floats
from crossfoot.exercises.ex1.pitfalls.entry import Dials, Example, Pitfall
from crossfoot.exercises.ex1.pitfalls.probes import profit_cost, scaled_housing

_AT_ZERO = Example("cost at theta = 0", lambda: profit_cost(0, 0), itemgetter("cost"))
_AT_A_LINE = Example("cost at theta = (-1, 2)", lambda: profit_cost(-1, 2), itemgetter("cost"))
_ON_HOUSING = Example(
    "housing cost at theta = (340000, 110000, -7000)",
    lambda: scaled_housing("cost", theta=np.array([340_000.0, 110_000.0, -7_000.0])),
    itemgetter("cost"),
)
_SETS_M = r"\b[mnN]\s*(<-|=)[^=]"
_SQUARES = r"\*\*\s*2|\^\s*2|square|power"


def _hard_coded_rows(constants: Sequence[float]) -> Iterator[Dials]:
    for count in (97, 47):
        divisor: Dials = {"m": lambda X, count=count: count}
        # A loop to 97 fails on a shorter table, and leaves out the end of a longer one.
        loop = {"copes": lambda probe, count=count: len(probe.y) >= count, "rows": slice(count)}
        yield from (divisor, loop, loop | divisor)
        yield {"copes": lambda probe, count=count: len(probe.y) == count}


def _hard_coded_features(constants: Sequence[float]) -> Iterator[Dials]:
    for count in (1, 2):
        enough = {"copes": lambda probe, count=count: probe.features.shape[1] >= count}
        left_out = {"residuals": lambda X, y, theta, n=count + 1: X[:, :n] @ theta[:n] - y}
        for dials in ({"columns": count + 1}, {"columns": count + 1} | left_out, left_out):
            yield from (dials, dials | enough)
        yield {"copes": lambda probe, count=count: probe.features.shape[1] == count}
        yield {"copes": lambda probe, count=count: probe.features.shape[1] <= count}
    yield {"normalized": slice(2)}
    yield {"normalized": slice(2)} | enough


def _every_pair(X: Floats, y: Floats, theta: Floats) -> Floats:
    return np.asarray((X @ theta).reshape(len(y), -1) - y)


def _widening(recipe: object, X: Floats, y: Floats, theta: Floats, rate: float, _: int) -> Floats:
    return theta.reshape(len(theta), -1) - rate * X.T @ _every_pair(X, y, theta)


def _recycled_product(X: Floats, y: Floats, theta: Floats) -> Floats:
    return X * np.resize(theta, X.shape[::-1]).T - y[:, np.newaxis]


PITFALLS = (
    Pitfall(
        "length-counts-cells",
        ("cost", "descent"),
        "m counts the cells of X, not its rows.",
        """In R, length(X) of a matrix is its number of cells, 194 for the profit table and not 97,
        and so is X.size in numpy. The cost is divided by ncol(X). Theta is unharmed as long as the
        descent counts its own rows, so the fitted line looks right.""",
        "Use nrow(X) in R, or len(X) in Python.",
        "r",
        "m <- length(X)",
        "m <- nrow(X)",
        _AT_ZERO,
        [{"m": np.size}],
        r"length\(\s*[Xx]\w*\s*\)|\b[Xx]\w*\.size|size\(\s*[Xx]\w*\s*\)",
        in_exercise=True,
    ),
    Pitfall(
        "broadcast-residuals",
        ("cost", "descent"),
        "A flat array meets a column, and numpy forms every pair.",
        """Shape (m,) minus shape (m, 1) is an m by m table of every prediction against every
        target. numpy raises no error, and a sum over it is still one number.""",
        "Give both one shape, for instance with y.ravel() and theta.ravel().",
        "python",
        "residuals = X @ theta - y.reshape(-1, 1)",
        "residuals = X @ theta - y",
        _AT_A_LINE,
        [
            {"residuals": _every_pair, "slope": lambda X, pairs: X.T @ pairs.sum(axis=1)},
            {"residuals": _every_pair, "slope": lambda X, pairs: X.T @ pairs.sum(axis=0)},
            {"residuals": _every_pair, "total": lambda pairs: np.mean(pairs**2) * len(pairs)},
            {"residuals": _every_pair, "total": lambda pairs: np.sum(pairs**2, axis=0)},
            {"residuals": _every_pair, "total": lambda pairs: np.sum(pairs**2, axis=1)},
            {"residuals": _every_pair, "total": lambda pairs: pairs.T @ pairs},
            {"residuals": _every_pair, "total": lambda pairs: pairs @ pairs.T},
            {"slope": lambda X, residuals: X.sum(axis=0) * residuals.sum()},
            {"update": _widening},
        ],
        r"-\s*[yY]\b|\b[yY]\s*-|subtract",
        languages=("python",),
        in_exercise=True,
    ),
    Pitfall(
        "wrong-m",
        ("cost", "descent"),
        "The sum is divided by something other than the number of rows.",
        """m is the number of training examples. The usual stand-ins are the number of columns or
        parameters, m - 1, and 1. Writing 1 / 2 * m multiplies by m, where 1 / (2 * m) divides.""",
        "Take m from len(y) or nrow(X), and divide by (2 * m) in brackets.",
        "python",
        "m = X.shape[1]",
        "m = X.shape[0]",
        _AT_ZERO,
        [
            {"m": lambda X: X.shape[1]},
            {"m": lambda X: X.shape[1] - 1},
            {"m": lambda X: len(X) - 1},
            {"m": lambda X: len(X) + 1},
            {"m": lambda X: 1 / len(X)},
            {"m": lambda X: len(X) ** 2},
            # In a descent, a missing 1/m is told as a factor of the gradient.
            {"m": lambda X: 1, "rate": lambda probe: probe.alpha / len(probe.y)},
        ],
        rf"/\s*2\.?0?\s*\*\s*m\b | {_SETS_M} | /",
    ),
    Pitfall(
        "hard-coded-rows",
        ("cost", "descent", "normalize", "normal-equation"),
        "The function only works for a table of 97 rows, or of 47.",
        """The size of one of the course's tables is written into the function. It gives the
        course's figure, and a wrong one or an error for any other table.""",
        "Take the number of rows from the data: len(y) or nrow(X).",
        "r",
        "m <- 97",
        "m <- nrow(X)",
        _ON_HOUSING,
        _hard_coded_rows,
        r"\b(97|47|194|94|96|46)\b",
    ),
    Pitfall(
        "hard-coded-features",
        ("cost", "descent", "normalize", "normal-equation"),
        "A function for several features only handles a fixed number of them.",
        """The function spells out theta[0] and theta[1], or loops to a fixed count. That is fine
        for the single-variable part of the exercise, but not for the multi-variable part.""",
        "Use X @ theta or X %*% theta, or loop over all the columns.",
        "python",
        "predictions = theta[0] + theta[1] * X[:, 1]",
        "predictions = X @ theta",
        _ON_HOUSING,
        _hard_coded_features,
        r"range\((\d,\s*)?[23]\)|\b1:[23]\b | \[\s*[12]\s*[\],]|,\s*[12]\s*\] | \b[23]\b",
    ),
    Pitfall(
        "missing-half",
        ("cost",),
        "The cost is divided by m, not by 2m.",
        """That is the mean squared error, and twice the exercise's cost. The half is there to
        cancel the 2 in the gradient.""",
        "Divide by (2 * m).",
        "r",
        "sum(residuals^2) / nrow(X)",
        "sum(residuals^2) / (2 * nrow(X))",
        _AT_ZERO,
        [{"halves": 1}],
        r"mean|/",
    ),
    Pitfall(
        "square-of-sum",
        ("cost",),
        "The residuals are summed first and squared afterwards.",
        """Errors above and below the line then cancel, and any line through the middle of the
        data has no cost.""",
        "Square each residual inside the sum.",
        "r",
        "sum(residuals)^2 / (2 * nrow(X))",
        "sum(residuals^2) / (2 * nrow(X))",
        _AT_ZERO,
        [{"total": lambda residuals: np.sum(residuals) ** 2}],
        _SQUARES,
    ),
    Pitfall(
        "missing-square",
        ("cost",),
        "The residuals are summed without being squared.",
        """The cost is a sum of squares. In Python, * 2 doubles where ** 2 squares.""",
        "Square each residual: ** 2 in Python, ^2 in R.",
        "python",
        "return np.sum(residuals * 2) / (2 * len(y))",
        "return np.sum(residuals**2) / (2 * len(y))",
        _AT_ZERO,
        [
            {"total": np.sum},
            {"total": lambda residuals: -np.sum(residuals)},
            {"total": lambda residuals: 2 * np.sum(residuals)},
            {"total": lambda residuals: np.sum(np.abs(residuals))},
        ],
        r"sum|mean",
    ),
    Pitfall(
        "cost-not-summed",
        ("cost",),
        "The squared residuals are never added up.",
        """The function returns a cost for each row, or only the last row's because a loop assigns
        where it should add.""",
        "Sum the squared residuals into one number.",
        "r",
        "drop(residuals^2) / (2 * nrow(X))",
        "sum(residuals^2) / (2 * nrow(X))",
        _AT_ZERO,
        [
            {"total": np.square},
            {"total": lambda residuals: residuals[-1] ** 2},
            {"total": lambda residuals: residuals[0] ** 2},
            {"total": lambda residuals: np.outer(residuals, residuals)},
        ],
        _SQUARES,
    ),
    Pitfall(
        "skipped-row",
        ("cost", "descent", "normalize", "normal-equation"),
        "The first or the last row is left out.",
        """range(1, m) starts at the second row, because Python counts from 0. In R, 0:(m - 1) and
        1:m - 1 stop one row short.""",
        "Loop over range(m) in Python, or seq_len(m) in R.",
        "python",
        "for row in range(1, m):",
        "for row in range(m):",
        _AT_ZERO,
        [
            {"rows": rows} | divisor
            for rows in (slice(1, None), slice(-1))
            for divisor in ({}, {"m": lambda X: len(X) - 1})
        ],
        r"range\(\s*1\s*,|\b2:|-\s*1\s*\)|\[1:|:-1|\[-1 | \bfor\b",
    ),
    Pitfall(
        "elementwise-product",
        ("cost",),
        "X * theta multiplies cell by cell, and is not the matrix product.",
        """It gives a table the size of X where one prediction for each row belongs. * is the matrix
        product only for np.matrix.""",
        "Use X @ theta in Python, or X %*% theta in R.",
        "r",
        "residuals <- X * theta - y",
        "residuals <- X %*% theta - y",
        _AT_A_LINE,
        [
            {"residuals": lambda X, y, theta: X * theta - y[:, np.newaxis]},
            {"residuals": _recycled_product},
            {"residuals": lambda X, y, theta: _recycled_product(X, 0 * y, theta).sum(axis=1) - y},
        ],
        r"[Xx]\s*\*\s*\w|\w\s*\*\s*[Xx]\b",
    ),
)
