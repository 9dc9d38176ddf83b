"""These tests were recorded on Windows, where the R files and the data had CRLF line endings."""

import numpy as np

from crossfoot import Pair, vector


def test_files_and_text():
    pair = Pair(lambda x, name: [2 * x + 3, len(name)], "r/scaled.R::scaled")
    pair.check(1.5, "é日本")


def test_explore():
    Pair(np.cumsum, "cumsum").explore(vector(missing=False), max_examples=8)


def test_examples():
    assert Pair(np.median, "stats::median").examples("r/calls.R").agreed == 2
