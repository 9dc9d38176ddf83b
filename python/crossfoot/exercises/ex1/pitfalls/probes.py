"""The inputs that a function is tried on: the course's tables, and others of other sizes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, Literal

import numpy as np

from crossfoot.core.function import Implementation
from crossfoot.core.values import Floats
from crossfoot.exercises.ex1.referee.precision import doubles
from crossfoot.exercises.ex1.sides import part, referee
from crossfoot.exercises.ex1.tables import HOUSE, design, housing, profit

Role = Literal["cost", "descent", "normalize", "normal-equation", "prediction"]
# What a function gave, by the name of each quantity.
Output = dict[str, Any]

# For each role, the function that plays it in both implementations, and the quantities it gives.
FUNCTIONS: dict[Role, tuple[str, tuple[str, ...]]] = {
    "cost": ("cost", ("cost",)),
    "descent": ("gradient_descent", ("theta", "history")),
    "normalize": ("normalize", ("values", "means", "sds")),
    "normal-equation": ("normal_equation", ("theta",)),
    "prediction": ("predict_by_descent", ("predictions",)),
}
SQUARE_METRES_PER_FOOT = 0.09290304


@dataclass(frozen=True, eq=False)
class Probe:
    role: Role
    label: str
    features: Floats
    y: Floats
    theta: Floats = field(default_factory=lambda: np.zeros(0))
    alpha: float = 0.0
    iterations: int = 0
    queries: Floats = field(default_factory=lambda: np.zeros(0))
    ddof: int = 1
    collinear: bool = False

    @cached_property
    def X(self) -> Floats:
        return design(self.features)

    def run(self, side: Implementation, function: str = "") -> Output:
        """What the side's function for this role gives, or another of its functions."""
        usual, quantities = FUNCTIONS[self.role]
        descent = self.alpha, self.iterations
        arguments = {
            "cost": (self.X, self.y, self.theta),
            "descent": (self.X, self.y, self.theta, *descent),
            "normalize": (self.features, self.ddof),
            "normal-equation": (self.X, self.y),
            "prediction": (self.features, self.y, self.queries, *descent, self.ddof),
        }[self.role]
        result = side(function or usual, *arguments)
        if self.role in ("cost", "normal-equation"):
            return {quantities[0]: result}
        return {name: part(result, name) for name in quantities}

    @cached_property
    def exact(self) -> dict[str, Floats]:
        return {name: doubles(value) for name, value in self.run(referee).items()}


def profit_cost(*theta: float) -> Probe:
    label = f"profit table, theta = ({theta[0]:g}, {theta[1]:g})"
    return Probe("cost", label, profit().features, profit().y, np.array(theta, float))


def profit_descent(iterations: int = 1500, alpha: float = 0.01) -> Probe:
    label = f"profit table, {iterations} steps at alpha {alpha}"
    return Probe("descent", label, profit().features, profit().y, np.zeros(2), alpha, iterations)


def housing_probe(role: Role, **settings: Any) -> Probe:
    return Probe(role, "housing table", housing().features, housing().y, **settings)


def scaled_housing(role: Role, **settings: Any) -> Probe:
    features = doubles(referee("normalize", housing().features)["values"])
    steps = "".join(f", {name} = {np.asarray(value).tolist()}" for name, value in settings.items())
    return Probe(role, f"normalized housing table{steps}", features, housing().y, **settings)


def housing_in_two_units() -> Probe:
    features = housing().features
    features = np.column_stack([features, features[:, 0] * SQUARE_METRES_PER_FOOT])
    label = "housing table with the area in square metres too"
    return Probe("normal-equation", label, features, housing().y, collinear=True)


@cache
def probes(role: Role) -> tuple[Probe, ...]:
    """Smallest first."""
    return tuple(sorted(_probes(role), key=lambda probe: (probe.features.size, probe.iterations)))


# Rows and features. 97 and 47 rows, and each small count of features, come more than once, so that
# a function that only works for one of them can be shown to. No table is square with its ones.
_SIZES = ((5, 1), (12, 1), (47, 1), (97, 1), (131, 1), (7, 2), (47, 2), (60, 2), (9, 3), (23, 5))


def _probes(role: Role) -> Iterator[Probe]:
    random = np.random.default_rng(1)
    for index, (rows, count) in enumerate(_SIZES):
        # Few decimals, so that a failing input can be read. None is whole or symmetric.
        features = np.round(random.normal(0.6, 1.3, (rows, count)), 2)
        y = np.round(3 + features @ random.uniform(-4, 6, count) + random.normal(0, 2, rows), 2)
        label = f"{rows} rows and {count} feature{'s' * (count > 1)}"
        theta = np.round(random.uniform(0.2, 2, count + 1) * (-1) ** np.arange(count + 1), 2)
        alpha, iterations = (0.07, 0.02, 0.045)[index % 3], (8, 11, 15, 10)[index % 4]
        if role == "normalize":
            features = np.round(features * 3.0 ** np.arange(1, count + 1) + 5, 2)
        queries = np.round(random.normal(1, 1, (1, count)), 2)
        ddof = int(role != "prediction")
        yield Probe(role, label, features, y, theta, alpha, iterations, queries, ddof)

    if role == "cost":
        yield from (profit_cost(0, 0), profit_cost(-1, 2))
        yield scaled_housing(role, theta=np.array([300_000.0, 90_000.0, -4_000.0]))
    elif role == "descent":
        yield profit_descent(20)
        yield scaled_housing(role, theta=np.zeros(3), alpha=0.1, iterations=13)
    elif role == "prediction":
        yield housing_probe(role, alpha=0.15, iterations=50, queries=HOUSE, ddof=0)
    else:
        yield housing_probe(role)
    if role == "normal-equation":
        yield Probe(role, "profit table", profit().features, profit().y)
        yield from _hard_tables(random)


def _hard_tables(random: np.random.Generator) -> Iterator[Probe]:
    """Tables scaled as badly as the housing table, and then with one column twice."""
    yield housing_in_two_units()
    for rows in (19, 33, 58, 71):
        area = np.round(random.uniform(1500, 6500, rows))
        features = np.column_stack([area, np.round(random.uniform(2, 5, rows), 1)])
        y = np.round(90_000 + features @ [140, -9000] + random.normal(0, 9000, rows))
        if rows < 50:
            yield Probe("normal-equation", f"{rows} rows of unscaled houses", features, y)
        twice = np.column_stack([features, area * random.uniform(0.05, 0.9)])
        label = f"{rows} rows with one column in two units"
        yield Probe("normal-equation", label, twice, y, collinear=True)
