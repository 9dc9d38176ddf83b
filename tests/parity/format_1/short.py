"""Explorations with fewer recorded inputs than were asked for. Neither may be recorded again."""

from hypothesis import strategies as st

from crossfoot import Pair, vector


def test_ran_out():
    assert Pair(lambda k: k * 2, "function(k) k * 2").explore(st.integers(1, 5)).agreed == 5


def test_cut_short():
    # It was recorded while the port lacked the + 1.
    Pair(lambda x: x.argsort().argsort() + 1, "rank").explore(vector("n", missing=False))
