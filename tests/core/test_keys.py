import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossfoot.core.comparator import compare
from crossfoot.core.rules import Rules


def keyed(left, right, keys="id", **rules):
    return compare(pd.DataFrame(left), pd.DataFrame(right), Rules.of(keys=keys, **rules))


def told(findings):
    return [each.describe("Python", "R") for each in findings.differences]


def test_a_missing_row_hides_no_other_difference():
    left = {"id": ["a", "b", "c"], "x": [1.0, 2.0, 3.0]}
    assert told(keyed(left, {"id": ["d", "c", "a"], "x": [4.0, 3.5, 1.0]})) == [
        "rows: Python has id=b, R lacks it",
        "rows: Python lacks it, R has id=d",
        "x[id=c]: Python 3.0, R 3.5 (1 of 2 differ; relative gap 0.14, allowed rtol 1e-09)",
    ]


def test_duplicate_keys_never_agree():
    table = {"id": [1, 1, 2], "x": [1.0, 2.0, 3.0]}
    assert told(keyed(table, table)) == [
        "keys: Python repeats id=1, R repeats id=1 (a key must name one row)"
    ]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ([1, 2], [2.0, 1.0]),
        ([1, 2], ["2.0", "1.0"]),
        ([1, 2], pd.Categorical(["2", "1"])),
        ([0.1 + 0.2, 1.5], [1.5, 0.3]),
        ([1, np.nan], [None, "1"]),
        (["a", None], [None, "a"]),
        ([True, False], ["FALSE", "TRUE"]),
        ([2**62, 2**62 + 1], [2**62 + 1, 2**62]),
        ([2**62, 2**62 + 1], [str(2**62 + 1), str(2**62)]),
        ([10**30, 10**30 + 1], [10**30 + 1, 10**30]),
        ([10**30, 10**30 + 1], [f"{10**30 + 1}.0", "1e30"]),
        (np.array([2**63, 1], np.uint64), [1.0, 2.0**63]),
        (pd.array([2**62 + 1, None], "Int64"), pd.array([None, 2**62 + 1], "UInt64")),
        ([datetime.date(2024, 1, 2), None], [None, "2024-01-02"]),
        (pd.to_datetime(["2024-01-02", None]), pd.to_datetime([None, "2024-01-02"])),
        (pd.Categorical(["a", "b"]), pd.Categorical(["b", "a"], ["b", "a", "unused"])),
    ],
)
def test_a_key_matches_however_it_is_stored(ours, theirs):
    assert keyed({"id": ours, "x": [1, 2]}, {"id": theirs, "x": [2, 1]}).agrees
    assert not keyed({"id": ours, "x": [1, 2]}, {"id": theirs, "x": [1, 2]}).agrees


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (["1.1"], ["1.10"]),
        (["01"], ["1"]),
        ([None], ["NA"]),
        ([10**15], [10**15 + 1.0]),
        ([2**60 + 1], [2.0**60]),
        (np.array([2**64 - 2**60], np.uint64), [-(2**60)]),
        ([np.inf], ["1e999"]),
    ],
)
def test_other_keys_do_not_match(ours, theirs):
    (rows,) = keyed({"id": ours, "x": [1]}, {"id": theirs, "x": [1]}).keyed
    assert not len(rows.left.matched)


def test_lost_zeros_are_one_difference():
    left, right = {"id": [7, 10], "x": [1, 2]}, {"id": ["10", "007"], "x": [2, 1]}
    assert told(keyed(left, right)) == ["id: Python 7, R 007 (only one side has the leading zeros)"]
    assert keyed(left, right, ignore="id").agrees


def test_keys_may_be_in_the_index_or_in_a_nested_table():
    left = pd.DataFrame({"g": ["a", "b"], "h": [1, 2], "x": [1.0, 2.0]})
    ours, theirs = {"n": 2, "t": left.set_index(["g", "h"])}, {"n": 2, "t": left[::-1]}
    assert compare(ours, theirs, Rules.of(keys=["g", "h"])).agrees


def test_a_misspelt_key_is_a_difference():
    assert "has the columns ID" in told(keyed({"id": [1]}, {"id": [1]}, "ID"))[0]


_ROWS = st.lists(st.tuples(st.integers(0, 3), st.sampled_from("ab"), st.integers(0, 1)), min_size=1)


@given(_ROWS, _ROWS)
def test_every_row_is_matched_or_listed(left, right):
    findings = keyed(*(pd.DataFrame(x, columns=list("ijx")) for x in (left, right)), ["i", "j"])
    (rows,) = findings.keyed
    for side, table in zip(rows.sides, (left, right), strict=True):
        assert sorted([*side.matched, *side.unmatched]) == list(range(len(table)))
    assert [left[at][:2] for at in rows.left.matched] == [
        right[at][:2] for at in rows.right.matched
    ]
    assert not {left[at][:2] for at in rows.left.unmatched} & {
        right[at][:2] for at in rows.right.unmatched
    }
    is_unique = len({row[:2] for row in left}) == len(left)
    assert findings.agrees == (is_unique and sorted(left) == sorted(right))
