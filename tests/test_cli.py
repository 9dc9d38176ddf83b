import json

import pytest

from crossfoot import cli
from crossfoot.ex1 import regression
from crossfoot.ex1.pitfalls.catalogue import PITFALLS


def test_ex1_prints_the_steps_then_the_pitfalls_and_the_versions(crossfoot):
    result = crossfoot("ex1")
    assert result.returncode == 0
    order = ["32.07273388", "293081.4643", "1.010811125", "caught length-counts-cells", "rpy2"]
    places = [result.stdout.index(text) for text in order]
    assert places == sorted(places)


def test_ex1_json_is_only_json(crossfoot):
    data = json.loads(crossfoot("ex1", "--json").stdout)
    assert data["agrees"] is True
    assert {"r", "rpy2", "numpy", "blas", "r_blas"} <= set(data["versions"])
    first = data["steps"][0]
    assert [first[side] for side in ("python", "r", "exact")] == pytest.approx([32.0727338774] * 3)
    assert [pitfall["caught"] for pitfall in data["pitfalls"]] == [True] * 8
    assert data["convention"]["factors"] == pytest.approx([(47 / 46) ** 0.5] * 2, rel=1e-14)


def test_a_difference_is_exit_1(monkeypatch, capsys):
    monkeypatch.setattr(regression, "cost", lambda X, y, theta: float("nan"))
    assert cli.main(["ex1", "--json"]) == 1
    data = json.loads(capsys.readouterr().out)
    assert (data["agrees"], data["steps"][0]["python"]) == (False, None)


def test_pitfalls_lists_and_explains(capsys):
    assert cli.main(["pitfalls"]) == 0
    listed = capsys.readouterr().out
    assert all(name in listed for name in PITFALLS)
    assert cli.main(["pitfalls", "length-counts-cells"]) == 0
    assert "wrong  16.0363669\n  right  32.0727339" in capsys.readouterr().out


def test_an_unknown_pitfall_is_exit_2(capsys):
    assert cli.main(["pitfalls", "missing-halve"]) == 2
    assert "Did you mean missing-half?" in capsys.readouterr().err
