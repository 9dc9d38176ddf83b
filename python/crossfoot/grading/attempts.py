"""An attempt accounts for a function: how it is called, what it assumes, and how it is read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np

from crossfoot.core.values import Floats
from crossfoot.exercises.ex1.pitfalls.diagnosis import RIGHT, matches
from crossfoot.exercises.ex1.pitfalls.probes import Probe, Role, probes
from crossfoot.exercises.ex1.pitfalls.recipe import Recipe
from crossfoot.exercises.ex1.sides import referee
from crossfoot.grading.conventions import Convention
from crossfoot.grading.outline import Definition, Outline, Reply
from crossfoot.grading.readings import Reading, readings
from crossfoot.grading.sandbox import Lost, Sandbox

_MOST_LOSSES = 2
_SKIPPABLE = 0.01
_UNTIL_CONVERGED = 50_000


class GaveUp(Exception):
    """The function hung or brought its process down, more than once."""


class Subject:
    """One of the learner's functions in one role. Each distinct call is made once."""

    def __init__(
        self,
        sandbox: Sandbox,
        outline: Outline,
        function: Definition,
        role: Role,
        muted: Sequence[int] = (),
    ) -> None:
        self.function, self.role, self.muted = function, role, muted
        self.reached = outline.reached(function)
        self.constants = list(dict.fromkeys(n for f in self.reached for n in f.constants))
        self.probes = [probe for probe in probes(role) if not probe.collinear]
        self.replies: dict[tuple[Convention, Probe], Reply] = {}
        self._sandbox = sandbox
        self._losses = 0

    def reply(self, convention: Convention, probe: Probe) -> Reply:
        if (convention, probe) not in self.replies:
            self.replies[convention, probe] = self._call(convention, _given(convention, probe))
        return self.replies[convention, probe]

    @property
    def errors(self) -> list[Reply]:
        return [reply for reply in self.replies.values() if reply.error]

    def mentions(self, *words: str) -> bool:
        code = " ".join(line for function in self.reached for line in function.code)
        return any(word in code for word in words)

    def _call(self, convention: Convention, probe: Probe) -> Reply:
        try:
            reply = self._sandbox.run(self.function, convention.inputs(probe), self.muted)
        except Lost as lost:
            self._losses += 1
            if self._losses >= _MOST_LOSSES:
                raise GaveUp(str(lost)) from None
            return Reply(error=str(lost))
        return reply


@dataclass(frozen=True)
class Assumed:
    """What a function fixes for itself, because it has no argument for it."""

    start: float | None = None
    alpha: float | None = None
    iterations: int | None = None
    ddof: int = 1

    def notes(self, role: Role) -> Iterator[str]:
        if role == "normalize":
            yield f"It uses the {'sample' if self.ddof else 'population'} standard deviation."
        if self.start is not None:
            yield f"It takes no theta, and starts from {self.start:g}."
        if self.alpha is not None:
            yield f"It takes no learning rate, and uses {self.alpha:g}."
        if self.iterations == _UNTIL_CONVERGED:
            yield "It takes no number of steps, and runs until it has converged."
        elif self.iterations is not None:
            yield f"It takes no number of steps, and makes {self.iterations}."


@dataclass(frozen=True, eq=False)
class Attempt:
    subject: Subject
    convention: Convention
    assumed: Assumed
    reading: Reading

    @property
    def probes(self) -> list[Probe]:
        """Those that can be handed over this way, and on which a fixed rate does not diverge."""
        single = self.convention.single_feature
        return [
            probe
            for probe in self.subject.probes
            if not (single and probe.features.shape[1] > 1)
            and (self.assumed.alpha is None or self.assumed.alpha * _curvature(probe) < 1.9)
        ]

    def posed(self, probe: Probe) -> Probe:
        """The problem that the function really solves when it is given this probe."""
        return _assuming(_given(self.convention, probe), self.assumed)

    def reply(self, probe: Probe) -> Reply:
        return self.subject.reply(self.convention, probe)

    def value(self, probe: Probe) -> Floats | None:
        value = self.reading.pick(self.reply(probe), probe)
        if (
            value is not None
            and self.reading.quantity == "theta"
            and self.convention.table.ones == "last"
        ):
            return np.roll(value, 1)
        return value

    def gives(self, probe: Probe, recipe: Recipe = RIGHT) -> bool:
        value = self.value(probe)
        if value is None:
            return False
        if self.assumed.iterations == _UNTIL_CONVERGED:
            return recipe is RIGHT and self.stopped_early(probe)
        if any(matches(value, expected) for expected in self._accepted(self.posed(probe), recipe)):
            return True
        return recipe is RIGHT and self.stopped_early(probe)

    def stopped_early(self, probe: Probe) -> bool:
        """Whether it is on the right path, where the cost had all but stopped falling."""
        value, posed = self.value(probe), self.posed(probe)
        if value is None or posed.role != "descent" or value.size != posed.theta.size:
            return False
        if not self.subject.mentions("break", "while", "repeat", "abs("):
            return False
        path, costs = _closed_form(posed)
        step = int(np.argmin(np.abs(path - value.ravel()).max(axis=1)))
        settled = step > 1 and costs[step - 1] - costs[step] < 2e-3 * max(1, costs[step])
        # Given a number of steps, it may only skip those that would change next to nothing.
        skipped = np.abs(path[-1] - path[step]).max() / np.abs(path[-1]).max()
        by_choice = step < posed.iterations - 1 and skipped < _SKIPPABLE
        by_choice |= self.assumed.iterations == _UNTIL_CONVERGED
        return bool(settled and by_choice and matches(value, path[step]))

    def _accepted(self, posed: Probe, recipe: Recipe) -> Iterator[Floats]:
        quantity = self.reading.quantity
        if quantity == "history":
            yield from accepted_histories(posed, recipe, recipe)
            return
        if recipe is RIGHT:
            expected = posed.exact[quantity]
        elif posed.role == "descent":
            with np.errstate(all="ignore"):
                expected = recipe.path(posed)[-1]
        else:
            expected = np.asarray(recipe.output(posed)[quantity])
        yield expected
        if self.subject.mentions("round("):
            # A cost is only looked at, but the other results are computed with.
            least = 2 if quantity == "cost" else 4
            yield from (expected.round(int(n)) for n in self.subject.constants if least <= n <= 9)


