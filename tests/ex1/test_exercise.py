"""The comparison itself: one test for each step, and one for each pitfall."""

import hashlib
import json
from decimal import Decimal

import numpy as np
import pytest

from crossfoot.exercises.ex1.exercise import run_steps, tasks
from crossfoot.exercises.ex1.pitfalls.catalogue import PITFALLS
from crossfoot.exercises.ex1.pitfalls.demonstration import demonstrate
from crossfoot.exercises.ex1.sides import python_side, r_side
from crossfoot.runtimes.bundled import FIXTURES

FIGURES = json.loads((FIXTURES / "figures.json").read_text())


def rounded_like(values, figures):
    pairs = zip(np.ravel(values), figures, strict=True)
    return [Decimal(value).quantize(Decimal(figure)) for value, figure in pairs]


@pytest.fixture(scope="module")
def steps(session):
    return {step.name: step for step in run_steps(python_side(), r_side(session))}


@pytest.mark.parametrize("name", [task.name for task in tasks()])
def test_step(steps, name):
    assert steps[name].verdict == "agree", str(steps[name])


@pytest.mark.parametrize("name", FIGURES["steps"])
def test_known_figure(steps, name):
    step, figures = steps[name], FIGURES["steps"][name]
    assert rounded_like(step.exact, figures) == [Decimal(figure) for figure in figures]


@pytest.mark.parametrize("name", PITFALLS)
def test_pitfall(session, name):
    shown = demonstrate(PITFALLS[name], session)
    assert [pitfall.name for pitfall in shown.diagnosis.pitfalls] == [name]
    assert shown.step.guilty == [PITFALLS[name].sample_language]
    assert shown.caught
    for which, figures in FIGURES["pitfalls"].get(name, {}).items():
        value = shown.wrong.value if which == "wrong" else shown.step.exact
        assert rounded_like(value, figures) == [Decimal(figure) for figure in figures]


@pytest.mark.parametrize(
    ("name", "digest"),
    [
        ("ex1data1.txt", "e69559fac1a2f68f704222629e603299bfa8aabfd88e81225e52e125484764a0"),
        ("ex1data2.txt", "c19f8051a03d4b73be5bb9a60ace1c2f24adba2947cc0028e0f184d5680d4d21"),
    ],
)
def test_table_is_the_courses(name, digest):
    assert hashlib.sha256((FIXTURES / name).read_bytes()).hexdigest() == digest
