"""Generate data that a regression can be fitted to, including a logistic regression."""

from dataclasses import replace
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.random import Generator

from crossfoot.core.values import Floats
from crossfoot.parity.edge_cases import EDGE_CASES
from crossfoot.parity.exploring.generators import (
    LARGEST,
    Argument,
    ArgumentRequest,
    Size,
    new_argument,
)

Family = Literal["binomial", "poisson", "gaussian"]
# With fewer rows, a line often separates the classes, and then no estimate exists.
_FEWEST_ROWS = 40
_TRIES, _NEWTON_STEPS, _STEEPEST = 50, 12, 4


class Regression(NamedTuple):
    X: Argument
    y: Argument


def regression(
    rows: Size = "n", columns: Size = "p", *, family: Family = "binomial", **switches: bool
) -> Regression:
    """Return generators of a predictor matrix and of a response that depends on it.

    The matrix has no column of ones. Write `X, y = regression()`, and then `pair.explore(X, y)`.
    """

    def part(index: int, dimensions: tuple[Size, ...]) -> Argument:
        def make(request: ArgumentRequest) -> Floats:
            shape = request.shape([rows, columns])
            return _data(shape, family, np.random.default_rng([request.shared_seed, *shape]))[index]

        return _argument(
            f"regression.{Regression._fields[index]}", dimensions, family, switches, make
        )

    return Regression(part(0, (rows, columns)), part(1, (rows,)))


def regression_frame(
    rows: Size = "n", predictors: int = 2, *, family: Family = "binomial", **switches: bool
) -> Argument:
    """Generate data for a regression as one DataFrame, with the columns x1, x2, ... and y."""

    def make(request: ArgumentRequest) -> Any:
        import pandas as pd

        X, y = _data(request.shape([rows, predictors]), family, request.random)
        return pd.DataFrame({f"x{index}": x for index, x in enumerate(X.T, 1)} | {"y": y})

    made = _argument("regression_frame", (rows,), family, switches, make, f"{predictors}, ")
    return replace(made, width=max(_FEWEST_ROWS, 8 * predictors))


def _argument(
    kind: str, dimensions: tuple[Size, ...], family: str, switches: Any, make: Any, more: str = ""
) -> Argument:
    if family not in (families := get_args(Family)):
        raise ValueError(f"family cannot be {family!r}. Choose from: {', '.join(families)}.")
    made = new_argument(kind, dimensions, [LARGEST], switches, make, f"{more}family={family!r}")
    return replace(made, width=_FEWEST_ROWS, inherent=frozenset(EDGE_CASES))


def _data(shape: tuple[int, ...], family: Family, random: Generator) -> tuple[Floats, Floats]:
    for _ in range(_TRIES):
        X = random.normal(random.uniform(-1, 1, shape[1]), 1, shape)
        slopes = random.uniform(0.4, 1, shape[1]) * random.choice([-1, 1], shape[1])
        linear = random.uniform(-0.5, 0.5) + X @ slopes / np.sqrt(max(1, shape[1]))
        if family == "gaussian":
            return X, linear + random.normal(size=len(X))
        if family == "poisson":
            return X, random.poisson(np.exp(1 + linear / 2)).astype(float)
        y = (random.random(len(X)) < 1 / (1 + np.exp(-linear))).astype(float)
        if _logit_exists(X, y):
            break
    return X, y


def _logit_exists(X: Floats, y: Floats) -> bool:
    """Tell whether a logistic regression of `y` on `X` has a finite estimate of modest size.

    Newton's method is run to see, since its coefficients keep growing if the classes are separated.
    """
    design = np.column_stack([np.ones(len(X)), X])
    coefficients = np.zeros(design.shape[1])
    for _ in range(_NEWTON_STEPS):
        fitted = 1 / (1 + np.exp(-design @ coefficients))
        hessian = design.T * (fitted * (1 - fitted)) @ design
        coefficients += np.linalg.lstsq(hessian, design.T @ (y - fitted), rcond=None)[0]
        if np.abs(coefficients).max() > _STEEPEST:
            return False
    return True