def accepted_histories(posed: Probe, steps: Recipe, cost: Recipe) -> list[Floats]:
    """The cost after each step, before each, or both. A recipe that records wrongly has one."""
    if steps is RIGHT and cost is RIGHT:
        costs = np.append(_first_cost(posed), posed.exact["history"])
    else:
        with np.errstate(all="ignore"):
            costs = np.array([cost.cost(posed.X, posed.y, theta) for theta in steps.path(posed)])
    return [steps.record(costs)] if steps.record else [costs[1:], costs[:-1], costs]


def attempts(subject: Subject, convention: Convention, pilot: Probe) -> Iterator[Attempt]:
    found = readings(subject.reply(convention, pilot), pilot, convention)
    for reading, assumed in product(found, _assumptions(subject, convention)):
        yield Attempt(subject, convention, assumed, reading)


def _assumptions(subject: Subject, convention: Convention) -> list[Assumed]:
    if subject.role != "descent":
        return [Assumed(ddof=ddof) for ddof in ((1, 0) if subject.role == "normalize" else (1,))]
    numbers = subject.constants
    rates = [number for number in numbers if 0 < number < 1][:4]
    counts = [int(number) for number in numbers if 10 <= number <= 20_000 and number % 1 == 0][:3]
    if subject.mentions("break", "while", "repeat"):
        counts.append(_UNTIL_CONVERGED)
    if not subject.mentions("for ", "for(", "while", "repeat"):
        counts = [1]
    return [
        Assumed(*choice)
        for choice in product(
            [None] if convention.form("theta", "slopes") else [0.0, 1.0],
            [None] if convention.form("alpha") else rates,
            [None] if convention.form("iterations") else counts,
        )
    ]


def _given(convention: Convention, probe: Probe) -> Probe:
    """Where the script passes integers, only whole numbers can be handed over."""
    theta = convention.form("theta")
    return _whole(probe, theta is not None and theta.integer, convention.table.integer)


@lru_cache(maxsize=512)
def _whole(probe: Probe, theta: bool, features: bool) -> Probe:
    if theta:
        probe = replace(probe, theta=np.round(probe.theta))
    return replace(probe, features=np.round(probe.features)) if features else probe


@lru_cache(maxsize=512)
def _assuming(probe: Probe, assumed: Assumed) -> Probe:
    if assumed == Assumed():
        return probe
    return replace(
        probe,
        theta=probe.theta if assumed.start is None else np.full(probe.X.shape[1], assumed.start),
        alpha=assumed.alpha or probe.alpha,
        iterations=assumed.iterations or probe.iterations,
        ddof=assumed.ddof,
    )


@lru_cache(maxsize=512)
def _first_cost(probe: Probe) -> float:
    return float(referee("cost", probe.X, probe.y, probe.theta))


def _curvature(probe: Probe) -> float:
    return float(np.linalg.norm(probe.X, 2) ** 2 / len(probe.y))


def _closed_form(probe: Probe) -> tuple[Floats, Floats]:
    """Every theta of the right descent and its cost, without a loop."""
    curvatures, axes = np.linalg.eigh(probe.X.T @ probe.X / len(probe.y))
    best: Any = np.linalg.lstsq(probe.X, probe.y, rcond=None)[0]
    with np.errstate(all="ignore"):
        left = (1 - probe.alpha * curvatures) ** np.arange(probe.iterations + 1)[:, np.newaxis]
        offsets = left * (axes.T @ (probe.theta - best))
        costs = RIGHT.cost(probe.X, probe.y, best) + offsets**2 @ curvatures / 2
        return best + offsets @ axes.T, costs
