"""Decide which of the learner's functions are for which task, and examine each.

A function whose name says so is judged whatever it does. Any other counts only if it behaves like a
task that has no function yet.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from crossfoot.exercises.conventions import plain
from crossfoot.exercises.exercise import Exercise
from crossfoot.exercises.task import Task, Variant
from crossfoot.exercises.versions import Version, arrays_in, matches
from crossfoot.grading.bindings import GUESS
from crossfoot.grading.examination import Examined, examine
from crossfoot.grading.learner_function import LearnerFunction
from crossfoot.grading.outline import Definition, Outline
from crossfoot.grading.sandbox import Sandbox
from crossfoot.grading.script import Script

_DISPLAY = r"plot|draw|show|print|visual|graph|contour|surface|anim|^test|test$|^check|submit"
_AFFIXES = r"(my|compute|calc|calculate|get|find|fit|do|run)?{}(s|fn|func|function|fit)?\d?"
# A function that has a parameter for each of this many inputs, by name, is for that task.
_TELLING_INPUTS = 5


@dataclass(frozen=True)
class Matcher:
    exercise: Exercise
    sandbox: Sandbox
    outline: Outline
    script: Script
    # By a function's name, the task that the user gave it.
    mapping: Mapping[str, str]
    required: Collection[str]

    def examine_all(self) -> list[Examined]:
        functions = [f for f in self.outline.functions if self._is_of_this_exercise(f)]
        named = {function: self._named(function) for function in functions}
        filled = {each.task for found in named.values() for each in found[:1] if each.bindings}
        examined: list[Examined] = []
        # Helpers come first, because their callers' verdicts point to theirs.
        for function in sorted(functions, key=lambda each: len(self.outline.reached(each))):
            found = self._examine_named(named[function], examined, filled)
            is_settled = any(each.finding.verdict != "unchecked" for each in found)
            if not is_settled and function.name not in self.mapping:
                found = self._examine_unnamed(function, examined, filled)[:1] or found
            examined += found
            examined += [each for first in found for each in self._also(first, examined, filled)]
        kept = [each for each in examined if self._counts(each, examined)]
        return sorted(kept, key=lambda each: each.learner.definition.index)

    def _learner(self, function: Definition, task: Task) -> LearnerFunction:
        return LearnerFunction(function, task, self.sandbox, self.outline, self.script)

    def _is_of_this_exercise(self, function: Definition) -> bool:
        """A folder may hold the course's later exercises too, whose costs are no mistake."""
        uses = {name for each in self.outline.reached(function) for name in each.uses}
        return function.name in self.mapping or not uses & self.exercise.course.foreign_calls

    def _tasks(self, function: Definition) -> Iterator[Task]:
        """Those that its names do not rule out."""
        attributes = [name.partition(".")[2] for name in function.reads if name.startswith("self.")]
        for task in self.exercise.tasks.values():
            names = task.conventions.names
            is_other = _says(function.name, names.other) or any(
                re.fullmatch(names.other_parameters, plain(name))
                for name in (*function.parameters, *attributes)
                if plain(name)
            )
            is_display = _says(function.name, _DISPLAY) and not _is_named_for(function, task)
            if task.status != "hidden" and not is_other and not is_display:
                yield task

    def _named(self, function: Definition) -> list[LearnerFunction]:
        """For each task that it is surely for. The one that its parameters fit best is first."""
        if function.name in self.mapping:
            return [self._learner(function, self.exercise.tasks[self.mapping[function.name]])]
        tasks = [task for task in self._tasks(function) if _is_named_for(function, task)]
        found = [self._learner(function, task) for task in tasks]
        return sorted(found, key=_fit)

    def _examine(
        self, learner: LearnerFunction, examined: Sequence[Examined], is_named: bool
    ) -> Examined:
        helpers = [
            each
            for each in examined
            if each.learner.definition in learner.reached[1:]
            and each.learner.task is not learner.task
        ]
        return examine(learner, helpers, is_named)

    def _examine_named(
        self, candidates: list[LearnerFunction], examined: Sequence[Examined], filled: set[Task]
    ) -> list[Examined]:
        best: Examined | None = None
        for learner in candidates:
            is_mapped = learner.definition.name in self.mapping
            can_be_judged = learner.bindings or learner.definition.error or is_mapped
            # One that cannot be called, beside one that can, is its helper.
            if not can_be_judged and (
                best or learner.task in filled or learner.task.status == "helper"
            ):
                continue
            # A task with fewer inputs would excuse a function for ignoring one.
            fewer = best and set(learner.task.input_names) < set(best.learner.task.input_names)
            if best and (_clarity(best) == 0 or (fewer and best.interpretation)):
                continue
            found = self._examine(learner, examined, is_named=True)
            if is_mapped or not _is_something_else(found):
                best = found if best is None or _clarity(found) < _clarity(best) else best
        return [best] if best else []

    def _examine_unnamed(
        self, function: Definition, examined: Sequence[Examined], filled: set[Task]
    ) -> list[Examined]:
        """Those that it behaves like, the clearest first."""
        is_helper = any(function.index in other.callees for other in self.outline.functions)
        found = []
        for task in self._tasks(function):
            if task in filled or function.error or (task.status == "helper" and not is_helper):
                continue
            learner = self._learner(function, task)
            is_meant = _resembles(learner)
            if not learner.bindings or _is_named_for(function, task):
                continue
            if is_meant or function.computes or not task.conventions.signatures:
                each = self._examine(learner, examined, is_meant)
                if (
                    _behaves_like(each) or (is_meant and _always_answers(each))
                ) and not _is_something_else(each):
                    found.append(each)
                    if _clarity(each) == 0:
                        break
        return sorted(found, key=lambda each: (_clarity(each), -len(each.learner.task.input_names)))

    def _also(
        self, first: Examined, examined: Sequence[Examined], filled: set[Task]
    ) -> Iterator[Examined]:
        """A function may do two tasks at once, as one that returns the cost and the gradient."""
        interpretation, own = first.interpretation, first.learner.task
        if interpretation is None:
            return
        case = next((c for c in interpretation.cases() if interpretation(c.call).ok), None)
        has_more = case is not None and len(interpretation.parts(case.call)) > 1
        for task in self.exercise.tasks.values():
            if task is own or task.status == "hidden":
                continue
            learner = self._learner(first.learner.definition, task)
            inputs, own_inputs = set(task.input_names), set(own.input_names)
            is_twin = has_more and inputs == own_inputs
            # With its default of 0, a regularized cost is the plain one too.
            is_within = inputs < own_inputs and task.name in self.required and task not in filled
            # And a plain cost that has a parameter named for lambda is a regularized one.
            is_wider = inputs > own_inputs and _names_more(learner, first.learner)
            if is_twin or is_within or is_wider:
                each = self._examine(learner, examined, is_twin or is_wider)
                answers = each.is_faulty and _always_answers(each, share=1)
                is_its_own = answers and (is_wider or (is_twin and _is_further_result(each, first)))
                if not each.is_faulty or is_its_own:
                    yield each

    def _counts(self, each: Examined, examined: Sequence[Examined]) -> bool:
        function, task = each.learner.definition, each.learner.task
        if function.name in self.mapping:
            return True
        later = (o.learner.definition for o in examined if o.learner.task is task)
        replaced = any(
            (other.name, other.source) == (function.name, function.source)
            and other.first > function.first
            for other in later
        )
        # A draft that was replaced before it was ever called is not part of the solution.
        if replaced and not each.learner.script_calls:
            return False
        if task.status != "helper" or task.name in self.required or not each.is_faulty:
            return True
        # A helper may share its work with its caller in any way, so the caller has the last word.
        callers = [
            o for o in examined if function in o.learner.reached[1:] and o.learner.task is not task
        ]
        if callers:
            return any(function in caller.blames for caller in callers)
        is_used = any(function.index in other.callees for other in self.outline.functions)
        is_alone = not (is_used or each.learner.script_calls) and _always_answers(each)
        return each.finding.verdict == "unfinished" or (
            each.finding.verdict == "wrong"
            and (is_alone or (bool(each.finding.mistakes) and not is_used))
        )


