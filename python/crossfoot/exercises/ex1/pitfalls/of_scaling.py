"""Mistakes in normalizing features, and in predicting from normalized ones."""

from operator import itemgetter

import numpy as np

from crossfoot.core.values import Floats
from crossfoot.exercises.ex1.pitfalls.entry import Example, Pitfall
from crossfoot.exercises.ex1.pitfalls.probes import housing_probe
from crossfoot.exercises.ex1.tables import HOUSE

_SECOND_HOUSE = Example(
    "the second house, normalized",
    lambda: housing_probe("normalize"),
    lambda output: output["values"][1],
)
_MEAN, _SD = r"[mM]ean", r"\bstd\b|\bsd\b|\bvar\b|max|ptp|range"


def _price(alpha: float, iterations: int, ddof: int) -> Example:
    return Example(
        f"price after {iterations} steps at alpha {alpha}",
        lambda: housing_probe(
            "prediction", alpha=alpha, iterations=iterations, queries=HOUSE, ddof=ddof
        ),
        itemgetter("predictions"),
    )


def _recycled(figures: Floats, features: Floats) -> Floats:
    """As R repeats a vector: down the first column, then down the next."""
    return np.resize(figures, features.shape[::-1]).T


def _sd_once_recycled(features: Floats, ddof: int) -> Floats:
    return np.asarray((features - _recycled(features.mean(axis=0), features)).std(0, ddof=ddof))


def _with_the_other_sd(queries: Floats, features: Floats, ddof: int) -> Floats:
    return np.asarray((queries - features.mean(axis=0)) / features.std(axis=0, ddof=1 - ddof))


def _overall_sd(features: Floats, ddof: int) -> Floats:
    return np.asarray(features.std(ddof=ddof))


def _column_range(features: Floats, ddof: int) -> Floats:
    return np.asarray(np.ptp(features, axis=0))


PITFALLS = (
    Pitfall(
        "mixed-standard-deviations",
        ("normalize", "prediction"),
        "The model is trained with one standard deviation, and the query scaled with the other.",
        """np.std divides by m. R's scale() and sd(), and the course's printed figures, divide by
        m - 1. Either convention is right and both converge to the same price, but a query must be
        scaled with the very figures that the training data was.""",
        "Keep the means and standard deviations from training, and scale the query with those.",
        "python",
        "queries = (queries - r_means) / r_sample_sds",
        "queries = (queries - means) / sds",
        _price(0.15, 50, ddof=0),
        [{"scale_queries": _with_the_other_sd}],
        _SD,
        in_exercise=True,
    ),
    Pitfall(
        "unscaled-query",
        ("prediction",),
        "The house is not normalized before predicting.",
        """Theta was fitted to features in standard deviations, so it reads 1650 as a house 1650
        standard deviations above the mean.""",
        "Take the training means off the query, and divide by the training standard deviations.",
        "r",
        "predictions <- predict_linear(add_intercept(queries), fit$theta)",
        "predictions <- predict_linear(add_intercept(scale(queries, means, sds)), fit$theta)",
        _price(0.1, 400, ddof=1),
        [{"scale_queries": lambda queries, features, ddof: queries}],
        r"predict|price",
        in_exercise=True,
    ),
    Pitfall(
        "normalize-whole-matrix",
        ("normalize",),
        "One mean or standard deviation is taken over the whole matrix.",
        """Without axis=0, np.mean and np.std mix square feet with bedrooms, as R's mean() and sd()
        do. The columns keep their different scales.""",
        "Take both by column: axis=0 in numpy, scale() in R.",
        "python",
        "means, sds = np.mean(features), np.std(features, ddof=ddof)",
        "means, sds = np.mean(features, axis=0), np.std(features, axis=0, ddof=ddof)",
        _SECOND_HOUSE,
        [
            {"centre": np.mean, "spread": _overall_sd},
            {"centre": np.mean},
            {"spread": _overall_sd},
            {"spread": lambda X, ddof: _overall_sd(X - X.mean(axis=0), ddof)},
        ],
        rf"(mean|std|sd)\(\s*\w*\s*\) | {_MEAN}",
    ),
    Pitfall(
        "normalize-skips-column",
        ("normalize",),
        "A column of features is left as it was.",
        """The loop starts at the second column, as if the first held the ones, or stops before the
        last.""",
        "Normalize every feature, and add the column of ones afterwards.",
        "python",
        "for column in range(1, features.shape[1]):",
        "for column in range(features.shape[1]):",
        _SECOND_HOUSE,
        [
            # With one column, R's 2:ncol(X) and 1:(ncol(X) - 1) count down.
            {"normalized": columns, "applies": lambda probe: probe.features.shape[1] > 1}
            for columns in (slice(1, None), slice(-1), slice(1))
        ],
        r"\bfor\b | 1:|-1",
    ),
    Pitfall(
        "recycled-means",
        ("normalize",),
        "X - colMeans(X) takes the means off down the columns, not across them.",
        """R repeats the shorter vector along the matrix's cells, column by column. Every other
        house has the mean number of bedrooms taken off its area.""",
        "Use scale(X), or sweep(X, 2, colMeans(X)).",
        "r",
        "values <- (features - means) / sds",
        "values <- scale(features, center = means, scale = sds)",
        _SECOND_HOUSE,
        [
            {"centre_over": _recycled, "spread_over": _recycled},
            {"centre_over": _recycled},
            {"spread_over": _recycled},
            {"centre_over": _recycled, "spread": _sd_once_recycled},
            {"centre_over": _recycled, "spread": _sd_once_recycled, "spread_over": _recycled},
        ],
        r"\w\s*-\s*[A-Za-z] | /",
        languages=("r",),
    ),
    Pitfall(
        "wrong-spread",
        ("normalize",),
        "The features are not divided by their standard deviation.",
        """Dividing by the variance, or by nothing, leaves the columns on different scales. Dividing
        by the range is a sound scaling, but it is not the exercise's and gives another theta.""",
        "Divide by np.std(X, axis=0) or sd().",
        "r",
        "sds <- apply(features, 2, var)",
        "sds <- apply(features, 2, sd)",
        _SECOND_HOUSE,
        [
            {"spread": lambda features, ddof: features.var(axis=0, ddof=ddof)},
            {"spread": lambda features, ddof: np.ones(features.shape[1])},
            {"spread": lambda features, ddof: features.max(axis=0)},
            {"spread": _column_range},
            {"spread": _column_range, "centre": lambda features: features.min(axis=0)},
        ],
        rf"{_SD} | {_MEAN}",
    ),
)
