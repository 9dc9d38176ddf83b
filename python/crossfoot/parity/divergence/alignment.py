"""Line up two traced runs by their values, and find the first steps that correspond and differ.

A step that the other run lacks may be a temporary, or a consequence of an earlier slip. To tell,
the left run is repeated with that step's value replaced by one of the right run's. If it then
reaches values of the right run that it did not reach before, the two steps correspond.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np

from crossfoot.core.experiment import TracedRun
from crossfoot.core.trace import Event, Value
from crossfoot.core.values import Floats
from crossfoot.parity.arrays import is_whole
from crossfoot.parity.divergence.steps import (
    Origin,
    Seen,
    Step,
    are_close,
    layouts,
    parts_of,
    steps_of,
)
from crossfoot.parity.divergence.transplants import arranged_like, dissimilarity, transplant
from crossfoot.parity.trial import Trial
from crossfoot.runtimes.experiments.python_patches import Patch

# For each step, this many of the other run's are tried.
_MOST_PARTNERS = 6
_PASSES = 3
# R's functions that give positions.
POSITION_FUNCTIONS = {
    "which",
    "which.min",
    "which.max",
    "order",
    "match",
    "findInterval",
    "max.col",
}
_TIGHTEST_RTOL = 1e-12


class Alignment:
    def __init__(
        self, trial: Trial, left: TracedRun, right: TracedRun, rerun: Callable[[Patch], TracedRun]
    ) -> None:
        self._trial, self._left, self._rerun = trial, left, rerun
        self._rtol = max(trial.rules.tolerance("").rtol, _TIGHTEST_RTOL)
        self._ours, self._theirs = steps_of(left.trace), steps_of(right.trace)
        self._we_have, self._they_have = (Seen(run.trace, self._rtol) for run in (left, right))
        self._only_ours = self._unmatched(self._ours, self._theirs, self._they_have)
        self._only_theirs = self._unmatched(self._theirs, self._ours, self._we_have)

    def first_difference(self) -> tuple[Step, Step] | None:
        last = self._in_the_results()
        for ours, partners in self._suspects():
            for theirs in partners:
                if self._are_filtered_apart(ours, theirs) or self._correspond(ours, theirs):
                    return self._within_loops(ours, theirs)
            if last and ours.origin == last[0].origin:
                break
        return self._within_loops(*last) if last and self._mostly_lined_up(*last) else None

    def _suspects(self) -> Iterator[tuple[Step, list[Step]]]:
        """The left run's steps in their order, each with the steps that it may correspond to."""
        unmatched = set(_firsts(self._only_ours))
        names = {step.output for step in unmatched}
        first_runs = set(_firsts(self._ours))
        positions = [
            s for s in _firsts(self._theirs) if POSITION_FUNCTIONS & set(s.event.site.calls)
        ]
        for ours in self._ours:
            if ours in unmatched:
                yield ours, self._partners(ours)
            elif ours in first_runs:
                # A matching value may be the slip: a position from 1, or another variable's value.
                partners = [step for step in positions if self._same(ours.numbers, step.numbers)]
                if ours.output not in names:
                    partners += (s for s in self._frontier if s.output == ours.output != "")
                yield ours, partners

    def _within_loops(self, ours: Step, theirs: Step) -> tuple[Step, Step]:
        """For the outcome of two loops, the pass at which their statements for it first differ."""
        our_runs, their_runs = _runs_in_loop(self._ours, ours), _runs_in_loop(self._theirs, theirs)
        for our_run, their_run in zip(our_runs, their_runs, strict=False):
            if our_run.numbers.size != their_run.numbers.size:
                break
            if not self._same(our_run.numbers, their_run.numbers):
                return our_run, their_run
        return ours, theirs

    def _unmatched(self, steps: Sequence[Step], others: Sequence[Step], seen: Seen) -> list[Step]:
        """A count or a mask may turn up by chance, so it must also come from the same values."""
        plain = defaultdict(list)
        for other in others:
            if not other.is_telling:
                plain[np.sort(other.numbers.ravel()).tobytes()].append(other)

        def is_matched(step: Step) -> bool:
            if not seen.has(step.numbers):
                return False
            twins = plain.get(np.sort(step.numbers.ravel()).tobytes())
            if not twins:
                return step.is_telling or step.numbers.size > 1
            return any(self._read_alike(step, twin) for twin in twins)

        return [step for step in steps if not is_matched(step)]

    def _read_alike(self, first: Step, second: Step) -> bool:
        """Whether their statements read a value in common, or at most a loop's counter."""
        ours, theirs = (
            [part for value in step.event.inputs.values() for part in parts_of(value)]
            for step in (first, second)
        )
        in_loops = first.event.pass_number and second.event.pass_number
        counters = in_loops and all(part.size == 1 and is_whole(part) for part in (*ours, *theirs))
        return (
            bool(counters)
            or not (ours or theirs)
            or any(self._same(a, b) for a in ours for b in theirs)
        )

    def _partners(self, ours: Step) -> list[Step]:
        """The likeliest first. A name only orders them."""

        def unlikeliness(theirs: Step) -> tuple[bool, bool, bool, bool, float]:
            same_size = theirs.numbers.size == ours.numbers.size
            gap = 0.0
            if same_size:
                gap = dissimilarity(ours.numbers, arranged_like(ours.numbers, theirs.numbers))
            same_name = (theirs.output, theirs.label) == (ours.output, ours.label)
            is_first, alike = theirs in self._frontier, self._read_alike(ours, theirs)
            return not same_name, not same_size, not is_first, not alike, gap

        is_scalar = ours.numbers.size == 1
        steps = [step for step in self._candidates if (step.numbers.size == 1) == is_scalar]
        return sorted(steps, key=unlikeliness)[:_MOST_PARTNERS]

    @cached_property
    def _candidates(self) -> list[Step]:
        return list(_firsts(self._only_theirs))

    @cached_property
    def _frontier(self) -> list[Step]:
        """The right run's steps that the left lacks, although it has all that they read."""

        def is_shared(value: Value) -> bool:
            parts = parts_of(value)
            return all(self._we_have.has(x) or self._we_have.has_rearranged(x) for x in parts)

        return [s for s in self._candidates if all(map(is_shared, s.event.inputs.values()))]

    def _correspond(self, ours: Step, theirs: Step) -> bool:
        our_runs, their_runs = _from_here(self._ours, ours), _from_here(self._theirs, theirs)
        goals = self._goals(their_runs)
        may_be_positions = is_whole(theirs.numbers) and is_whole(ours.numbers)
        for shift in (0, -1) if may_be_positions and theirs.numbers.min() >= 1 else (0,):
            if not goals or self._same(ours.numbers, theirs.numbers + shift):
                continue
            patched = self._rerun(transplant(our_runs, their_runs, shift))
            if not any(map(Seen(patched.trace, self._rtol).has, goals)):
                continue
            if self._trial.with_outcome(0, patched.outcome).agrees:
                return True
            # There may be a second slip, or more passes than were traced.
            if ours.event in self._leading_to_result and not self._is_rearranged(ours):
                return True
        return False

    def _goals(self, their_runs: Sequence[Step]) -> list[Floats]:
        """The right run's values that the left run would reach if these steps were its own."""
        start = self._theirs.index(their_runs[0])
        # That the transplanted numbers themselves turn up proves nothing.
        goals = [
            step
            for step in self._theirs[start:]
            if step in self._unreached
            and not any(self._same(step.numbers, run.numbers) for run in their_runs)
        ]
        if their_runs[0].event.pass_number and their_runs[0] not in self._frontier:
            # An iteration converges from almost anywhere, so only its next passes are evidence.
            soon = their_runs[0].event.pass_number + _PASSES
            goals = [step for step in goals if 0 < step.event.pass_number < soon] or goals
        return [step.numbers for step in goals]

    @cached_property
    def _unreached(self) -> set[Step]:
        telling = (step for step in self._only_theirs if step.is_telling)
        return {step for step in telling if not self._we_have.has(step.numbers)}

    def _same(self, first: Floats, second: Floats) -> bool:
        if first.size != second.size:
            return False
        return bool(are_close(np.array(layouts(second)), first.ravel(), self._rtol).any())

    def _is_rearranged(self, ours: Step) -> bool:
        """Such as eigenvectors with other signs, which may be no slip at all."""
        return self._they_have.has_rearranged(ours.numbers)

    def _are_filtered_apart(self, ours: Step, theirs: Step) -> bool:
        """Whether both are one column of a frame, of which one side has kept more rows."""
        if not ours.label or ours.label != theirs.label or ours.numbers.size == theirs.numbers.size:
            return False
        fewer, more = ours.numbers, theirs.numbers
        if fewer.size > more.size:
            fewer, more = more, fewer
        is_subset = bool((np.isin(fewer, more) | np.isnan(fewer)).all())
        return is_subset and ours.is_telling and ours.event in self._leading_to_result

    @cached_property
    def _leading_to_result(self) -> set[Event]:
        """The left run's events whose effect is not made good by a value that both runs have."""

        def is_shared(value: Value) -> bool:
            return all(map(self._they_have.has, parts_of(value)))

        trace, found = self._left.trace, set[Event]()
        givers = defaultdict(list)
        for event in trace:
            for value in event.outputs.values():
                givers[value].append(event)
        pending = trace.events[-1:]
        while pending:
            event = pending.pop()
            if event not in found:
                found.add(event)
                # What a helper returned is among no statement's inputs.
                helpers = event.inner if event.site.kind == "statement" else []
                returned = [inner.outputs[""] for inner in helpers if "" in inner.outputs]
                for value in (*event.inputs.values(), *returned):
                    pending += [] if is_shared(value) else givers[value]
                if event.site.kind == "loop":
                    pending += event.inner
        return found

    def _in_the_results(self) -> tuple[Step, Step] | None:
        """The first steps that gave a field that differs, which nothing has to be computed from."""
        for ours in self._only_ours:
            for leaf in self._trial.findings.failing:
                if leaf.left.dtype == leaf.right.dtype == float and _gave(ours, leaf.left):
                    theirs = next((s for s in self._only_theirs if _gave(s, leaf.right)), None)
                    if theirs:
                        return ours, theirs
        return None

    def _mostly_lined_up(self, ours: Step, theirs: Step) -> bool:
        """Whether the runs have more in common before these steps than they both have apart."""
        apart, shared = [], 0
        for steps, own, last in (
            (self._ours, set(self._only_ours), ours),
            (self._theirs, set(self._only_theirs), theirs),
        ):
            earlier = [step for step in steps[: steps.index(last)] if step.is_telling]
            apart.append(len({step.origin for step in earlier if step in own}))
            shared = len({step.origin for step in earlier if step not in own})
        return shared > min(apart)


def _firsts(steps: Sequence[Step]) -> Iterator[Step]:
    """The first of each statement's."""
    seen: set[Origin] = set()
    for step in steps:
        if step.origin not in seen:
            seen.add(step.origin)
            yield step


def _from_here(steps: Sequence[Step], first: Step) -> list[Step]:
    return [step for step in steps if step.origin == first.origin and step.run >= first.run]


def _runs_in_loop(steps: Sequence[Step], outcome: Step) -> list[Step]:
    """Those of the one statement in a loop that sets its outcome. Empty if there is no such one."""
    inner = set(outcome.event.inner) if outcome.event.site.kind == "loop" else set()
    runs = [
        step
        for step in steps
        if step.event in inner and step.output == outcome.output and step.event.site.kind != "loop"
    ]
    return runs if len({step.origin for step in runs}) == 1 else []


def _gave(step: Step, cells: np.ndarray) -> bool:
    flats = layouts(step.numbers)
    return any(np.array_equal(flat, cells.ravel(), equal_nan=True) for flat in flats)