def _says(name: str, pattern: str) -> bool:
    words = [plain(name), *(word.lower() for word in re.split(r"[_.]|(?<=[a-z])(?=[A-Z])", name))]
    return bool(pattern) and any(re.search(pattern, word) for word in words if word)


def _is_named_for(function: Definition, task: Task) -> bool:
    names = task.conventions.names
    spellings = [task.name, task.function.__name__, *task.names]
    is_spelled = any(
        re.fullmatch(_AFFIXES.format(re.escape(plain(s))), plain(function.name)) for s in spellings
    )
    is_doubtful = _says(function.name, f"{names.doubtful}|{_DISPLAY}".strip("|"))
    if names.doubts_loops and function.iterates:
        return False
    return is_spelled or (_says(function.name, names.usual) and not is_doubtful)


def _resembles(learner: LearnerFunction) -> bool:
    """Its name has the task's in it, as ridge_regression has, or its parameters are the task's."""
    task, binding = learner.task, next(iter(learner.bindings), None)
    if binding is None or binding.absent or binding.is_guessed:
        return False
    if len(task.input_names) >= _TELLING_INPUTS and all(
        s.is_argument for s in binding.slots if s.parameter and s.parameter.covers
    ):
        return True
    is_within = any(
        plain(name) in plain(learner.definition.name) for name in (task.name, *task.names)
    )
    return is_within and not task.conventions.names.usual


