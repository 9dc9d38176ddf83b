"""The baselines that use rpy2.robjects in process. Prints one timing for each line it reads."""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from rpy2 import robjects
from rpy2.robjects import numpy2ri

ROOT = Path(__file__).parents[1]


def cost() -> tuple[Callable[[], object], int]:
    robjects.r["source"](str(ROOT / "r" / "ex1.R"))
    function = robjects.globalenv["cost"]
    table = np.loadtxt(ROOT / "fixtures" / "ex1data1.txt", delimiter=",")
    # y is a column, because the converter makes a flat array non-conformable.
    X, y, theta = np.insert(table[:, :1], 0, 1, axis=1), table[:, 1:], np.array([-1.0, 2.0])
    return lambda: function(X, y, theta), 2000


def large_matrix() -> tuple[Callable[[], object], int]:
    X = np.random.default_rng(0).normal(size=(1_000_000, 10))
    return lambda: robjects.r["nrow"](X), 3


def explore() -> tuple[Callable[[], object], int]:
    from hypothesis import given, settings
    from hypothesis import strategies as st
    from hypothesis.extra.numpy import arrays

    function = robjects.r("function(X, y, w) drop(crossprod(X, w * y))")

    @settings(max_examples=200, deadline=None, database=None)
    @given(st.data())
    def test(data: st.DataObject) -> None:
        p = data.draw(st.integers(2, 5))
        n = data.draw(st.integers(p + 2, p + 19))
        X = data.draw(arrays(float, (n, p), elements=st.floats(-10, 10)))
        y = data.draw(arrays(float, n, elements=st.floats(-10, 10)))
        w = data.draw(arrays(float, n, elements=st.floats(0, 10)))
        np.testing.assert_allclose(X.T @ (w * y), function(X, y, w), rtol=1e-9, atol=1e-9)

    return test, 1


action, repeats = globals()[sys.argv[1]]()
with (robjects.default_converter + numpy2ri.converter).context():
    for _ in sys.stdin:
        start = time.perf_counter()
        for _ in range(repeats):
            action()
        print((time.perf_counter() - start) / repeats, flush=True)
