"""What a function returns beside its main answer: a descent's costs, a normalization's figures."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crossfoot.core.values import Floats
from crossfoot.exercises.ex1.pitfalls.catalogue import PITFALLS
from crossfoot.exercises.ex1.pitfalls.diagnosis import RIGHT, Explanation, explain, matches
from crossfoot.exercises.ex1.pitfalls.probes import Probe
from crossfoot.exercises.ex1.pitfalls.recipe import Recipe
from crossfoot.grading.attempts import Attempt, accepted_histories

_CONVENTIONS = (
    "Its history has the cost after each step.",
    "Its history has the cost before each step.",
    "Its history has n + 1 entries, from the cost at the start.",
)
# One series for each probe.
Series = dict[Probe, Floats]


@dataclass(frozen=True)
class Flaw:
    quantity: str
    probe: Probe
    got: Floats
    expected: Floats
    explanation: Explanation | None = None


def histories(attempt: Attempt, probes: Sequence[Probe]) -> list[Series]:
    """Every run of numbers in the result whose length follows the number of steps."""
    found = [_runs(attempt, probe) for probe in probes]
    shared = [key for key in found[0] if all(key in runs for runs in found)]
    series = [{p: runs[key] for p, runs in zip(probes, found, strict=True)} for key in shared]
    lengths = [{len(run) - attempt.posed(p).iterations for p, run in s.items()} for s in series]
    return [
        s for s, gaps in zip(series, lengths, strict=True) if len(gaps) == 1 and abs(*gaps) <= 2
    ]


def _runs(attempt: Attempt, probe: Probe) -> dict[tuple[object, ...], Floats]:
    size, runs = probe.X.shape[1], dict[tuple[object, ...], Floats]()
    for index, part in enumerate(attempt.reply(probe).parts):
        if part.ndim == 1:
            runs |= {(index, 0): part, (index, "tail"): part[size:], (index, "head"): part[:-size]}
        elif part.ndim == 2:
            for axis, lines in enumerate((part.T, part)):
                if len(lines) != size:
                    runs |= {(index, axis, at): lines[at] for at in (0, 1, -1)}
    return runs


def records(attempt: Attempt, series: Series, probe: Probe, steps: Recipe, cost: Recipe) -> bool:
    return any(
        matches(series[probe], h) for h in accepted_histories(attempt.posed(probe), steps, cost)
    )


def check_history(attempt: Attempt, probes: Sequence[Probe], cost_is_suspect: bool) -> Flaw | str:
    """A flaw, or else a note. With `cost_is_suspect`, only the history's layout is judged."""
    probes = [probe for probe in probes if not attempt.stopped_early(probe)]
    found = histories(attempt, probes) if len(probes) > 1 else []
    for series in found:
        for index, note in enumerate(_CONVENTIONS):
            expected = (accepted_histories(attempt.posed(p), RIGHT, RIGHT)[index] for p in probes)
            if all(map(matches, series.values(), expected)):
                return note
    subject, probe = attempt.subject, probes[0] if probes else attempt.probes[0]
    code, language = subject.function.code, subject.function.source.language
    for series in found:
        if _is_no_cost(attempt, series[probe], probe):
            continue
        explanation = explain(
            probes,
            lambda p, recipe, s=series: (
                bool(recipe.record) and records(attempt, s, p, recipe, recipe)
            ),  # type: ignore[misc]
            language,
            source=code,
            together=1,
        )
        if explanation is None and not cost_is_suspect:
            explanation = explain(
                probes,
                lambda p, recipe, s=series: records(attempt, s, p, RIGHT, recipe),  # type: ignore[misc]
                language,
                source=code,
                role="cost",
            )
        keeps_costs = subject.mentions("ost", "J", "j_", "loss", "hist") and not cost_is_suspect
        if explanation or keeps_costs:
            expected_costs = attempt.posed(probe).exact["history"]
            return Flaw("cost history", probe, series[probe], expected_costs, explanation)
    return ""


def _is_no_cost(attempt: Attempt, run: Floats, probe: Probe) -> bool:
    """Whether it counts the steps, or follows one of the coefficients."""
    last_two = np.ravel(RIGHT.path(attempt.posed(probe))[-2:])
    return bool((np.diff(run) == 1).all() or np.isclose(run[-2:, None], last_two, 1e-6, 0).any())


def check_figures(attempt: Attempt, probes: Sequence[Probe]) -> Flaw | str:
    """The means and standard deviations that it returns must be the ones that it used."""
    for index in range(len(attempt.reply(probes[0]).parts)):
        parts = {probe: attempt.reply(probe).parts[index : index + 1] for probe in probes}
        extra = {
            len(p[0]) - probe.features.shape[1] if p and p[0].ndim == 1 else -1
            for probe, p in parts.items()
        }
        several = len({probe.features.shape[1] for probe in probes}) > 1
        if not several or extra not in ({0}, {1}):
            continue
        kept = slice(None) if extra == {0} else slice(1, None)
        if extra == {1} and (
            attempt.convention.form("table") or attempt.convention.table.ones == "last"
        ):
            kept = slice(-1)
        for probe, (part,) in parts.items():
            exact, features = attempt.posed(probe).exact, attempt.posed(probe).features
            known = (
                exact["means"],
                exact["sds"],
                exact["sds"] ** 2,
                features.min(0),
                features.max(0),
            )
            if not any(matches(part[kept], figures) for figures in known):
                name = "means" if index < 2 else "sds"
                other = 1 - attempt.assumed.ddof
                mixed = all(
                    matches(each[kept], attempt.posed(p).features.std(axis=0, ddof=other))
                    for p, (each,) in parts.items()
                )
                named = Explanation((PITFALLS["mixed-standard-deviations"],), RIGHT, len(parts))
                return Flaw(
                    f"returned {name}", probe, part[kept], exact[name], named if mixed else None
                )
    return ""
