"""Decide the verdict on one function. `Reporter` puts it into words."""

import contextlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from crossfoot.exercises.ex1.pitfalls.catalogue import PITFALLS
from crossfoot.exercises.ex1.pitfalls.diagnosis import RIGHT, Explanation
from crossfoot.exercises.ex1.pitfalls.probes import Probe, Role, profit_descent
from crossfoot.grading import evidence
from crossfoot.grading.attempts import Attempt, GaveUp, Subject
from crossfoot.grading.conventions import Convention
from crossfoot.grading.outline import Definition, Outline, Shown
from crossfoot.grading.reporter import Reporter
from crossfoot.grading.roles import is_multivariable
from crossfoot.grading.sandbox import Sandbox
from crossfoot.grading.search import Search, explained, search, single_feature, well_formed
from crossfoot.grading.side_results import Flaw, check_figures, check_history
from crossfoot.grading.styles import conventions_to_try
from crossfoot.grading.verdicts import FunctionReport

# The course's own descent, and a shorter one for a function that would take too long over it.
_LONG_DESCENTS = (profit_descent(1500), profit_descent(150))
_LONG_SECONDS = 2.0
_ZERO_TOLERANCE = "tol = 0 needs independent columns: see `crossfoot pitfalls ginv-zero-tolerance`."


@dataclass(frozen=True)
class Context:
    sandbox: Sandbox
    outline: Outline
    # By a function's index: the script's calls of it, and the verdicts on cost functions so far.
    shown: Mapping[int, list[dict[str, Shown]]]
    costs: Mapping[int, FunctionReport]


def examine(function: Definition, role: Role, context: Context) -> FunctionReport:
    subject = Subject(context.sandbox, context.outline, function, role)
    report = _Examination(subject, context).conclude()
    costs = [f.index for f in subject.reached[1:] if f.index in context.costs]
    faulty = [index for index in costs if context.costs[index].verdict != "correct"]
    if report.verdict == "correct" or not (faulty and subject.errors):
        return report
    # A descent is not blamed for a cost function that raises.
    muted = Subject(context.sandbox, context.outline, function, role, faulty)
    second = _Examination(muted, context).conclude()
    telling = second.verdict == "correct" or second.only_outdated or second.pitfalls
    return second if telling or (report.verdict, second.verdict) == ("error", "wrong") else report


