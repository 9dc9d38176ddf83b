"""Mistakes in the steps of gradient descent."""

from collections.abc import Iterator, Sequence
from operator import itemgetter

import numpy as np

from crossfoot.exercises.ex1.pitfalls.entry import Dials, Example, Pitfall
from crossfoot.exercises.ex1.pitfalls.probes import profit_descent
from crossfoot.exercises.ex1.pitfalls.recipe import (
    all_at_once,
    one_by_one,
    one_by_one_once_aliased,
    row_by_row,
)

_THETA = Example("theta after 1500 steps", profit_descent, itemgetter("theta"))
_UPDATES_THETA = r"-=|(<-|=).*-.*\b(alpha|lr|rate|learning_?[rR]ate)\b | (<-|=).*-"
_LOOP = r"\b(for|while)\b"


def _fixed_iterations(constants: Sequence[float]) -> Iterator[Dials]:
    for count in dict.fromkeys([*constants, 1500, 400]):
        if count == int(count) and 2 <= count <= 20_000:
            yield {"steps": lambda iterations, count=int(count): count}


def _fixed_rate(constants: Sequence[float]) -> Iterator[Dials]:
    for alpha in dict.fromkeys([*constants, 0.01, 0.1]):
        if 0 < alpha <= 2:
            yield {"rate": lambda probe, alpha=alpha: alpha}


def _gradient_factor(constants: Sequence[float]) -> Iterator[Dials]:
    written = [factor for number in constants if number > 0 for factor in (number, 1 / number)]
    for factor in dict.fromkeys([2, 0.5, -1, -2, *written]):
        if factor != 1:
            yield {"rate": lambda probe, factor=factor: factor * probe.alpha}
    for factor in (1, 2, 0.5):
        yield {"rate": lambda probe, factor=factor: factor * probe.alpha * len(probe.y)}
    yield {"rate": lambda probe: probe.alpha**2}


def _history_off_by_one(constants: Sequence[float]) -> Iterator[Dials]:
    for pad in ((0, 1), (1, 0)):
        for kept in (slice(1, None), slice(-1), slice(1, -1), slice(2, None)):
            padded = {"record": lambda costs, kept=kept, pad=pad: np.pad(costs[kept], pad)}
            yield padded
            # A loop from 1 in Python, or from 2 in R, loses a step as well.
            yield padded | {"steps": lambda iterations: iterations - 1}
    yield {"record": lambda costs: costs[1:-1]}
    yield {"record": lambda costs: costs[2:]}
    yield {"record": lambda costs: np.roll(costs[1:], -1)}
    yield {"record": lambda costs: np.append(costs[1:], costs[-1])}


