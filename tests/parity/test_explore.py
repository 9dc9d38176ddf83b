import numpy as np
import pandas as pd
import pytest
from hypothesis import strategies as st

from crossfoot import (
    Disagreement,
    Pair,
    data_frame,
    factor,
    matrix,
    positive_definite,
    probabilities,
    vector,
    weights,
)
from crossfoot.parity.conditions import CONDITIONS
from crossfoot.parity.exploring.generators import EDGES


def failure(python, r, *args, **kwargs):
    with pytest.raises(Disagreement) as raised:
        Pair(python, r).explore(*args, **kwargs)
    assert len(str(raised.value).splitlines()) <= 25
    return raised.value.comparison


def generated(*args, **options):
    seen = []
    Pair(lambda *values: seen.append(values) or 1, "function(...) 1").explore(*args, **options)
    return seen


@pytest.mark.parametrize(
    ("python", "r", "argument", "edge", "phrase"),
    [
        (lambda x: x.argsort().argsort() + 1, "rank", vector(missing=False), "ties", "ties"),
        (lambda x: pd.Series(x).sum(), "sum", vector(), "missing", "missing values"),
        (lambda x: np.where(x == 0, 1, np.sign(x)), "sign", vector(), "zeros", "zeros"),
        (lambda x: np.round(x, 1), "function(x) round(x, 1)", vector(), "halves", "decimal halves"),
        (np.trunc, "as.integer", vector(), "large_integers", "large integers"),
        (np.linalg.pinv, "MASS::ginv", matrix(), "ill_conditioned", "bad conditioning"),
        (lambda x: len(x) - 1, "function(x) length(2:length(x))", vector(), "smallest", "the smallest sizes"),
    ],
    ids=lambda value: value if value in EDGES else "",
)  # fmt: skip
def test_an_edge_case_is_found_named_and_can_be_switched_off(python, r, argument, edge, phrase):
    comparison = failure(python, r, argument)
    assert (
        comparison.causes[0].sentence
        == f"It differs only with {phrase}; 200 ordinary inputs agree."
    )
    assert comparison.arguments[0].size <= 4
    assert Pair(python, r).explore(argument, without=edge).agreed > 100


def test_a_difference_on_ordinary_inputs_gets_its_cause():
    comparison = failure(np.std, "function(a) sd(a)", a=vector("n"))
    assert [cause.kind for cause in comparison.causes] == ["factor"]
    assert len(comparison.arguments["a"]) == 2


def test_strategies_and_constants_shrink_too():
    comparison = failure(
        lambda a, b: a // b, "function(a, b) trunc(a / b)", st.integers(-999, 999), 2
    )
    assert comparison.arguments == {0: -1, 1: 2}


def test_one_side_raising_is_a_difference():
    assert "failed" in str(
        failure(np.sum, "function(x) if (anyNA(x)) stop('NA') else sum(x)", vector())
    )


def test_a_crash_is_never_a_refusal():
    assert "quit" in str(failure(lambda x: 1 / 0, "function(x) quit()", vector(), max_examples=5))


@pytest.mark.parametrize(
    ("python", "r", "told"),
    [
        (lambda x: 1 / 0, "function(x) stop('no')", "raised on both sides"),
        (lambda x: np.nan, "function(x) NA", "only missing values"),
        (
            lambda x: (x * 3.3 / 3.3 - x + x * 1e-22).sum(),
            "function(x) sum(x * 7.7 / 7.7 - x)",
            "set aside",
        ),
    ],
)
def test_a_run_that_proves_little_fails(python, r, told):
    with pytest.raises(AssertionError, match=f"too few .*{told}"):
        Pair(python, r).explore(vector(), max_examples=30, without=EDGES, sizes={"n": 30})


def test_rounding_is_set_aside_and_counted():
    pair = Pair(lambda S: np.linalg.eigvalsh(S)[::-1], "function(S) svd(S)$d")
    result = pair.explore(positive_definite("p"))
    assert result.set_aside > 0
    assert result.agreed + result.set_aside == result.inputs == 200


def test_sizes_are_shared_and_each_kind_keeps_its_nature():
    columns = {"x": vector(), "g": factor(levels=["u", "v"]), "w": weights()}
    arguments = matrix("n", "p"), weights("n"), probabilities("p"), positive_definite("p")
    seen = generated(*arguments, data_frame("n", **columns), vector(3, positive=True))
    for X, w, p, S, frame, fixed in seen:
        assert X.shape == (len(w), len(p)) == (len(frame), len(S))
        assert (len(fixed), list(frame.g.cat.categories)) == (3, ["u", "v"])
        assert min(w.min(), p.min(), frame.w.min(), np.nan_to_num(fixed).min()) >= 0
        assert p.sum() == pytest.approx(1)
        assert np.array_equal(S, S.T)
        assert np.linalg.eigvalsh(S).min() > 0
    for condition in CONDITIONS.values():
        assert any(condition.present(X) for X, *_ in seen), condition.name
    rows = {len(X) for X, *_ in seen}
    assert (min(rows), len(rows) > 15) == (1, True)


def test_with_every_edge_case_off_inputs_are_ordinary():
    for (X,) in generated(matrix(**dict.fromkeys(EDGES, False)), sizes={"p": (2, 3)}):
        assert 2 <= X.shape[1] <= 3 < len(X)
        assert not any(condition.present(X) for condition in CONDITIONS.values())


def test_the_same_inputs_come_each_time():
    first, second = (generated(vector(), max_examples=20) for _ in range(2))
    assert [x.tobytes() for (x,) in first] == [x.tobytes() for (x,) in second]


@pytest.mark.parametrize("options", [{"without": "tie"}, {"sizes": {"m": 3}}, {"max_examples": 0}])
def test_a_misspelt_option_is_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        generated(vector("n"), **options)
    with pytest.raises(TypeError, match="no switch 'tie'"):
        vector(tie=False)