class _Examination:
    def __init__(self, subject: Subject, context: Context) -> None:
        self._subject, self._function, self._context = subject, subject.function, context
        self._calls = context.shown.get(subject.function.index, [])
        self._say = Reporter(subject, context.costs, context.outline.variables)

    def conclude(self) -> FunctionReport:
        if self._function.error:
            return self._say.error(self._function.error)
        try:
            return self._judge()
        except GaveUp as reason:
            return self._say.error(f"{reason}.")
        except (LookupError, ValueError, ArithmeticError) as fault:
            # A result of an unforeseen form must cost the class nothing, and accuse nobody.
            return self._say.error(f"crossfoot itself failed on this function: {fault!r}")

    def _judge(self) -> FunctionReport:
        subject, context = self._subject, self._context
        scripted, usual = conventions_to_try(
            self._function, subject.role, context.outline, self._calls, context.sandbox.sources
        )
        if not scripted and not usual:
            listed = ", ".join(self._function.parameters)
            return self._say.failure(f"Its parameters ({listed}) are not understood.")
        for conventions in scripted:
            found = search(subject, conventions)
            if found.others or found.right:
                return self._weigh(found, usual)
        as_scripted = subject.errors
        found = search(subject, usual)
        if as_scripted and (works := found.right or found.right_for_one):
            return self._say.error(
                f"As the script calls it ({scripted[0][0]}) it raises:",
                evidence.error_line(as_scripted[0]),
                f"It is right when given {works.convention}.",
            )
        return self._weigh(found, [])

    def _weigh(self, found: Search, usual: Sequence[Convention]) -> FunctionReport:
        """`usual` is given if the search was under the script's own convention."""
        if found.right:
            ran = [probe for probe in found.right.probes if not found.right.reply(probe).error]
            several = "It needs at least two features." * (ran != found.right.probes)
            return self._confirm(found.right, ran, several)
        if not self._function.computes and self._gives_nothing(found):
            return self._say.unfinished()

        single_allowed = not self._must_handle_several()
        named = explained(found, single_allowed)
        if (single := found.right_for_one) and single_allowed:
            # A mistake can cancel out for one feature, as length(X) does against a missing half.
            cancels = named is not None and named[0].convention == single.convention
            if not (named and cancels and named[1].pitfalls != (PITFALLS["hard-coded-features"],)):
                probes = single_feature(single.probes)
                return self._confirm(single, probes, "It handles one feature only.")
        if named is None and usual and self._subject.role == "normalize":
            # A column of ones from the script changes what a mistake gives, but not the mistake.
            named = explained(search(self._subject, usual), single_allowed)
        if named is None:
            return self._unexplained(found, usual)
        attempt, explanation = named
        probes = single_feature(attempt.probes)
        if not single_allowed or all(map(attempt.gives, probes)):
            probes = attempt.probes
        return self._say.wrong(attempt, evidence.main_flaw(attempt, probes, explanation))

    def _unexplained(self, found: Search, usual: Sequence[Convention]) -> FunctionReport:
        if found.right_for_one and found.right_for_one.convention.single_feature:
            return self._say.takes_one_feature()
        answered = [(a, p) for a, p in found.others if a.value(p) is not None and a.probes]
        if not answered or answered[0][0].reply(answered[0][1]).absent:
            return self._say.failure("It returns no number.")
        attempt, pilot = next((pair for pair in answered if well_formed(*pair)), answered[0])
        attempt = found.right_for_one or attempt
        if self._is_random(attempt, pilot):
            return self._say.error("It gives another answer each time, so it cannot be judged.")

        flaw, convention = evidence.main_flaw(attempt, attempt.probes, None), attempt.convention
        if attempt.reply(flaw.probe).error:
            reason = evidence.error_line(attempt.reply(flaw.probe))
            return self._say.error(f"It raises for {flaw.probe.label}: {reason}")
        if works := self._right_without_broadcasting(convention, usual):
            explanation = Explanation((PITFALLS["broadcast-residuals"],), RIGHT, 0)
            report = self._say.wrong(attempt, replace(flaw, explanation=explanation))
            proof = f"It is right on every input when given {works.convention}."
            return replace(report, evidence=(*report.evidence[:-1], proof))
        if not convention.shown and (convention.guessed or not well_formed(attempt, pilot)):
            doubt = "No way of calling it gave an answer that could be judged."
            return self._say.error(doubt, *evidence.describe_flaw(flaw, attempt))
        return self._say.wrong(attempt, flaw)

    def _confirm(self, attempt: Attempt, probes: list[Probe], note: str) -> FunctionReport:
        """Its answer is right on these probes. A long run and its other results remain."""
        role, notes = self._subject.role, [note]
        result: Flaw | str = ""
        if role == "descent":
            long = self._long_descent(attempt)
            if long and not attempt.gives(long):
                told = "It is right for a few steps. Does it stop before it has made them all?"
                return self._say.wrong(attempt, evidence.main_flaw(attempt, [long], None), told)
            if long and attempt.stopped_early(long):
                notes.append("It stops early once the cost has settled.")
            suspect = self._say.calls_a_wrong_cost or bool(attempt.reply(probes[0]).absent)
            result = check_history(attempt, probes, suspect)
        elif role == "normalize":
            result = check_figures(attempt, probes)
        elif re.search(r"tol\s*=\s*0(?![.\d])", "\n".join(self._function.code)):
            result = _ZERO_TOLERANCE
        if isinstance(result, Flaw):
            return self._say.wrong(attempt, result)
        return self._say.right(attempt, probes, *notes, result)

    def _right_without_broadcasting(
        self, convention: Convention, usual: Sequence[Convention]
    ) -> Attempt | None:
        """Where the script mixes a flat array with a column, the same call without that."""
        if not (convention.mixes_shapes and self._function.source.language == "python"):
            return None
        table = replace(convention.table, columns=())
        return search(
            self._subject, [c for c in usual if c.table == table and not c.mixes_shapes]
        ).right

    def _gives_nothing(self, found: Search) -> bool:
        """Whether it answers with nothing, with a constant, or with just what it was given."""
        subject = self._subject
        if any(reply.absent for reply in subject.replies.values()):
            return False
        if not found.others:
            return len(subject.errors) < len(subject.replies)
        attempt, pilot = found.others[0]
        value, posed = attempt.value(pilot), attempt.posed(pilot)
        if value is None or len(np.unique(np.nan_to_num(value))) <= 1:
            return value is None or subject.role != "cost" or not np.nan_to_num(value).any()
        return any(np.array_equal(value.ravel(), x.ravel()) for x in (posed.theta, posed.features))

    def _must_handle_several(self) -> bool:
        tables = [v.shape for call in self._calls for v in call.values() if len(v.shape) == 2]
        if any(min(shape) > 2 for shape in tables) or is_multivariable(self._function):
            return True
        # These two belong to the exercise's second part, unless the script says otherwise.
        return self._subject.role in ("normalize", "normal-equation") and not self._calls

    def _long_descent(self, attempt: Attempt) -> Probe | None:
        short = next(probe for probe in self._subject.probes if probe.label.startswith("profit"))
        if attempt.assumed.iterations is not None or short not in attempt.probes:
            return None
        per_step = attempt.reply(short).seconds / short.iterations
        # One that may stop early is only seen to in the long run, so the clock has no say there.
        may_stop = self._subject.mentions("break", "while", "repeat", "abs(")
        for probe in _LONG_DESCENTS:
            if may_stop or per_step * probe.iterations < _LONG_SECONDS:
                with contextlib.suppress(GaveUp):
                    return None if "timed out" in attempt.reply(probe).error else probe
        return None

    def _is_random(self, attempt: Attempt, pilot: Probe) -> bool:
        if not self._subject.mentions("rand", "runif", "rnorm", "sample("):
            return False
        # A copy of the probe is called afresh.
        again = attempt.value(replace(pilot))
        return not np.array_equal(np.asarray(again), np.asarray(attempt.value(pilot)))
