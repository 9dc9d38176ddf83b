"""Reach the verdict on one function."""

import contextlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from crossfoot.ex1.pitfalls.catalogue import PITFALLS
from crossfoot.ex1.pitfalls.diagnosis import RIGHT, Explanation
from crossfoot.ex1.pitfalls.probes import Probe, Role, profit_descent
from crossfoot.grading import evidence
from crossfoot.grading.attempts import Attempt, GaveUp, Subject
from crossfoot.grading.conventions import (
    Convention,
    shown_conventions,
    usual_conventions,
    with_functions,
)
from crossfoot.grading.outline import Definition, Outline, Reply, Shown
from crossfoot.grading.roles import is_multivariable
from crossfoot.grading.sandbox import Sandbox
from crossfoot.grading.search import Search, explained, search, single_feature, well_formed
from crossfoot.grading.side_results import Flaw, check_figures, check_history
from crossfoot.grading.slots import bindings, meanings
from crossfoot.grading.verdicts import FunctionReport, Place, Verdict

# The course's own descent, and a shorter one for a function that loops over every row.
_LONG_DESCENTS = (profit_descent(1500), profit_descent(150))
_LONG_SECONDS = 0.25
_MOST_CONVENTIONS = 150


@dataclass(frozen=True)
class Context:
    sandbox: Sandbox
    outline: Outline
    # By a function's index: the script's calls of it, and the verdicts on cost functions so far.
    shown: Mapping[int, list[dict[str, Shown]]]
    costs: Mapping[int, FunctionReport]


def examine(function: Definition, role: Role, context: Context) -> FunctionReport:
    examination = _Examination(function, role, context)
    report = examination.conclude()
    if report.verdict != "correct" and examination.raised_for_a_cost:
        # A descent is not blamed for a cost function that raises.
        muted = [cost.index for cost in examination.bad_costs]
        second = _Examination(function, role, context, muted).conclude()
        if second.verdict == "correct" or second.only_outdated or second.pitfalls:
            return second
        if second.verdict == "wrong" and report.verdict == "error":
            return second
    return report


