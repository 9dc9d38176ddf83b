"""Find the attempt under which a function is right, or else the mistake that explains it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from crossfoot.exercises.ex1.pitfalls.diagnosis import Explanation, explain
from crossfoot.exercises.ex1.pitfalls.probes import Probe
from crossfoot.exercises.ex1.pitfalls.recipe import Recipe
from crossfoot.grading.attempts import Attempt, Subject, attempts
from crossfoot.grading.conventions import Convention
from crossfoot.grading.side_results import histories, records

_LIKELIEST, _MOST_EXPLAINED = 5, 12
# Trying every two mistakes takes far longer for a descent.
_MOST_EXPLAINED_BY_TWO = {"descent": 2, "cost": 4}


def single_feature(probes: Iterable[Probe]) -> list[Probe]:
    return [probe for probe in probes if probe.features.shape[1] == 1]


@dataclass
class Search:
    right: Attempt | None = None
    # Right for one feature, and not for more.
    right_for_one: Attempt | None = None
    # Those that gave numbers, each with the probe that it first ran on. The likeliest come first.
    others: list[tuple[Attempt, Probe]] = field(default_factory=list)


def search(subject: Subject, conventions: Sequence[Convention]) -> Search:
    found, promising = Search(), 0
    pending = list(conventions)
    for pilot in _pilots(subject):
        failed = []
        for convention in pending:
            applies = not (convention.single_feature and pilot.features.shape[1] > 1)
            if not applies or not _gives_numbers(subject, convention, pilot):
                failed.append(convention)
                continue
            for attempt in attempts(subject, convention, pilot):
                if len(attempt.probes) < 3 or not attempt.gives(pilot):
                    found.others.append((attempt, pilot))
                    continue
                general = not convention.single_feature or subject.role == "normalize"
                if general and all(map(attempt.gives, attempt.probes)):
                    return Search(right=attempt)
                if general and _is_right_for_several(attempt):
                    return Search(right=attempt)
                if all(map(attempt.gives, single_feature(attempt.probes))):
                    found.right_for_one = found.right_for_one or attempt
                found.others.insert(promising, (attempt, pilot))
                promising += 1
        if found.right_for_one:
            break
        pending = failed
    return found


def _is_right_for_several(attempt: Attempt) -> bool:
    """Right with any number of features from two. With one it raises, as R's X[, -1] can."""
    single = single_feature(attempt.probes)
    return all(attempt.reply(p).error if p in single else attempt.gives(p) for p in attempt.probes)


def _pilots(subject: Subject) -> list[Probe]:
    """The smallest input first. A function that only takes the course's sizes gets those next."""
    sizes = [(5, 1), (97, 1), (47, 2)]
    if subject.role == "normalize":
        sizes = [(7, 2), (47, 2), (5, 1)]
    return [next(p for p in subject.probes if p.features.shape == size) for size in sizes]


def _gives_numbers(subject: Subject, convention: Convention, probe: Probe) -> bool:
    reply = subject.reply(convention, probe)
    # R answers NA where Python raises, for an index past the end.
    return not reply.error and not (
        reply.parts and np.isnan(reply.parts[0]).all() and len(probe.y) < 10
    )


def well_formed(attempt: Attempt, pilot: Probe) -> bool:
    value = attempt.value(pilot)
    sizes = {"cost": 1, "theta": pilot.X.shape[1], "values": pilot.features.size}
    return value is not None and value.size == sizes.get(attempt.reading.quantity)


def explained(found: Search, allow_single: bool) -> tuple[Attempt, Explanation] | None:
    """One mistake under any convention beats two under the likeliest."""
    distinct: dict[tuple[object, ...], Attempt] = {}
    for attempt, pilot in found.others:
        value = attempt.value(pilot)
        if value is not None and len(attempt.probes) > 2:
            key = (
                pilot,
                attempt.assumed,
                attempt.reading.quantity,
                value.astype(np.float32).tobytes(),
            )
            distinct.setdefault(key, attempt)
    # After the likeliest conventions come those whose answers are nearest to the right one.
    ranked = list(distinct.values())
    ranked[_LIKELIEST:] = sorted(ranked[_LIKELIEST:], key=_miss)
    by_two = _MOST_EXPLAINED_BY_TWO.get(ranked[0].subject.role, 2) if ranked else 0
    for together, most in ((1, _MOST_EXPLAINED), (2, by_two)):
        for attempt in ranked[:most]:
            for probes in _probe_sets(attempt, allow_single):
                explanation = explain_attempt(attempt, probes, together)
                if explanation and not (
                    _is_the_gradient(attempt, explanation)
                    or _is_our_doing(attempt, explanation, ranked[0])
                ):
                    return attempt, explanation
    return None


def _miss(attempt: Attempt) -> float:
    probe = attempt.probes[0]
    if not well_formed(attempt, probe):
        return np.inf
    exact = attempt.posed(probe).exact[attempt.reading.quantity]
    return float(
        np.nan_to_num(
            np.abs(np.ravel(np.asarray(attempt.value(probe))) - exact.ravel()).max(), nan=np.inf
        )
    )


def _is_our_doing(attempt: Attempt, explanation: Explanation, likeliest: Attempt) -> bool:
    """A mistake of shapes counts under the script's convention or the likeliest, and no other."""
    of_shapes = {"broadcast-residuals", "elementwise-product"}
    if attempt.convention.shown or not of_shapes & {p.name for p in explanation.pitfalls}:
        return False
    return attempt.convention != likeliest.convention or attempt.convention.mixes_shapes


def _is_the_gradient(attempt: Attempt, explanation: Explanation) -> bool:
    """Returned beside the cost, an unsquared sum of the residuals is no mistake."""
    unsquared = any(pitfall.name == "missing-square" for pitfall in explanation.pitfalls)
    return unsquared and len(attempt.reply(attempt.probes[0]).parts) > 1


def _probe_sets(attempt: Attempt, allow_single: bool) -> list[list[Probe]]:
    every, single = attempt.probes, single_feature(attempt.probes)
    # Where the function is right for one feature, nothing there is left to explain.
    if allow_single and 2 < len(single) < len(every) and not all(map(attempt.gives, single)):
        return [single, every] if not _handles_several(attempt) else [every, single]
    return [every]


def _handles_several(attempt: Attempt) -> bool:
    return not any(attempt.reply(probe).error for probe in attempt.probes)


def explain_attempt(attempt: Attempt, probes: Sequence[Probe], together: int) -> Explanation | None:
    subject = attempt.subject
    if all(map(attempt.gives, probes)):
        return None
    found = histories(attempt, probes) if subject.role == "descent" else []

    def reproduces(probe: Probe, recipe: Recipe) -> bool:
        if recipe.record and not any(records(attempt, s, probe, recipe, recipe) for s in found):
            return False
        return attempt.gives(probe, recipe)

    def broke(probe: Probe) -> bool:
        return not (
            well_formed(attempt, probe) and np.isfinite(np.asarray(attempt.value(probe))).all()
        )

    code = [line for function in subject.reached for line in function.code]
    language = subject.function.source.language
    return explain(probes, reproduces, language, subject.constants, code, together, broke=broke)