PITFALLS = (
    Pitfall(
        "sequential-update",
        ("descent",),
        "theta[0] is updated before theta[1]'s gradient is taken.",
        """All the parameters must move together, from the same old theta. In Python, temp = theta
        makes no copy, so writing to temp changes theta too. The descent still converges, which
        hides the mistake.""",
        "Compute the whole gradient first, and then update theta.",
        "python",
        "theta[j] -= alpha * (X @ theta - y) @ X[:, j] / len(y)",
        "theta = theta - alpha * X.T @ (X @ theta - y) / len(y)",
        _THETA,
        [{"update": one_by_one}, {"update": one_by_one_once_aliased}],
        rf"\w\[[^\]]+\]\s*(-=|(<-|=).*-) | {_UPDATES_THETA}",
        in_exercise=True,
    ),
    Pitfall(
        "integer-truncation",
        ("descent", "normalize"),
        "Results are written into an array of integers.",
        """np.array([0, 0]) holds integers, and so does a table of whole numbers. Assigning into it
        cuts off the fractions without a word, so a small step leaves theta at 0.""",
        "Make the array float: np.zeros(2), or astype(float).",
        "python",
        "theta = np.array([int(value) for value in theta])",
        "theta = np.array(theta, dtype=float)",
        _THETA,
        [
            {"stored": np.trunc},
            {"stored": np.trunc, "whole_start": True},
            {"slope": lambda X, residuals: np.trunc(X.T @ residuals / len(X)) * len(X)},
        ],
        r"\bint(32|64)?\b|\[\s*\[?0\s*\]?,\s*\[?0 | \]\s*-?=[^=]",
        languages=("python",),
        in_exercise=True,
    ),
    Pitfall(
        "per-row-update",
        ("descent",),
        "Theta is updated after each row, not after all of them.",
        """That is stochastic gradient descent. Batch descent sums the gradient over every row and
        then takes one step.""",
        "Move the update of theta out of the loop over the rows.",
        "python",
        "theta = theta - alpha * (row @ theta - target) * row / len(y)",
        "theta = theta - alpha * X.T @ (X @ theta - y) / len(y)",
        _THETA,
        [
            {"update": row_by_row(update, undivided)}
            for update in (all_at_once, one_by_one)
            for undivided in (False, True)
        ],
        _UPDATES_THETA,
    ),
    Pitfall(
        "gradient-factor",
        ("descent",),
        "The step is a multiple of alpha times the gradient.",
        """The gradient of the cost is X'(X theta - y) / m. With 2 / m, 1 / (2m), no m or the wrong
        sign, the descent runs at another learning rate than the one it was given.""",
        "Step by -alpha / m * X'(X theta - y).",
        "r",
        "gradient <- drop(crossprod(X, X %*% theta - y)) / (2 * nrow(X))",
        "gradient <- drop(crossprod(X, X %*% theta - y)) / nrow(X)",
        _THETA,
        _gradient_factor,
        rf"\b2\.?0?\s*[*/]|[*/]\s*2\b|0\.5 | {_UPDATES_THETA}",
    ),
    Pitfall(
        "loop-runs-once",
        ("descent",),
        "The descent takes one step, however many are asked for.",
        """In R, for (i in iterations) visits that one number. In Python the cause is usually a
        return inside the loop. Residuals computed once, or an update of a copy, do the same.""",
        "Loop over seq_len(iterations) or range(iterations), and return after the loop.",
        "r",
        "for (step in iterations) {",
        "for (step in seq_len(iterations)) {",
        _THETA,
        [{"steps": lambda iterations: 1}],
        rf"\bfor\s*\(\s*\w+\s+in\s+[\w.]+\s*\) | ^\s{{8,}}return|^\t\treturn | {_LOOP}",
    ),
    Pitfall(
        "hard-coded-iterations",
        ("descent",),
        "The number of steps is fixed, and the argument for it is ignored.",
        """It gives the course's figure when the fixed number happens to be the one asked for.""",
        "Loop over the function's own argument.",
        "python",
        "for step in range(1500):",
        "for step in range(iterations):",
        Example("theta after 100 steps", lambda: profit_descent(100), itemgetter("theta")),
        _fixed_iterations,
        rf"{_LOOP}.*\d\d | (<-|=)\s*\d\d+\s*$ | {_LOOP}",
    ),
    Pitfall(
        "hard-coded-rate",
        ("descent",),
        "The learning rate is fixed, and the argument for it is ignored.",
        """Every learning rate then draws the same curve.""",
        "Use the function's own alpha.",
        "r",
        "theta <- theta - 0.01 * gradient",
        "theta <- theta - alpha * gradient",
        Example("theta at alpha 0.02", lambda: profit_descent(alpha=0.02), itemgetter("theta")),
        _fixed_rate,
        rf"\.\d*[1-9]|\de-\d | {_UPDATES_THETA}",
    ),
    Pitfall(
        "history-off-by-one",
        ("descent",),
        "The cost history has an entry that is never filled, or lacks one.",
        """The history has one place more than the loop fills, or its index is off by one. A
        leftover 0 looks like a perfect fit in the plot.""",
        "Make one place for each step, and fill each.",
        "r",
        "history <- numeric(iterations + 1)",
        "history <- numeric(iterations)",
        Example("last cost in the history", profit_descent, lambda output: output["history"][-1]),
        _history_off_by_one,
        r"(?i)(hist|cost|J).*[+-]\s*1\b | (?i)hist",
    ),
    Pitfall(
        "iterations-off-by-one",
        ("descent",),
        "The descent takes one step too few, or one too many.",
        """range(1, n) has n - 1 steps, and R's 0:n has n + 1. After 1500 steps the first three
        digits of theta are the same, so the course's figure does not show it.""",
        "Loop over range(iterations) in Python, or seq_len(iterations) in R.",
        "r",
        "for (step in 0:iterations) {",
        "for (step in seq_len(iterations)) {",
        _THETA,
        [{"steps": lambda n: n - 1}, {"steps": lambda n: n + 1}],
        _LOOP,
    ),
)
