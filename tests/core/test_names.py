import pandas as pd
import pytest

from crossfoot.core.comparator import compare
from crossfoot.core.rules import Rules
from crossfoot.core.values import RArray

TERMS = Rules.of(up_to="term names")


def named(**values):
    return RArray(list(values.values()), {"names": list(values)})


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("Intercept", "(Intercept)"),
        ("const", "(Intercept)"),
        ("g[T.b]", "gb"),
        ("g[a]", "ga"),
        ("C(g)[T.b]", "gb"),
        ("C(cyl)[T.6.0]", "factor(cyl)6"),
        ("C(g, Treatment(reference='c'))[T.b]", 'relevel(factor(g), ref = "c")b'),
        ("g[T.b]:x", "x:gb"),
        ("flag[T.True]", "flagTRUE"),
        ("np.log(x)", "log(x)"),
        ("I(x ** 2)", "I(x^2)"),
        ('Q("dose mg")', "`dose mg`"),
        ("age[T.(20, 40]]", "age(20,40]"),
    ],
)
def test_terms_match_in_any_order(ours, theirs):
    right = named(**{"z": 2.0, theirs: 1.0})
    for container in (pd.Series, dict):
        assert compare(container({ours: 1.0, "z": 2.0}), right, TERMS).agrees
        assert not compare(container({ours: 2.0, "z": 1.0}), right, TERMS).agrees
        assert not compare(container({ours: 1.0, "z": 2.0}), right).agrees


@pytest.mark.parametrize("ours", ["g[T.c]", "h[T.b]", "C(g, Sum)[S.b]", "g[T.b]:x"])
def test_other_terms_do_not_match(ours):
    assert not compare(pd.Series({ours: 1.0}), named(gb=1.0), TERMS).agrees


def test_terms_match_on_both_axes_and_in_a_key_column():
    ours, theirs = ["g[T.b]", "Intercept"], ["(Intercept)", "gb"]
    left = pd.DataFrame([[1.0, 2.0], [3.0, 4.0]], ours, ours)
    assert compare(left, RArray([[4.0, 3.0], [2.0, 1.0]], {"dimnames": [theirs] * 2}), TERMS).agrees
    tidy = pd.DataFrame({"term": ours, "b": [1, 2]}), pd.DataFrame({"term": theirs, "b": [2, 1]})
    assert compare(*tidy, Rules.of(up_to="term names", keys="term")).agrees


def test_rename_reaches_fields_labels_and_keys():
    left = {"params": pd.Series({"x1": 1.0}), "t": pd.DataFrame({"k": ["x1"], "se": [2.0]})}
    right = {"coef": named(dose=1.0), "t": pd.DataFrame({"term": ["dose"], "sd": [2.1]})}
    rename = {"params": "coef", "x1": "dose", "se": "sd", "k": "term"}
    assert compare(left, right, Rules.of(rtol={"t$sd": 0.1}, keys="k", rename=rename)).agrees
    assert not compare(left, right, Rules.of(keys="k", rename=rename)).agrees


@pytest.mark.parametrize(
    ("names", "rules"),
    [
        (["g[T.b]", "gb"], TERMS),
        (["g[T.b]", "C(g)[T.b]"], TERMS),
        (["a", "gb"], Rules.of(rename={"a": "gb"})),
        (["a", "g[T.b]"], Rules.of(rename={"a": "gb"}, up_to="term names")),
    ],
)
@pytest.mark.parametrize("count", [1, 2])
def test_names_that_collide_never_agree(names, rules, count):
    right = RArray([1.0] * count, {"names": ["gb"] * count})
    for left in (pd.Series(1.0, names), dict.fromkeys(names, 1.0)):
        assert "cannot stand for one" in compare(left, right, rules).differences[0].detail
