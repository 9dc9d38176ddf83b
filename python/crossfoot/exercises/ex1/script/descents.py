"""Find the loops that are descents, and judge each for its own rate, steps and start.

A loop is a descent if, after each of its first passes, its variables hold the theta that a descent
would have. That is tried for the right descent first, and then for each pitfall of the task.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations, product

import numpy as np

from crossfoot.core.function import Call
from crossfoot.core.trace import Event, Trace
from crossfoot.core.values import Floats
from crossfoot.exercises.diagnosis import ANSWER, changed_by, wrong_variants
from crossfoot.exercises.ex1.pitfalls import of_descent
from crossfoot.exercises.ex1.script.datasets import Dataset, datasets_in
from crossfoot.exercises.ex1.script.fits import BY_DESCENT, Fit, line_name
from crossfoot.exercises.ex1.script.numbers import (
    SHORT,
    find_all,
    given_from_outside,
    numbers_in,
    settings_of,
)
from crossfoot.exercises.ex1.tasks import gradient_descent, update
from crossfoot.exercises.pitfalls import Pitfall
from crossfoot.exercises.results import Result, ScriptRun, show
from crossfoot.exercises.versions import Version

_RIGHT = Version(gradient_descent)
# These make it some other method, such as stochastic descent or Adam.
_OTHER_METHODS = {"choice", "permutation", "randint", "sample", "shuffle", "sqrt", "inv", "solve"}
# A shorter loop is over the coefficients.
_FEWEST_PASSES = 4
_MOST_RATES, _MOST_DATASETS_OF_A_MISTAKE = 16, 4


@dataclass(frozen=True, eq=False)
class Descent:
    """One account of a loop: `version` run on these inputs passes through the loop's values."""

    loop: "Loop"
    dataset: Dataset
    start: Floats
    rate: float
    version: Version = _RIGHT

    def inputs(self, steps: int) -> dict[str, object]:
        data = {"X": self.dataset.X, "y": self.dataset.y}
        return data | {"theta": self.start, "alpha": self.rate, "iterations": steps}

    def after(self, steps: int, version: Version | None = None) -> Floats:
        outcome = (version or self.version)(Call(dict(self.inputs(steps).items())), cached=False)
        return np.ravel(outcome.value) if outcome.ok else np.array([np.nan])

    def fits_the_first_passes(self) -> bool:
        moved = False
        for steps, numbers in self.loop.first_states.items():
            theta = self.after(steps)
            if find_all(theta, numbers) is None:
                return False
            moved |= not np.array_equal(theta, self.start)
        return moved

    @property
    def diverges(self) -> bool:
        curvature = np.linalg.norm(self.dataset.X, 2) ** 2 / len(self.dataset.y)
        return bool(self.rate * curvature > 2)


@dataclass(frozen=True, eq=False)
class Loop:
    event: Event
    trace: Trace

    @cached_property
    def datasets(self) -> list[Dataset]:
        return datasets_in(given_from_outside(self.event))

    @cached_property
    def settings(self) -> list[float]:
        return settings_of(self.event, self.trace)

    @cached_property
    def first_states(self) -> Mapping[int, Floats]:
        """By the number of passes made: all the numbers that had changed."""
        states = self.event.snapshots or {self.event.passes: self.event.outputs}
        return {passes: numbers_in(values.values()) for passes, values in states.items()}

    @cached_property
    def carried(self) -> dict[str, Floats]:
        """The short variables that it changes, with their values at the start."""
        changed = self.event.snapshots.get(1, self.event.outputs)
        starts = {
            name: value.numbers for name, value in self.event.inputs.items() if name in changed
        }
        return {name: start.ravel() for name, start in starts.items() if start.size <= SHORT}

    @cached_property
    def updated(self) -> set[str]:
        """Those of them that it computes from their own last value and from the data."""
        found, inside = set[str](), set(self.event.inner)
        data = {v for v in given_from_outside(self.event) if v.numbers.size > SHORT}
        for event in self.event.inner:
            for name in (self.carried.keys() & event.outputs.keys()) - found:
                behind = [each for each in self.trace.ancestors(event) if each in inside]
                uses_data = any(data.intersection(each.all_inputs()) for each in behind)
                if uses_data and any(name in each.inputs for each in behind):
                    found.add(name)
        return found

    @property
    def could_descend(self) -> bool:
        """A loop over the rows only adds them up."""
        over_rows = any(abs(self.event.passes - len(each.y)) <= 1 for each in self.datasets)
        given = numbers_in(given_from_outside(self.event), 1)
        has_rate = any(0 < n < 1 for n in self.settings) or ((given > 0) & (given <= 3)).any()
        return bool(self.datasets and has_rate and not over_rows and self.updated)

    def candidates(self, datasets: Sequence[Dataset]) -> Iterator[Descent]:
        rates = sorted((n for n in self.settings if 0 < n <= 10), key=lambda rate: rate >= 1)
        for dataset in datasets:
            if dataset.is_finite:
                for start, rate in product(self._starts(dataset.X.shape[1]), rates[:_MOST_RATES]):
                    yield Descent(self, dataset, start, rate)

    def _starts(self, size: int) -> list[Floats]:
        pieces = [start for start in self.carried.values() if start.size <= size][:6]
        pieces += [start[::-1] for start in pieces if start.size == size]
        joined = (np.concatenate(each) for n in (1, 2, 3) for each in permutations(pieces, n))
        starts = [np.zeros(size), *(start for start in joined if start.size == size)]
        return list({start.tobytes(): start for start in starts}.values())

    def overlaps(self, other: "Loop") -> bool:
        return self is other or self.event in other.event.inner or other.event in self.event.inner


