"""The tests that the recordings here were made from. Neither may ever be changed."""

import numpy as np

from crossfoot import Pair, data_frame, matrix

EVERY_TYPE = """function() list(
  x = c(a = 0.1, b = NA, c = NaN, d = -Inf), n = c(1L, NA), b = c(TRUE, NA), s = c("a", NA),
  z = 1i, r = as.raw(7), m = diag(2), f = factor("u"), d = as.Date("2024-02-29"), none = NULL
)"""


def test_values():
    value = Pair(abs, EVERY_TYPE).r()
    assert (value["x"]["a"], value["x"]["d"], value["z"], value["r"]) == (0.1, -np.inf, 1j, b"\7")
    assert (list(value["b"]), list(value["s"]), list(value["f"])) == (
        [True, None],
        ["a", None],
        ["u"],
    )
    assert (value["m"].tolist(), str(value["d"]), value["none"]) == (
        [[1, 0], [0, 1]],
        "2024-02-29",
        None,
    )


def test_inputs():
    pair = Pair(lambda X, d: X.size + len(d), "function(X, d) length(X) + nrow(d)")
    assert pair.explore(matrix("n", 2), d=data_frame("n"), max_examples=4).agreed == 4
