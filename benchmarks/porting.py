"""The speed of `explore`, and of sending a large matrix to R."""

import contextlib

import numpy as np
from measure import alternately, in_process, report, seconds

from crossfoot import Pair, matrix, vector, weights


def explore() -> None:
    pair = Pair(lambda X, y, w: X.T @ (w * y), "function(X, y, w) drop(crossprod(X, w * y))")
    with contextlib.redirect_stdout(None):
        pair.explore(X=matrix("n", "p"), y=vector("n"), w=weights("n"))


large, rows = np.random.default_rng(0).normal(size=(1_000_000, 10)), Pair(len, "nrow")
explore()
ours, by_hand = alternately(lambda: seconds(explore), in_process("explore"))
sent, converted = alternately(lambda: seconds(lambda: rows.r(large), 3), in_process("large_matrix"))
met = [
    report("explore on 200 inputs, against Hypothesis and rpy2.robjects", ours, by_hand, 1),
    report("an 80 MB matrix to R, against rpy2.robjects", sent, converted, 1),
]
raise SystemExit(not all(met))