def find_descents(run: ScriptRun) -> Iterator[tuple[Fit, Descent | None]]:
    loops = [Loop(event, run.trace) for event in run.trace if event.site.kind == "loop"]
    # An outer loop ends after those inside it, and is tried before them.
    loops = [loop for loop in reversed(loops) if loop.event.passes]
    taken: list[Loop] = []

    def remaining() -> Iterator[Loop]:
        return (loop for loop in loops if not any(map(loop.overlaps, taken)))

    for search in (_right_descents, _wrong_descents):
        for loop in remaining():
            if descents := search(loop, run):
                taken.append(loop)
                yield from ((_judge(descent), descent) for descent in descents)
    for loop in sorted(remaining(), key=lambda loop: -loop.event.passes):
        is_open = not any(map(loop.overlaps, taken)) and loop.event.passes > SHORT
        if is_open and loop.could_descend and loop.datasets[0].table_name:
            taken.append(loop)
            yield _unexplained(loop), None


def _right_descents(loop: Loop, run: ScriptRun) -> list[Descent]:
    """One for each rate, since a loop may run several side by side."""
    found: dict[float, Descent] = {}
    for descent in loop.candidates(loop.datasets):
        # Trying the first step by itself is far quicker than asking the reference.
        first = update(descent.dataset.X, descent.dataset.y, descent.start, descent.rate, 0)
        if (
            descent.rate not in found
            and find_all(first, next(iter(loop.first_states.values()))) is not None
        ):
            if descent.fits_the_first_passes():
                found[descent.rate] = descent
    return list(found.values())


def _wrong_descents(loop: Loop, run: ScriptRun) -> list[Descent]:
    if not (loop.event.passes > _FEWEST_PASSES and loop.could_descend):
        return []
    constants = tuple(number for number in loop.event.all_literals() if 1 < number < 10)
    candidates = list(loop.candidates(loop.datasets[:_MOST_DATASETS_OF_A_MISTAKE]))
    for variant in wrong_variants(gradient_descent, run.language, constants):
        # The number of steps is judged by the loop's own count.
        if (
            ANSWER in changed_by(gradient_descent, variant)
            and variant.pitfall is not of_descent.iterations_off_by_one
        ):
            wrong = (replace(each, version=_RIGHT.adding(variant)) for each in candidates)
            found = {
                each.rate: each
                for each in reversed([*filter(Descent.fits_the_first_passes, wrong)])
            }
            if found:
                return list(found.values())
    return []