def _fit(learner: LearnerFunction) -> tuple[float, ...]:
    """Lowest for the task whose inputs its parameters name best, and then for the larger task."""
    if not learner.bindings:
        return (1,)
    binding = learner.bindings[0]
    return -binding.plainly_named, round(binding.doubt), -len(learner.task.input_names)


def _names_more(wider: LearnerFunction, narrower: LearnerFunction) -> bool:
    """Whether it has a usual name for a further input, and both tasks answer alike without it."""
    if not (wider.bindings and narrower.bindings):
        return False
    case = narrower.task.cases[0]
    zeros = dict.fromkeys(set(wider.task.input_names) - set(narrower.task.input_names), 0)
    narrow, widened = (
        Version(narrower.task)(case.call),
        Version(wider.task)(case.call.having(zeros)),
    )
    is_same_work = widened.ok and matches(narrower.task, widened.value, narrow.value)
    return is_same_work and wider.bindings[0].plainly_named > narrower.bindings[0].plainly_named


def _clarity(each: Examined) -> int:
    """0 if it is right, 1 if its mistake is known, 2 if it answers at all, and else 3."""
    if not each.is_faulty:
        return 0
    return 1 if each.finding.mistakes else 2 if _always_answers(each) else 3


def _always_answers(each: Examined, share: float = 1 / 3) -> bool:
    """Whether it gives an answer of the task's size for that share of the inputs."""
    if each.interpretation is None:
        return False
    cases, reference = each.interpretation.cases(), Version(each.learner.task)
    answered = sum(each.interpretation.examinee.is_well_formed(reference, case) for case in cases)
    return answered >= share * len(cases)


def _is_further_result(each: Examined, first: Examined) -> bool:
    """Whether the same call gave it, beside the first task's answer and not as a part of that."""
    if not (each.interpretation and first.interpretation):
        return False
    call = first.learner.task.cases[0].call
    further, own = each.interpretation(call), first.interpretation(call)
    if not (further.ok and own.ok) or each.finding.convention != first.finding.convention:
        return False
    return not np.isin(arrays_in(further.value)[0], arrays_in(own.value)[0]).all()


def _behaves_like(each: Examined) -> bool:
    """A function of another name may be meant for something else, such as a mean squared error."""
    finding, function, task = each.finding, each.learner.definition, each.learner.task
    if finding.verdict != "wrong":
        return not each.is_faulty
    if each.interpretation is None or _says(function.name, task.conventions.names.similar):
        return False
    slots = each.interpretation.convention.binding.slots
    takes_just_the_inputs = all(
        slot.parameter and slot.parameter.covers for slot in slots if slot.is_argument
    )
    # That it ignores a parameter is no mistake, if we only guessed what that one is for.
    ignores_a_guess = any(s.doubt >= GUESS and s.name in function.unused for s in slots)
    is_plausible = (takes_just_the_inputs or len(task.input_names) > 1) and not ignores_a_guess
    return (len(finding.mistakes) == 1 and is_plausible) or each.uses_forbidden_calls


def _is_something_else(each: Examined) -> bool:
    """Such as a predict that gives probabilities, where the task wants classes."""
    task, interpretation = each.learner.task, each.interpretation
    if interpretation is None or not each.is_faulty:
        return False
    others = (
        Version(task, (Variant({(task, task): f}),)) for f in task.conventions.other_functions
    )
    answered = [case for case in interpretation.cases() if interpretation(case.call).ok]
    return any(
        all(interpretation.examinee.gives(other, case) for case in answered) for other in others
    )
