"""The exercise with a dial for each thing that people get wrong.

A pitfall is a setting of some dials, and predicts what a function with that mistake returns.
Mistakes on different dials combine.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from crossfoot.core.values import Floats
from crossfoot.exercises.ex1.pitfalls.probes import Output, Probe
from crossfoot.exercises.ex1.tables import design

# Takes the recipe, X, y, theta, the learning rate over m, and how many steps came before.
Update = Callable[["Recipe", Floats, Floats, Floats, float, int], Floats]


def all_at_once(
    recipe: "Recipe", X: Floats, y: Floats, theta: Floats, rate: float, step: int
) -> Floats:
    return theta - rate * recipe.slope(X, recipe.residuals(X, y, theta))


def one_by_one(
    recipe: "Recipe", X: Floats, y: Floats, theta: Floats, rate: float, step: int
) -> Floats:
    theta = theta.copy()
    for index in range(len(theta)):
        theta[index] = all_at_once(recipe, X, y, theta, rate, step)[index]
    return theta


def one_by_one_once_aliased(
    recipe: "Recipe", X: Floats, y: Floats, theta: Floats, rate: float, step: int
) -> Floats:
    """`theta = temp` makes the two one array, from the second step on."""
    return (one_by_one if step else all_at_once)(recipe, X, y, theta, rate, step)


def row_by_row(update: Update, undivided: bool) -> Update:
    def sweep(
        recipe: "Recipe", X: Floats, y: Floats, theta: Floats, rate: float, step: int
    ) -> Floats:
        rate *= len(y) if undivided else 1
        for row in range(len(y)):
            theta = update(recipe, X[row : row + 1], y[row : row + 1], theta, rate, step)
        return theta

    return sweep


@dataclass(frozen=True)
class Recipe:
    """With no dial turned, it is right."""

    # Where this is false the function breaks down, in no way that can be predicted.
    copes: Callable[[Probe], bool] = lambda probe: True
    # Where this is false it may do anything, even the right thing.
    applies: Callable[[Probe], bool] = lambda probe: True
    m: Callable[[Floats], float] = len
    rows: slice | None = None
    columns: int | None = None
    residuals: Callable[[Floats, Floats, Floats], Floats] = lambda X, y, theta: X @ theta - y
    stored: Callable[[Floats], Floats] = lambda values: values
    whole_start: bool = False

    total: Callable[[Floats], Any] = lambda residuals: np.sum(residuals**2)
    halves: float = 2

    slope: Callable[[Floats, Floats], Floats] = lambda X, residuals: X.T @ residuals
    update: Update = all_at_once
    rate: Callable[[Probe], float] = lambda probe: probe.alpha
    steps: Callable[[int], int] = lambda iterations: iterations
    # From the costs at the start and after each step. None is any of the accepted conventions.
    record: Callable[[Floats], Floats] | None = None

    centre: Callable[[Floats], Floats] = lambda features: features.mean(axis=0)
    spread: Callable[[Floats, int], Floats] = lambda features, ddof: features.std(0, ddof=ddof)
    spread_over: Callable[[Floats, Floats], Floats] = lambda figures, features: figures
    centre_over: Callable[[Floats, Floats], Floats] = lambda figures, features: figures
    normalized: slice | None = None

    cutoff: float = 0.0
    # Takes the queries, the features and ddof. None scales them as the features were.
    scale_queries: Callable[[Floats, Floats, int], Floats] | None = None

    def output(self, probe: Probe, ddof: int | None = None) -> Output:
        """Raises ValueError where the mistake itself would, for arrays that do not fit."""
        ddof = probe.ddof if ddof is None else ddof
        with np.errstate(all="ignore"):
            if probe.role == "cost":
                return {"cost": self.cost(probe.X, probe.y, probe.theta)}
            if probe.role == "normalize":
                return self._normalize(probe.features, ddof)
            if probe.role == "normal-equation":
                return {"theta": self._solve(probe.X[self.rows or slice(None)], probe)}
            if probe.role == "prediction":
                return {"predictions": self._predict(probe, ddof)}
            path = self.path(probe)
            costs = np.array([self.cost(probe.X, probe.y, theta) for theta in path])
            return {"theta": path[-1], "history": self.record(costs) if self.record else costs[1:]}

    def cost(self, X: Floats, y: Floats, theta: Floats) -> Any:
        rows, columns = self.rows or slice(None), slice(self.columns)
        residuals = self.residuals(X[rows, columns], y[rows], theta[columns])
        return self.total(residuals) / (self.halves * self.m(X))

    def path(self, probe: Probe) -> list[Floats]:
        """Theta at the start and after each step."""
        rows = self.rows or slice(None)
        X, y = probe.X[rows], probe.y[rows]
        rate = self.rate(probe) / self.m(probe.X)
        path = [np.trunc(probe.theta) if self.whole_start else probe.theta]
        for step in range(self.steps(probe.iterations)):
            theta = self.stored(self.update(self, X, y, path[-1], rate, step))
            if self.columns is not None:
                theta = np.concatenate([theta[: self.columns], path[-1][self.columns :]])
            path.append(theta)
        return path

    def _normalize(self, features: Floats, ddof: int) -> Output:
        sample = features[self.rows or slice(None)]
        means, sds = self.centre(sample), self.spread(sample, ddof)
        scaled = (features - self.centre_over(means, features)) / self.spread_over(sds, features)
        values, columns = features.copy(), self.normalized or slice(None)
        values[:, columns] = self.stored(scaled[:, columns])
        return {"values": values, "means": means, "sds": sds}

    def _solve(self, X: Floats, probe: Probe) -> Floats:
        y = probe.y[self.rows or slice(None)]
        if self.cutoff:
            return np.asarray(np.linalg.pinv(X.T @ X, self.cutoff) @ X.T @ y)
        return np.asarray(np.linalg.lstsq(X, y, rcond=None)[0])

    def _predict(self, probe: Probe, ddof: int) -> Floats:
        scaled = self._normalize(probe.features, ddof)
        start = np.zeros(probe.X.shape[1])
        descent = Probe(
            "descent", "", scaled["values"], probe.y, start, probe.alpha, probe.iterations
        )
        queries = (probe.queries - scaled["means"]) / scaled["sds"]
        if self.scale_queries is not None:
            queries = self.scale_queries(probe.queries, probe.features, ddof)
        return design(queries) @ self.path(descent)[-1]