def _judge(descent: Descent) -> Fit:
    loop, dataset = descent.loop.event, descent.dataset
    end, steps, theta = numbers_in(loop.outputs.values()), loop.passes, None
    # Its last pass may have left before the update.
    for made in (loop.passes, loop.passes - 1):
        if theta is None and (theta := find_all(descent.after(made), end)) is not None:
            steps = made
    told = f"{steps} steps at alpha {descent.rate:g} from {show(descent.start)}"
    result = Result(line_name(dataset, BY_DESCENT), "correct", loop.site, task="descent")
    meant, miscount = _meant_steps(loop)
    if pitfalls := (*descent.version.pitfalls, *([miscount] if miscount else [])):
        notes = [variant.note for variant in descent.version.variants if variant.note]
        notes += [f"It makes {steps} of the {meant} steps."] if miscount else []
        shown = min(2, steps) if descent.version.variants else steps
        evidence = (
            *notes,
            f"theta after {shown if descent.version.variants else meant} steps at alpha {descent.rate:g}:",
            f"  yours {show(descent.after(shown))}",
            f"  exact {show(descent.after(shown if descent.version.variants else meant, _RIGHT))}",
        )
        result = replace(result, verdict="wrong", pitfalls=pitfalls, evidence=evidence)
    elif descent.diverges:
        result = replace(result, evidence=(f"It makes {told}, which diverge.",))
    elif theta is not None:
        result = replace(
            result,
            evidence=(f"Theta is {show(theta)}, after {told}.", *_on_convergence(dataset, theta)),
        )
    else:
        doubt = f"Its first steps are right, but its last theta is not that of {told}."
        result = replace(result, verdict="unchecked", evidence=(doubt,))
    return Fit(loop, BY_DESCENT, dataset, theta, result, descent.diverges and not pitfalls)


def _meant_steps(loop: Event) -> tuple[int, Pitfall | None]:
    """The count in the loop's first line, if the loop makes another number of passes by mistake."""
    named = (value for name, value in loop.inputs.items() if name in loop.site.header_names)
    counts = [int(n) for n in (*numbers_in(named, 1), *loop.site.header_literals) if n % 1 == 0]
    may_stop = "break" in loop.site.calls or "while" in loop.site.calls or not loop.finished
    # range(1, 1501) makes a round number of passes, and range(1, 1500) does not.
    if may_stop or (loop.passes in counts and loop.passes > 1) or loop.passes % 10 == 0:
        return loop.passes, None
    for count in counts:
        if count >= 10 and loop.passes == 1:
            return count, of_descent.loop_runs_once
        if count % 10 == 0 and count and abs(count - loop.passes) == 1:
            return count, of_descent.iterations_off_by_one
    return loop.passes, None


def _on_convergence(dataset: Dataset, theta: Floats) -> Iterator[str]:
    if np.abs(theta - dataset.best).max() > 1e-3 * np.abs(dataset.best).max():
        yield f"It has not converged, which is no mistake. More steps lead to {show(dataset.best)}."


def _unexplained(loop: Loop) -> Fit:
    """It is wrong only where nothing but a plain descent can have been meant."""
    event, dataset = loop.event, loop.datasets[0]
    result = Result(line_name(dataset, BY_DESCENT), "unchecked", event.site, task="descent")
    ends = [event.outputs[name] for name in sorted(loop.updated) if name in event.outputs]
    rates = [number for number in loop.settings if 0 < number < 1 and number != 0.5]
    end = numbers_in(ends)
    is_plain = (
        len([rate for rate in rates if rate > 1e-5]) <= 1
        and not _OTHER_METHODS & event.all_calls()
        and dataset.origins is not None
        and dataset.is_finite
        and end.size in (dataset.X.shape[1], 2 * dataset.X.shape[1])
    )
    if is_plain and event.finished and find_all(dataset.best, end, rtol=1e-3) is None:
        first = numbers_in(event.snapshots[1][name] for name in sorted(loop.updated))
        start = np.concatenate([loop.carried[name] for name in sorted(loop.updated)])
        right = Descent(loop, dataset, start[: dataset.X.shape[1]], max(rates, default=0.5))
        evidence = (
            "Its steps are not those of gradient descent, and the cause was not identified.",
            f"theta at alpha {right.rate:g}, after 1 step and after {event.passes}:",
            f"  yours {show(first)}; {show(end)}",
            f"  exact {show(right.after(1))}; {show(right.after(event.passes))}",
        )
        result = replace(result, verdict="wrong", evidence=evidence)
    else:
        told = "This loop fits the table by steps that are not batch gradient descent's."
        result = replace(result, evidence=(told, "Check it by hand."))
    return Fit(event, BY_DESCENT, dataset, None, result)
