"""Run a pitfall's wrong implementation, and see whether the harness catches it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from crossfoot.core.function import CallFailed, Implementation
from crossfoot.core.tolerance import Tolerance
from crossfoot.exercises.ex1.pitfalls import wrong
from crossfoot.exercises.ex1.pitfalls.diagnosis import MATCH_RTOL, Diagnosis, diagnose
from crossfoot.exercises.ex1.pitfalls.entry import Pitfall
from crossfoot.exercises.ex1.pitfalls.probes import Probe
from crossfoot.exercises.ex1.sides import python_side, r_side
from crossfoot.exercises.ex1.steps import Allowance, Answer, Step, compare_step
from crossfoot.runtimes.bundled import R_SOURCES
from crossfoot.runtimes.r_session import RSession

_ALLOWANCE = Allowance(Tolerance(MATCH_RTOL), "Above rounding, and below any known mistake.")


@dataclass(frozen=True)
class Demonstration:
    """`step` sets the wrong sample against the other language's right implementation."""

    pitfall: Pitfall
    step: Step
    diagnosis: Diagnosis | None

    @property
    def wrong(self) -> Answer:
        return self.step.answers[self.pitfall.sample_language]

    @property
    def caught(self) -> bool:
        """The sample's side was blamed, and this pitfall alone was named."""
        named = self.diagnosis.pitfalls if self.diagnosis else ()
        return self.pitfall.sample_language in self.step.guilty and named == (self.pitfall,)


def sample_side(pitfall: Pitfall, session: RSession) -> Implementation:
    if pitfall.sample_language == "python":
        return python_side(wrong)
    return r_side(session, R_SOURCES / "pitfalls.R")


def demonstrate(pitfall: Pitfall, session: RSession) -> Demonstration:
    probe, suspect = pitfall.example.probe(), sample_side(pitfall, session)
    wrong_value = _figure(pitfall, probe, suspect, pitfall.sample)
    # The textbook formula has no answer for dependent columns in either language.
    right_function = "least_squares" if probe.collinear else ""
    if pitfall.sample_language == "python":
        values = wrong_value, _figure(pitfall, probe, r_side(session), right_function)
    else:
        values = _figure(pitfall, probe, python_side(), right_function), wrong_value
    step = compare_step(
        pitfall.example.quantity, *values, pitfall.example.pick(probe.exact), _ALLOWANCE
    )
    # The diagnosis gets the function and the kind of input that it failed on, and no more.
    diagnosis = diagnose(
        suspect, pitfall.sample_language, probe.role, pitfall.sample, collinear=probe.collinear
    )
    return Demonstration(pitfall, step, diagnosis)


def _figure(pitfall: Pitfall, probe: Probe, side: Implementation, function: str) -> Any:
    try:
        output = probe.run(side, function)
    except CallFailed as failure:
        return failure
    return pitfall.example.pick({name: np.asarray(value) for name, value in output.items()})
