"""Match two traced runs by their values, and find the first steps that correspond and differ.

A step is the value that one execution of a statement gave. A step that the other run lacks may be a
temporary, or follow from an earlier mistake. To tell, the left run is repeated with that step's
value replaced by one of the right run's. If it then computes values of the right run that it did
not compute before, the two steps correspond.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from crossfoot.core.experiment import Patch, TracedRun
from crossfoot.core.trace import Event, Value, word_codes
from crossfoot.core.values import Floats
from crossfoot.parity.arrays import is_whole
from crossfoot.parity.divergence.matching import are_same, read_alike, unmatched
from crossfoot.parity.divergence.steps import (
    NumbersOfRun,
    TraceStep,
    as_series,
    as_vector,
    is_series,
    parts_of,
    runs_by_origin,
    steps_of,
)
from crossfoot.parity.divergence.transplants import arranged_like, dissimilarity, transplant
from crossfoot.parity.trial import Trial

# For each step, at most this many of the other run's steps are tried as its partner.
_MOST_PARTNERS = 8
_PASSES = 3
# These R functions give positions.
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

# These are the steps of one statement, in the order in which it ran.
Runs = Sequence[TraceStep]


class Alignment:
    """An alignment matches the intermediate values of two traced runs, to find where they part.

    The steps of the left run are called "ours", and those of the right run "theirs". `rerun`
    repeats the left run with one statement's value replaced.
    """

    def __init__(
        self, trial: Trial, left: TracedRun, right: TracedRun, rerun: Callable[[Patch], TracedRun]
    ) -> None:
        self._trial, self._left, self._rerun = trial, left, rerun
        self._rtol = max(trial.rules.tolerance("").rtol, _TIGHTEST_RTOL)
        self._ours, self._theirs = steps_of(left.trace), steps_of(right.trace)
        self._same = partial(are_same, rtol=self._rtol)
        self._our_runs, self._their_runs = map(runs_by_origin, (self._ours, self._theirs))
        self._we_have, self._they_have = (
            NumbersOfRun(run.trace, self._rtol) for run in (left, right)
        )
        self._only_ours = unmatched(self._ours, self._theirs, self._they_have, self._rtol)
        self._only_theirs = unmatched(self._theirs, self._ours, self._we_have, self._rtol)

    def first_difference(self) -> tuple[TraceStep, TraceStep] | None:
        """Return the first left and right steps that compute one thing but get different values.

        Return None if no such pair is found.
        """
        last = self._in_the_results()
        for ours, partners in self._suspects():
            our_runs = _from_here(self._ours, ours)
            for their_runs in partners:
                if self._are_filtered_apart(ours, their_runs[0]):
                    return ours, their_runs[0]
            if best := self._best_partner(our_runs, partners):
                return self._within_loops(*self._first_unequal(our_runs, best))
            if last and ours is last[0]:
                break
        return self._within_loops(*last) if last and self._mostly_lined_up(*last) else None

    def first_at_an_operand(self, before: Event) -> tuple[TraceStep, TraceStep] | None:
        """Find a left variable that differs from the matching subexpression of a right statement.

        For example, Python names `m = x.mean()` where R writes `x - median(x)`. Only the variables
        that the event `before` depends on are tried. Return both steps if giving the variable the
        subexpression's value makes the results agree, or else None.
        """
        operands = [step for step in self._candidates if step.event.site.kind == "operand"]
        earlier = set(self._left.trace.ancestors(before)[1:])
        for ours in (step for step in _firsts(self._only_ours) if step.event in earlier):
            our_runs = _from_here(self._ours, ours)
            for their_runs in self._partners(ours, operands):
                if self._progress_with(our_runs, their_runs) == np.inf:
                    return self._first_unequal(our_runs, their_runs)
        return None

    def one_sided(
        self, ours: TraceStep, theirs: TraceStep
    ) -> tuple[list[TraceStep], list[TraceStep]]:
        """For each of two statements that differ, list its inputs that the other function lacks.

        `ours` is the left function's statement, and `theirs` the right's. The mistake may be in one
        of those inputs.
        """
        return _read_by(ours, self._only_ours), _read_by(theirs, self._only_theirs)

    def _suspects(self) -> Iterator[tuple[TraceStep, list[Runs]]]:
        """Yield, in order, each step of the left run that may be the first mistake.

        With each comes a list of the right run's statements that may compute the same thing.
        """
        lacking = set(_firsts(self._only_ours))
        names = {step.output for step in lacking}
        first_runs = set(_firsts(self._ours))
        positions = [
            s for s in _firsts(self._theirs) if POSITION_FUNCTIONS & set(s.event.site.calls)
        ]
        just_before = {(step.origin, step.run - 1) for step in lacking if step.event.pass_number}
        for ours in self._ours:
            if ours in lacking:
                yield ours, self._partners(ours, self._candidates)
            elif (ours.origin, ours.run) in just_before:
                # This step may have matched by chance, as a value does that one pass leaves
                # unchanged.
                abreast = [s for s in self._candidates if s.run == ours.run and s.event.pass_number]
                yield ours, self._partners(ours, abreast)
            elif ours in first_runs:
                # A matching value may be the slip: a position from 1, or another variable's value.
                partners = [step for step in positions if self._same(ours.numbers, step.numbers)]
                if ours.output not in names:
                    partners += (s for s in self._frontier if s.output == ours.output != "")
                partners = [step for step in partners if self._may_stand_for(step, ours)]
                yield ours, [_from_here(self._theirs, step) for step in partners]

    def _first_unequal(self, our_runs: Runs, their_runs: Runs) -> tuple[TraceStep, TraceStep]:
        lag = their_runs[0].run - our_runs[0].run
        theirs = {step.run - lag: step for step in their_runs}
        pairs = [(step, theirs[step.run]) for step in our_runs if step.run in theirs]
        return next(((a, b) for a, b in pairs if not self._same(a.numbers, b.numbers)), pairs[0])

    def _within_loops(self, ours: TraceStep, theirs: TraceStep) -> tuple[TraceStep, TraceStep]:
        """Given the results of two loops, return their values in the first pass that differs.

        If no pass is seen to differ, or they are not from loops, return `ours` and `theirs`
        themselves, each attributed to the statement that sets it.
        """
        our_runs, their_runs = _runs_in_loop(self._ours, ours), _runs_in_loop(self._theirs, theirs)
        for our_run, their_run in zip(our_runs, their_runs, strict=False):
            if our_run.numbers.size != their_run.numbers.size:
                break
            if not self._same(our_run.numbers, their_run.numbers):
                return our_run, their_run
        return _at_its_statement(ours, our_runs), _at_its_statement(theirs, their_runs)

    def _partners(self, ours: TraceStep, candidates: Sequence[TraceStep]) -> list[Runs]:
        """Return the right function's statements that may compute what the left step `ours` does.

        They come from `candidates`, likeliest first, each as a list of its executions. A matching
        variable name puts a candidate earlier, but is not required.
        """

        def unlikeliness(partner: tuple[TraceStep, Runs]) -> tuple[bool, bool, bool, bool, float]:
            theirs, numbers = partner[0], partner[1][0].numbers
            same_size = numbers.size == ours.numbers.size
            gap = 0.0
            if same_size:
                gap = dissimilarity(ours.numbers, arranged_like(ours.numbers, numbers))
            same_name = (theirs.output, theirs.label) == (ours.output, ours.label)
            is_first, alike = theirs in self._frontier, read_alike(ours, theirs, self._rtol)
            return not same_name, not same_size, not is_first, not alike, gap

        partners = [
            (theirs, runs)
            for theirs in candidates
            for runs in self._lined_up(ours, theirs)
            if self._may_stand_for(runs[0], ours)
        ]
        return [runs for _, runs in sorted(partners, key=unlikeliness)[:_MOST_PARTNERS]]

    def _may_stand_for(self, theirs: TraceStep, ours: TraceStep) -> bool:
        """Tell whether the right run's value `theirs` may replace the left run's `ours` in a rerun.

        Numbers may replace numbers, factor levels may replace levels, and text may replace as many
        texts. The name of an existing file is never put in.
        """
        if not (ours.value.is_text or theirs.value.is_text):
            return True
        if ours.value.container != theirs.value.container:
            return False
        if ours.value.container == "text" and ours.numbers.size != theirs.numbers.size:
            return False
        # Given the name of R's file, Python could write over it.
        if any(map(os.path.lexists, theirs.value.words)):
            return False
        # Typed-in words, such as formulas and names of columns, are so many that their variables
        # must match.
        are_computed = bool(ours.event.inputs and theirs.event.inputs)
        return are_computed or ours.output == theirs.output

    def _lined_up(self, ours: TraceStep, theirs: TraceStep) -> Iterator[Runs]:
        """Yield each way to pair the executions of two statements, `ours` (left) and `theirs`.

        Each is a list of right steps, to be paired in order with `ours` and its later executions. A
        vector in one run may be matched with a loop that gives one number a pass in the other.
        """
        our_runs, their_runs = self._our_runs[ours.origin], self._their_runs[theirs.origin]
        if is_series(our_runs) and theirs.numbers.size == our_runs[-1].run + 1:
            yield as_series(theirs)[ours.run :]
        if is_series(their_runs) and ours.numbers.size == len(their_runs):
            yield [as_vector(their_runs)]
        if (ours.numbers.size == 1) != (theirs.numbers.size == 1):
            return
        is_repeated = ours.event.pass_number and len(our_runs) > 1
        if is_repeated and len(their_runs) == 1 and theirs.event.site.kind == "loop":
            return
        # Their first unmatched run may be late, if an earlier one matched something by chance.
        abreast = (step for step in their_runs if step.run == ours.run and ours.event.pass_number)
        for first in dict.fromkeys([*abreast, theirs]):
            yield _from_here(their_runs, first)

    @cached_property
    def _candidates(self) -> list[TraceStep]:
        return _firsts(self._only_theirs)

    @cached_property
    def _frontier(self) -> list[TraceStep]:
        """Return the right run's steps whose inputs the left run has, but whose values it lacks.

        These are the places where a difference may start.
        """

        def is_shared(value: Value) -> bool:
            parts = parts_of(value)
            return all(self._we_have.has(x) or self._we_have.has_rearranged(x) for x in parts)

        def read(step: TraceStep) -> Iterator[Value]:
            """Yield the numbers that a step reads, but not a vector that it is filling in."""
            filled = step.output if step.cells is not None else None
            inputs = (value for name, value in step.event.inputs.items() if name != filled)
            # One run may hold as a factor what the other holds as numbers or as dates.
            return (
                value for value in inputs if not value.is_text and value.container != "logicals"
            )

        return [step for step in self._candidates if all(map(is_shared, read(step)))]

    def _best_partner(self, our_runs: Runs, partners: Sequence[Runs]) -> Runs | None:
        """Return the one of `partners` whose values bring the left run closest to the right run.

        Each is tried by rerunning the left side with its values in place of those of `our_runs`.
        Return None if none helps.
        """
        best, furthest = None, 0.0
        for their_runs in partners:
            progress = self._progress_with(our_runs, their_runs)
            if progress > furthest:
                best, furthest = their_runs, progress
            if progress == np.inf:
                break
        return best

    def _progress_with(self, our_runs: Runs, their_runs: Runs) -> float:
        """Rerun the left side with the values of `their_runs` in place of those of `our_runs`.

        Return how many later values of the right run it now computes that it did not before. Return
        infinity if the final results then agree, and 0 if the rerun proves nothing.
        """
        ours, theirs = self._first_unequal(our_runs, their_runs)
        goals = self._goals(their_runs)
        # A step that the right run computed from values that the left lacks may be a mere
        # consequence.
        is_first = any(step.event is theirs.event for step in self._frontier)
        is_first_text = is_first and ours.value.is_text
        if not (goals or is_first_text) or not (
            is_first or theirs.is_distinctive or not ours.is_distinctive
        ):
            return 0
        may_be_positions = is_whole(theirs.numbers) and is_whole(ours.numbers)
        may_be_positions &= not ours.value.is_text
        for shift in (0, -1) if may_be_positions and theirs.numbers.min() >= 1 else (0,):
            if self._same(ours.numbers, theirs.numbers + shift):
                continue
            patched = self._rerun(transplant(our_runs, their_runs, shift))
            reached = sum(map(NumbersOfRun(patched.trace, self._rtol).has, goals))
            if (reached or is_first_text) and self._trial.with_outcome(0, patched.outcome).agrees:
                return np.inf
            # There may be a second slip, or more passes than were traced.
            matters = ours.event in self._leading_to_result and not self._is_rearranged(ours)
            if matters and reached >= (1 if is_first else 2):
                return reached
        return 0

    def _goals(self, their_runs: Sequence[TraceStep]) -> list[Floats]:
        """Return the values that only the right function computes, from one statement onward.

        The left function is rerun with that statement's values, `their_runs`. If it then computes
        these too, the value that was replaced was its mistake.
        """
        start = next(at for at, s in enumerate(self._theirs) if s.event is their_runs[0].event)
        # That the transplanted numbers themselves turn up proves nothing.
        given = [step.numbers for step in their_runs]
        given.append(np.concatenate([numbers.ravel() for numbers in given]))
        unreached = self._unreached_from_text if their_runs[0].value.is_text else self._unreached
        goals = [
            step
            for step in self._theirs[start:]
            if step in unreached and not any(self._same(step.numbers, numbers) for numbers in given)
        ]
        if their_runs[0].event.pass_number and their_runs[0] not in self._frontier:
            # An iteration converges from almost anywhere, so only its next passes are evidence.
            soon = their_runs[0].event.pass_number + _PASSES
            goals = [step for step in goals if 0 < step.event.pass_number < soon] or goals
        return [step.numbers for step in goals]

    @cached_property
    def _unreached(self) -> set[TraceStep]:
        distinctive = (step for step in self._only_theirs if step.is_distinctive)
        return {step for step in distinctive if not self._we_have.has(step.numbers)}

    @cached_property
    def _unreached_from_text(self) -> set[TraceStep]:
        """Return the numeric values that the right function computed and the left did not.

        They show whether giving the left function a text from the right one mends it. Vectors of
        small counts are included, since text often leads to them, but not labels, which are just
        copied.
        """
        numbers = (step for step in self._only_theirs if not step.value.is_text)
        distinctive = (step for step in numbers if step.is_distinctive or step.numbers.size > 1)
        return {step for step in distinctive if not self._we_have.has(step.numbers)}

    def _is_rearranged(self, ours: TraceStep) -> bool:
        """Tell whether the right run has the numbers of `ours` reordered, negated or off by 1.

        Such a difference may be no mistake at all, as with the signs of eigenvectors.
        """
        return not ours.value.is_text and self._they_have.has_rearranged(ours.numbers)

    def _are_filtered_apart(self, ours: TraceStep, theirs: TraceStep) -> bool:
        """Tell whether two steps hold the same column of a frame, but after different row filters.

        The shorter must be a subset of the longer, and `ours` must feed into the left result.
        """
        if not ours.label or ours.label != theirs.label or ours.numbers.size == theirs.numbers.size:
            return False
        fewer, more = ours.numbers, theirs.numbers
        if fewer.size > more.size:
            fewer, more = more, fewer
        is_subset = bool((np.isin(fewer, more) | np.isnan(fewer)).all())
        return is_subset and ours.is_distinctive and ours.event in self._leading_to_result

    @cached_property
    def _leading_to_result(self) -> set[Event]:
        """Return the left function's executed statements that can have caused its wrong result.

        Walk back from the result, and stop at any value that the right run computed too.
        """

        def is_shared(value: Value) -> bool:
            return all(map(self._they_have.has, parts_of(value)))

        trace, found = self._left.trace, set[Event]()
        producers = defaultdict(list)
        for event in trace:
            for value in event.outputs.values():
                producers[value].append(event)
        # A script may end by naming the file that it writes.
        with_numbers = [e for e in trace if not all(v.is_text for v in e.outputs.values())]
        pending = [*trace.events[-1:], *with_numbers[-1:]]
        while pending:
            event = pending.pop()
            if event not in found:
                found.add(event)
                # What a helper returned is among no statement's inputs.
                helpers = event.inner if event.site.kind == "statement" else []
                returned = [inner.outputs[""] for inner in helpers if "" in inner.outputs]
                for value in (*event.inputs.values(), *returned):
                    pending += [] if is_shared(value) else producers[value]
                if event.site.kind == "loop":
                    pending += event.inner
        return found

    def _in_the_results(self) -> tuple[TraceStep, TraceStep] | None:
        """Return the step at which each function computed a result field that differs, or None."""
        results = [
            (_as_numbers(leaf.left), _as_numbers(leaf.right))
            for leaf in self._trial.findings.failing
        ]
        for ours in self._only_ours:
            for our_cells, their_cells in results:
                if _gave(ours, our_cells):
                    theirs = next((s for s in self._only_theirs if _gave(s, their_cells)), None)
                    if theirs and theirs.value.is_text == ours.value.is_text:
                        return ours, theirs
        return None

    def _mostly_lined_up(self, ours: TraceStep, theirs: TraceStep) -> bool:
        """Tell whether both functions computed mostly the same values before `ours` and `theirs`.

        The statements whose values both have must outnumber the unmatched ones of at least one run.
        """
        apart, shared = [], 0
        for steps, own, last in (
            (self._ours, set(self._only_ours), ours),
            (self._theirs, set(self._only_theirs), theirs),
        ):
            earlier = [step for step in steps[: steps.index(last)] if step.is_distinctive]
            apart.append(len({step.origin for step in earlier if step in own}))
            shared = len({step.origin for step in earlier if step not in own})
        return shared > min(apart)


def _read_by(reader: TraceStep, steps: Sequence[TraceStep]) -> list[TraceStep]:
    """Return those of `steps` whose values the step `reader` takes as inputs.

    Simple constants and counters are left out, and so is the variable that `reader` assigns.
    """
    read = reader.event.inputs
    producers = [s for s in steps if s.event.outputs[s.output] is read.get(s.output)]
    varied = [s for s in producers if s.is_distinctive or len(np.unique(s.numbers)) > 1]
    by_name = {step.output: step for step in varied if step.output != reader.output}
    return list(by_name.values())


def _firsts(steps: Sequence[TraceStep]) -> list[TraceStep]:
    """Return the first of `steps` for each statement and output, without later executions."""
    return [runs[0] for runs in runs_by_origin(steps).values()]


def _from_here(steps: Sequence[TraceStep], first: TraceStep) -> list[TraceStep]:
    return [step for step in steps if step.origin == first.origin and step.run >= first.run]


def _runs_in_loop(steps: Sequence[TraceStep], outcome: TraceStep) -> list[TraceStep]:
    """Return the steps inside a loop that assign the variable whose final value is `outcome`.

    The list is empty unless exactly one statement in the loop assigns it.
    """
    inner = set(outcome.event.inner) if outcome.event.site.kind == "loop" else set()
    runs = [
        step
        for step in steps
        if step.event in inner and step.output == outcome.output and step.event.site.kind != "loop"
    ]
    return runs if len({step.origin for step in runs}) == 1 else []


def _at_its_statement(outcome: TraceStep, runs: Runs) -> TraceStep:
    """Attribute `outcome`, a variable's value after a loop, to the statement that last set it.

    `runs` are that statement's executions. If there are none, `outcome` is returned as it is.
    """
    return replace(outcome, event=runs[-1].event) if runs else outcome


def _as_numbers(cells: np.ndarray) -> Floats:
    """Convert the `cells` of a result field to the form in which a trace stores values.

    Doubles stay as they are, and text becomes numeric codes. Anything else gives an empty array.
    """
    if cells.dtype == float:
        return cells
    are_words = all(cell is None or isinstance(cell, str) for cell in cells.flat)
    return word_codes(cells.flat) if are_words else np.empty(0)


def _gave(step: TraceStep, cells: np.ndarray) -> bool:
    """Tell whether `step` holds exactly the numbers `cells`, in any order.

    Order is ignored because matching rows by key columns may have reordered a result.
    """
    return np.array_equal(np.sort(step.numbers, None), np.sort(cells, None), equal_nan=True)
