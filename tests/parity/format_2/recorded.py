"""Recorded by version 0.2.0, which had fewer edge cases. Neither file may ever be changed."""

import numpy as np

from crossfoot import Pair, data_frame, positive_definite, probabilities, vector


def test_switches():
    pair = Pair(lambda x, p: x @ p, "function(x, p) sum(x * p)")
    assert pair.explore(vector(ties=False), probabilities(), max_examples=12).inputs == 12


def test_frame():
    assert Pair(len, "nrow").explore(data_frame(), max_examples=3).agreed == 3


def test_set_aside():
    pair = Pair(lambda S: np.linalg.eigvalsh(S)[::-1], "function(S) svd(S)$d")
    without = ["ties", "zeros", "large_integers", "smallest"]
    result = pair.explore(positive_definite(2), max_examples=7, without=without)
    assert result.set_aside > 0
