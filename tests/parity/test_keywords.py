import numpy as np
import pytest

from crossfoot import Pair, vector

X = np.array([1.0, np.nan, 4.0])


def mean(x, na_rm=False):
    return np.nanmean(x) if na_rm else np.mean(x)


@pytest.mark.parametrize(
    "r",
    [
        "mean",
        "function(x, na.rm) mean(x, na.rm = na.rm)",
        "function(...) base::mean(...)",
        "function(x, na_rm, na.rm) mean(x, na.rm = na_rm)",
    ],
)
def test_na_rm_reaches_r_as_it_is_spelt_there(r):
    assert Pair(mean, r).check(X, na_rm=True).r == 2.5


def test_a_primitive_and_a_keyword_of_python():
    assert Pair(abs, "sum").r(X, na_rm=True) == 5
    assert Pair(abs, "dpois").r(0, lambda_=1) == pytest.approx(np.exp(-1))


def test_a_dotted_keyword_reaches_python_with_an_underscore():
    hidden = Pair(mean, "function(...) do.call(mean, list(...))")
    assert hidden.check(X, **{"na.rm": True}).python == 2.5
    assert hidden.explore(vector("n"), max_examples=20, **{"na.rm": True}).agreed
    Pair(lambda x, **given: mean(x, given["na.rm"]), "mean").check(X, **{"na.rm": True})


def test_a_failure_is_explained_and_written_out_in_each_spelling():
    told = str(Pair(lambda x, na_rm: 2 * mean(x, na_rm), "mean").compare(X, na_rm=True))
    assert "na_rm=True))" in told
    assert "na.rm = TRUE))" in told
    assert "Cause (factor)" in told
