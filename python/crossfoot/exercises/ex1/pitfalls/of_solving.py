"""Mistakes in the normal equation."""

import numpy as np

from crossfoot.exercises.ex1.pitfalls.entry import Example, Pitfall
from crossfoot.exercises.ex1.pitfalls.probes import (
    SQUARE_METRES_PER_FOOT,
    housing_in_two_units,
    housing_probe,
)

_HOUSE = np.array([1.0, 1650.0, 3.0])
_HOUSE_IN_TWO_UNITS = np.append(_HOUSE, 1650 * SQUARE_METRES_PER_FOOT)

PITFALLS = (
    Pitfall(
        "ginv-default-tolerance",
        ("normal-equation",),
        "ginv(t(X) %*% X) drops a real direction of the data.",
        """MASS::ginv treats singular values below 1.5e-8 of the largest as zero. Forming X'X
        squares their ratio, to 1.1e-8 for the housing table, so one is thrown away.""",
        "Use ginv(X) %*% y or lm.fit(X, y). With independent columns, tol = 0 works too.",
        "r",
        "MASS::ginv(t(X) %*% X) %*% t(X) %*% y",
        "MASS::ginv(X) %*% y",
        Example(
            "price by the normal equation",
            lambda: housing_probe("normal-equation"),
            lambda output: _HOUSE @ output["theta"],
        ),
        [{"cutoff": np.finfo(float).eps ** 0.5}],
        r"[gp]inv",
        in_exercise=True,
    ),
    Pitfall(
        "ginv-zero-tolerance",
        ("normal-equation",),
        "With tol = 0, ginv inverts rounding noise when columns depend on each other.",
        """tol = 0 mends the housing table. But give the area in square metres too, and X'X has a
        singular value that should be zero and is only noise. Its inverse swamps the answer, which
        then changes with the BLAS.""",
        "Use ginv(X) %*% y or lm.fit(X, y), or remove the redundant column.",
        "r",
        "MASS::ginv(t(X) %*% X, tol = 0) %*% t(X) %*% y",
        "MASS::ginv(X) %*% y",
        Example(
            "price with the area in square metres too",
            housing_in_two_units,
            lambda output: _HOUSE_IN_TWO_UNITS @ output["theta"],
        ),
        [{"copes": lambda probe: not probe.collinear}],
        r"tol\s*=",
        languages=("r",),
        in_exercise=True,
    ),
)
