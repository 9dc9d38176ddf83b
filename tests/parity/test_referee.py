"""A referee says which side is wrong, and catches a bug that both share."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest

from crossfoot import Disagreement, Pair, matrix, vector

X = np.array([2.1, 3.4, 1.9, 7.5])
RIGHT_R, WRONG_R = "function(x) mean(x)", "function(x) mean(x) / 3"


def exact_mean(x):
    return sum(map(Fraction, x)) / len(x)


def third_of_the_mean(x):
    return np.mean(x) / 3


@pytest.mark.parametrize(
    ("python", "r", "wrong_side", "told"),
    [
        (np.mean, RIGHT_R, None, "Both agree with the referee. Correct digits: Python 1"),
        (third_of_the_mean, RIGHT_R, "python", "Python's value is the referee's divided by 3"),
        (np.mean, WRONG_R, "r", "R is wrong."),
        (third_of_the_mean, WRONG_R, "both", "Correct digits: Python 0.2, R 0.2."),
        (np.mean, "function(x) stop('no')", "r", "R 0.0."),
        (lambda x: np.mean(x) * (1 + 1e-6), RIGHT_R, "python", "Python 6.0"),
    ],
)
def test_the_wrong_side_is_named(python, r, wrong_side, told):
    comparison = Pair(python, r, referee=exact_mean).compare(X)
    assert (comparison.wrong_side, comparison.agrees) == (wrong_side, wrong_side is None)
    assert bool(comparison.differences) == (wrong_side is not None)
    assert told in str(comparison)


def test_a_shared_bug_fails_check_and_explore():
    pair = Pair(third_of_the_mean, WRONG_R, referee=exact_mean)
    with pytest.raises(Disagreement, match="agree with each other, but not with the referee"):
        pair.check(X)
    with pytest.raises(Disagreement, match="Both are wrong") as failure:
        pair.explore(vector("n"))
    assert failure.value.comparison.wrong_side == "both"


def test_mpmath_numbers_and_matrices_are_values():
    def exact(A):
        return {"inverse": mpmath.matrix(A.tolist()) ** -1, "det": mpmath.det(A.tolist())}

    def port(A):
        return {"inverse": np.linalg.inv(A), "det": np.linalg.det(A)}

    pair = Pair(port, "function(A) list(inverse = solve(A), det = det(A))", referee=exact)
    assert pair.check(np.array([[2.0, 1.0], [5.0, 7.0]])).wrong_side is None
    Pair(lambda A: A.sum(0), "colSums", referee=lambda A: [mpmath.fsum(c) for c in A.T]).explore(
        matrix(), max_examples=20
    )


def test_a_referee_that_raises_passes_nothing_and_blames_nobody():
    comparison = Pair(np.mean, RIGHT_R, referee=lambda x: 1 / 0).compare(X)
    assert (comparison.agrees, comparison.wrong_side) == (False, None)
    assert "The referee failed" in str(comparison)
    with pytest.raises(AssertionError, match="refused by the referee"):
        Pair(np.mean, RIGHT_R, referee=lambda x: 1 / 0).explore(vector("n"), max_examples=20)


def test_explore_counts_the_inputs_that_the_referee_refuses():
    tally = Pair(np.mean, RIGHT_R, referee=exact_mean).explore(vector("n"))
    assert 0 < tally.not_judged < tally.agreed