class _Examination:
    def __init__(
        self, function: Definition, role: Role, context: Context, muted: Sequence[int] = ()
    ) -> None:
        self._function, self._role, self._context = function, role, context
        self._subject = Subject(context.sandbox, context.outline, function, role, muted)
        self._calls = context.shown.get(function.index, [])
        self._costs = [f for f in self._subject.reached[1:] if f.index in context.costs]
        self.bad_costs = [f for f in self._costs if context.costs[f.index].verdict != "correct"]

    @property
    def raised_for_a_cost(self) -> bool:
        """Whether a call failed, and one of the costs that it calls is known to be faulty."""
        return bool(self.bad_costs) and any(reply.error for reply in self._subject.replies.values())

    def conclude(self) -> FunctionReport:
        if self._function.error:
            return self._report("error", self._function.error)
        try:
            return self._judge()
        except GaveUp as reason:
            return self._report("error", f"{reason}.")
        except (LookupError, ValueError, ArithmeticError) as fault:
            # A result of an unforeseen form must cost the class nothing, and accuse nobody.
            return self._report("error", f"crossfoot itself failed on this function: {fault!r}")

    def _judge(self) -> FunctionReport:
        scripted, usual = self._conventions()
        if not scripted and not usual:
            listed = ", ".join(self._function.parameters)
            return self._failure(
                f"It could not be called: its parameters ({listed}) are not understood."
            )
        for conventions in scripted:
            found = search(self._subject, conventions)
            if found.others or found.right:
                return self._weigh(found, usual)
        found = search(self._subject, usual)
        works = found.right or found.right_for_one
        if scripted and works:
            reply = self._subject.replies.get((scripted[0][0], self._subject.probes[0]))
            if reply and reply.error:
                lines = (
                    f"As the script calls it ({scripted[0][0]}) it raises:",
                    evidence.error_line(reply),
                )
                return self._report("error", *lines, f"It is right when given {works.convention}.")
        return self._weigh(found, [])

    def _conventions(self) -> tuple[list[list[Convention]], list[Convention]]:
        """Those of each of the script's calls, in order, and those to try where it shows none."""
        function, role, outline = self._function, self._role, self._context.outline
        scripted = []
        for call in self._calls:
            ways = bindings(function, role, outline, call)
            found = list(dict.fromkeys(c for b in ways for c in shown_conventions(b, role, call)))
            scripted += [found] * bool(found and found not in scripted)
        ways = bindings(function, role, outline, self._calls[0] if self._calls else {})
        styles = [list(dict.fromkeys(usual_conventions(way, role, function))) for way in ways]
        ranked = sorted(
            (rank, way) for way, found in enumerate(styles) for rank in range(len(found))
        )
        usual = [styles[way][rank] for rank, way in ranked[:_MOST_CONVENTIONS]]
        if self._script_has_no_matrices():
            usual = [convention for convention in usual if convention.table.container != "matrix"]
        return scripted, [with_functions(convention, function, outline) for convention in usual]

    def _script_has_no_matrices(self) -> bool:
        """A script that calls it and never makes an np.matrix passes none, however it is run."""
        text = "\n".join(line for source in self._context.sandbox.sources for line in source.lines)
        called = re.search(rf"(?m)^[^\s#](?!ef ).*\b{re.escape(self._function.name)}\(", text)
        return bool(called) and not re.search(r"matrix\b|\bmat\b", text)

    def _weigh(self, found: Search, usual: Sequence[Convention]) -> FunctionReport:
        """`usual` is given if the search was under the script's own convention."""
        if found.right:
            ran = [probe for probe in found.right.probes if not found.right.reply(probe).error]
            several = "It needs at least two features." * (ran != found.right.probes)
            return self._right(found.right, ran, several)
        if not self._function.computes and self._gives_nothing(found):
            return self._report("unfinished", "It is still the template: it computes nothing yet.")
        single_allowed = not self._must_handle_several()
        named = explained(found, single_allowed)
        if found.right_for_one and single_allowed:
            features_only = named and named[1].pitfalls == (PITFALLS["hard-coded-features"],)
            if (
                named is None
                or features_only
                or named[0].convention != found.right_for_one.convention
            ):
                attempt = found.right_for_one
                return self._right(
                    attempt, single_feature(attempt.probes), "It handles one feature only."
                )
        if named is None and usual and self._role == "normalize":
            # A column of ones from the script changes what a mistake gives, but not the mistake.
            named = explained(search(self._subject, usual), single_allowed)
        if named:
            attempt, explanation = named
            probes = attempt.probes
            if single_allowed and not all(map(attempt.gives, single_feature(probes))):
                probes = single_feature(probes)
            return self._wrong(attempt, evidence.main_flaw(attempt, probes, explanation))
        return self._unexplained(found, usual)

    def _unexplained(self, found: Search, usual: Sequence[Convention]) -> FunctionReport:
        if found.right_for_one and found.right_for_one.convention.single_feature:
            explanation = "It takes one feature, but is the solution's function for several."
            pitfall = PITFALLS["hard-coded-features"]
            places = ((pitfall, evidence.locate(pitfall, self._subject)),)
            return self._report("wrong", explanation, pitfalls=places)
        answered = [
            (a, pilot) for a, pilot in found.others if a.value(pilot) is not None and a.probes
        ]
        if not answered or any(
            h.kind == "absent" for h in answered[0][0].reply(answered[0][1]).helped
        ):
            return self._failure("It returns no number.")
        attempt, pilot = next((pair for pair in answered if well_formed(*pair)), answered[0])
        attempt = found.right_for_one or attempt
        if self._is_random(attempt, pilot):
            return self._report(
                "error", "It gives another answer each time, so it cannot be judged."
            )
        flaw = evidence.main_flaw(attempt, attempt.probes, None)
        if attempt.reply(flaw.probe).error:
            reason = evidence.error_line(attempt.reply(flaw.probe))
            return self._report("error", f"It raises for {flaw.probe.label}: {reason}")
        if attempt.convention.shown and attempt.convention.mixes_shapes:
            matching = [
                c for c in usual if c.table == replace(attempt.convention.table, columns=())
            ]
            works = search(self._subject, [c for c in matching if not c.mixes_shapes]).right
            if works and self._function.source.language == "python":
                explanation_ = Explanation((PITFALLS["broadcast-residuals"],), RIGHT, 0)
                report = self._wrong(attempt, replace(flaw, explanation=explanation_))
                proof = f"It is right on every input when given {works.convention}."
                return replace(report, evidence=(*report.evidence[:-1], proof))
        if not attempt.convention.shown and (
            attempt.convention.guessed or not well_formed(attempt, pilot)
        ):
            lines = evidence.describe_flaw(flaw, attempt)
            return self._report(
                "error", "No way of calling it gave an answer that could be judged.", *lines
            )
        return self._wrong(attempt, flaw)

    def _right(self, attempt: Attempt, probes: list[Probe], *notes: str) -> FunctionReport:
        result: Flaw | str = ""
        if self._role == "descent":
            if (long := self._long_descent(attempt)) and not attempt.gives(long):
                report = self._wrong(attempt, evidence.main_flaw(attempt, [long], None))
                told = "It is right for a few steps. Does it stop before it has made them all?"
                return replace(report, notes=(told, *report.notes))
            if long and attempt.stopped_early(long) and attempt.assumed.iterations is None:
                notes = (*notes, "It stops early once the cost has settled.")
            absent = any(h.kind == "absent" for h in attempt.reply(probes[0]).helped)
            suspect = [f for f in self.bad_costs if not self._context.costs[f.index].only_outdated]
            result = check_history(attempt, probes, bool(suspect) or absent)
        elif self._role == "normalize":
            result = check_figures(attempt, probes)
        if isinstance(result, Flaw):
            return self._wrong(attempt, result)
        if self._role == "normal-equation" and re.search(
            r"tol\s*=\s*0(?![.\d])", self._function.text
        ):
            result = (
                "tol = 0 needs independent columns: see `crossfoot pitfalls ginv-zero-tolerance`."
            )
        notes = (*notes, *attempt.assumed.notes(self._role), attempt.reading.note, result)
        needed, advice = self._help(attempt, probes)
        report = self._report("correct", convention=self._told(attempt), notes=(*notes, *advice))
        if not needed:
            return report
        outdated = all(kind == "outdated" for kind, _ in needed)
        heading = "It is only out of date. It raises today, and is correct once this is changed:"
        lines = (
            heading if outdated else "It raises, and is correct once this is changed:",
            *(f"  {text}" for _, text in needed),
        )
        return replace(report, verdict="error", evidence=lines, only_outdated=outdated)

    def _wrong(self, attempt: Attempt, flaw: Flaw) -> FunctionReport:
        named = flaw.explanation.pitfalls if flaw.explanation else ()
        needed, advice = self._help(attempt, [flaw.probe])
        notes = [f"It needs this too, to run at all: {text}" for _, text in needed]
        notes += [
            f"It never uses its parameter {name}."
            for name in self._function.unused
            if name in self._function.required
        ]
        given = {slot.meaning: slot.name for slot, _ in attempt.convention.slots if not slot.outer}
        notes += [
            f"It reads the global {name}, although it is given {given[meaning]}."
            for name in self._function.reads
            for meaning in (meanings(name) or ())[:1]
            if meaning in given and name in self._context.outline.variables
        ]
        return self._report(
            "wrong",
            *evidence.describe_flaw(flaw, attempt),
            pitfalls=tuple((pitfall, evidence.locate(pitfall, self._subject)) for pitfall in named),
            convention=self._told(attempt),
            notes=(*notes, *advice),
        )

    def _failure(self, otherwise: str) -> FunctionReport:
        """No call gave numbers."""
        replies = list(self._subject.replies.values())
        raised = [reply for reply in replies if reply.error]
        unfilled = r"(?i)not.?(yet.)?implemented|todo|your code|fill in|^\s*(pass|\.\.\.)\s*$"
        if not self._function.computes and re.search(unfilled, self._function.text, re.M):
            return self._report("unfinished", "It is still the template: it computes nothing yet.")
        absent = [h.advice for reply in replies for h in reply.helped if h.kind == "absent"]
        if absent:
            return self._report("error", f"It could not be run: {absent[0]}.")
        if not raised or len(raised) < len(replies):
            return self._report("error", otherwise)
        return self._report("error", evidence.error_line(_furthest(raised)))

    def _gives_nothing(self, found: Search) -> bool:
        """Whether it answers with nothing, with a constant, or with just what it was given."""

        def idle(attempt: Attempt, pilot: Probe) -> bool:
            value, posed = attempt.value(pilot), attempt.posed(pilot)
            if value is None or len(np.unique(np.nan_to_num(value))) <= 1:
                return value is None or self._role != "cost" or not np.nan_to_num(value).any()
            return any(
                np.array_equal(value.ravel(), x.ravel()) for x in (posed.theta, posed.features)
            )

        ran = any(not reply.error for reply in self._subject.replies.values())
        if any(
            h.kind == "absent" for reply in self._subject.replies.values() for h in reply.helped
        ):
            return False
        return idle(*found.others[0]) if found.others else ran

    def _must_handle_several(self) -> bool:
        tables = [v.shape for call in self._calls for v in call.values() if len(v.shape) == 2]
        if any(min(shape) > 2 for shape in tables) or is_multivariable(self._function):
            return True
        # These two belong to the exercise's second part, unless the script says otherwise.
        return self._role in ("normalize", "normal-equation") and not self._calls

    def _long_descent(self, attempt: Attempt) -> Probe | None:
        short = next(probe for probe in self._subject.probes if probe.label.startswith("profit"))
        if attempt.assumed.iterations is not None or short not in attempt.probes:
            return None
        overhead = attempt.reply(self._subject.probes[0]).seconds
        per_step = max(0, attempt.reply(short).seconds - overhead) / short.iterations
        for probe in _LONG_DESCENTS:
            if per_step * probe.iterations < _LONG_SECONDS:
                with contextlib.suppress(GaveUp):
                    return None if "timed out" in attempt.reply(probe).error else probe
        return None

    def _is_random(self, attempt: Attempt, pilot: Probe) -> bool:
        if not self._subject.mentions("rand", "runif", "rnorm", "sample("):
            return False
        again = attempt.value(replace(pilot))
        return not np.array_equal(np.asarray(again), np.asarray(attempt.value(pilot)))

    def _help(
        self, attempt: Attempt, probes: Sequence[Probe]
    ) -> tuple[list[tuple[str, str]], list[str]]:
        """The changes that the function itself needs to run, and notes on what it calls."""
        needed, notes = dict[str, tuple[str, str]](), dict[str, None]()
        for item in (item for probe in probes for item in attempt.reply(probe).helped):
            in_a_cost = any(
                f.source is item.source and f.first <= item.line <= f.last for f in self._costs
            )
            if item.kind == "absent":
                notes[f"Left out: {item.advice}."] = None
            elif not in_a_cost:
                text = f"{Place.of(item.source, item.line)}: {item.advice}."
                needed.setdefault(item.advice, (item.kind, text))
        for cost in self.bad_costs:
            notes[
                f"It calls {cost.name}, which {self._context.costs[cost.index].state}: see there."
            ] = None
        return list(needed.values()), list(notes)

    def _told(self, attempt: Attempt) -> str:
        how = "As the script calls it" if attempt.convention.shown else "Called with"
        return f"{how}: {attempt.convention}."

    def _report(self, verdict: Verdict, *lines: str, **details: Any) -> FunctionReport:
        function = self._function
        details["notes"] = tuple(filter(None, details.get("notes", ())))
        place = Place.of(function.source, function.first)
        return FunctionReport(self._role, function.name, place, verdict, lines, **details)


def _furthest(raised: Sequence[Reply]) -> Reply:
    """The error that comes latest in the code, where the arguments' shapes suited it longest."""
    real = [
        reply
        for reply in raised
        if re.match(r"NameError|object .* not found|could not find", reply.error)
    ]
    return max(real or raised, key=lambda reply: reply.place[1] if reply.place else 0)
