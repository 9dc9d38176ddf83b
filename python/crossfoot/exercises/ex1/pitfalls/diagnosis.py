"""Name a function's mistakes from its outputs alone."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from crossfoot.core.function import CallFailed, Implementation
from crossfoot.core.tolerance import Tolerance
from crossfoot.core.values import Floats
from crossfoot.exercises.ex1.pitfalls.catalogue import PITFALLS
from crossfoot.exercises.ex1.pitfalls.entry import Dials, Pitfall
from crossfoot.exercises.ex1.pitfalls.probes import Output, Probe, Role, probes
from crossfoot.exercises.ex1.pitfalls.recipe import Recipe
from crossfoot.exercises.ex1.sides import Language

# Says whether what the suspect gave for a probe is what a recipe gives.
Matcher = Callable[[Probe, Recipe], bool]

RIGHT = Recipe()
# On the probes, rounding stays below 1e-9 and the smallest known mistake is above 1e-4. The gap
# also admits single precision.
MATCH_RTOL = 2e-6
# Any two numbers differ by some factor, so one input proves nothing.
_FEWEST_INPUTS = 2
_LONG_DESCENT = 50


def matches(value: Floats, expected: Floats) -> bool:
    """Equal but for rounding. Elements far below the largest are the remains of a cancellation."""
    if value.size != np.size(expected) or not value.size:
        return False
    largest = np.abs(expected, where=np.isfinite(expected), out=np.zeros(np.shape(expected))).max()
    tolerance = Tolerance(MATCH_RTOL, MATCH_RTOL * float(largest) / 20)
    return bool(tolerance.allows(value.ravel(), np.ravel(expected)).all())


@dataclass(frozen=True)
class Explanation:
    pitfalls: tuple[Pitfall, ...]
    recipe: Recipe
    inputs: int


def explain(
    tried: Sequence[Probe],
    matcher: Matcher,
    language: Language,
    constants: Sequence[float] = (),
    source: Sequence[str] = (),
    together: int = 2,
    role: Role | None = None,
    broke: Callable[[Probe], bool] = lambda probe: False,
) -> Explanation | None:
    """The fewest pitfalls that reproduce a wrong function's output on every input it copes with.

    At most `together` are combined. They are those of the probes' role, unless `role` is given.
    `broke` says whether it raised for a probe, or gave no whole set of finite numbers.
    """
    role = role or tried[0].role
    candidates = [p for p in PITFALLS.values() if role in p.roles and language in p.languages]
    # Where two mistakes give the same outputs, the one that the source hints at comes first.
    candidates.sort(key=lambda pitfall: not pitfall.is_hinted(source))
    for pitfalls, dials in _combinations(candidates, constants, together):
        recipe = replace(RIGHT, **dials)
        if inputs := _reproduced(tried, matcher, recipe, broke):
            return Explanation(pitfalls, recipe, inputs)
    return None


def _combinations(
    candidates: Sequence[Pitfall], constants: Sequence[float], together: int
) -> Iterator[tuple[tuple[Pitfall, ...], Dials]]:
    forms = [(pitfall, dials) for pitfall in candidates for dials in pitfall.dials(constants)]
    # The more a form predicts, the better its evidence: a history is more, a breakdown less.
    forms.sort(key=lambda form: ("copes" in form[1], "record" not in form[1]))
    for pitfall, dials in forms:
        yield (pitfall,), dials
    for (first, one), (second, other) in combinations(forms if together > 1 else (), 2):
        if first is second or one.keys() & other.keys():
            continue
        # Thousands of steps for each of a hundred partners would take too long.
        long = (one | other).get("steps", RIGHT.steps)(1) > _LONG_DESCENT
        if not long or "hard-coded-rate" in (first.name, second.name):
            yield (first, second), one | other


def _reproduced(
    tried: Sequence[Probe], matcher: Matcher, recipe: Recipe, broke: Callable[[Probe], bool]
) -> int:
    """On how many inputs the recipe reproduces the suspect, or 0 if it fails to anywhere."""
    tried = [probe for probe in tried if recipe.applies(probe)]
    coped = [probe for probe in tried if recipe.copes(probe)]
    beyond = [probe for probe in tried if not recipe.copes(probe)]
    try:
        if len(coped) < _FEWEST_INPUTS or not all(matcher(probe, recipe) for probe in coped):
            return 0
    except ValueError:
        return 0
    # Wrong numbers that no recipe predicts prove nothing, except where noise was inverted. That
    # may even land on the right answer now and then.
    if not all(probe.collinear or broke(probe) for probe in beyond):
        return 0
    broken = sum(not matcher(probe, RIGHT) for probe in beyond)
    if beyond and broken < _FEWEST_INPUTS:
        return 0
    return len(coped) + broken


@dataclass(frozen=True)
class Diagnosis:
    """A function that is wrong on `failing`. `explanation` is None if the cause is not known."""

    language: Language
    role: Role
    failing: Probe
    explanation: Explanation | None

    @property
    def pitfalls(self) -> tuple[Pitfall, ...]:
        return self.explanation.pitfalls if self.explanation else ()


def diagnose(
    side: Implementation,
    language: Language,
    role: Role,
    function: str = "",
    ignore: Sequence[str] = (),
    collinear: bool = False,
) -> Diagnosis | None:
    """None if a function with the reference's signature is right, but for `ignore`d quantities.

    The exercise never has dependent columns, so they are tried only with `collinear`.
    """
    chosen = [probe for probe in probes(role) if collinear or not probe.collinear]
    outputs = {probe: _attempt(probe, side, function) for probe in chosen}

    def gave(probe: Probe, expected: Output) -> bool:
        output = outputs[probe]
        if output is None:
            return False
        if probe.collinear and output["theta"].shape == expected["theta"].shape:
            # Many thetas are right, and all give the same fitted values.
            return matches(probe.X @ output["theta"], probe.X @ expected["theta"])
        return all(matches(output[name], expected[name]) for name in output if name not in ignore)

    # To refuse dependent columns is a right answer too.
    tried = [probe for probe in chosen if outputs[probe] is not None or not probe.collinear]
    failing = [probe for probe in tried if not gave(probe, probe.exact)]
    if not failing:
        return None
    found = explain(
        tried,
        lambda probe, recipe: gave(probe, recipe.output(probe)),
        language,
        broke=lambda probe: outputs[probe] is None,
    )
    return Diagnosis(language, role, failing[0], found)


def _attempt(probe: Probe, side: Implementation, function: str) -> dict[str, Any] | None:
    try:
        return {name: np.array(value, float) for name, value in probe.run(side, function).items()}
    except (CallFailed, TypeError, ValueError):
        return None
