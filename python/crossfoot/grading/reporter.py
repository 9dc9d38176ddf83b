"""Put the verdict on one function into words."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from crossfoot.exercises.ex1.pitfalls.catalogue import PITFALLS
from crossfoot.exercises.ex1.pitfalls.entry import Pitfall
from crossfoot.exercises.ex1.pitfalls.probes import Probe
from crossfoot.grading import evidence
from crossfoot.grading.attempts import Attempt, Subject
from crossfoot.grading.outline import Help
from crossfoot.grading.side_results import Flaw
from crossfoot.grading.slots import meanings
from crossfoot.grading.verdicts import FunctionReport, Place, Verdict

_UNFILLED = re.compile(r"(?im)not.?(yet.)?implemented|todo|your code|fill in|^\s*(pass|\.\.\.)\s*$")
# These have nothing to do with the shapes that a function was given.
_UNDEFINED = re.compile(r"NameError|object .* not found|could not find")


class Reporter:
    def __init__(
        self, subject: Subject, costs: Mapping[int, FunctionReport], variables: Collection[str]
    ) -> None:
        self._subject, self._function, self._variables = subject, subject.function, variables
        self._costs = {f: costs[f.index] for f in subject.reached[1:] if f.index in costs}

    @property
    def calls_a_wrong_cost(self) -> bool:
        return any(c.verdict != "correct" and not c.only_outdated for c in self._costs.values())

    def error(self, *lines: str) -> FunctionReport:
        return self._report("error", *lines)

    def unfinished(self) -> FunctionReport:
        return self._report("unfinished", "It is still the template: it computes nothing yet.")

    def failure(self, otherwise: str) -> FunctionReport:
        """No call gave numbers."""
        replies, errors = self._subject.replies.values(), self._subject.errors
        if not self._function.computes and _UNFILLED.search(self._function.text):
            return self.unfinished()
        if absent := [advice for reply in replies for advice in reply.absent]:
            return self.error(f"It could not be run: {absent[0]}.")
        if not errors or len(errors) < len(replies):
            return self.error(otherwise)
        # The error furthest into the code is from the call whose shapes suited it longest.
        errors = [reply for reply in errors if _UNDEFINED.match(reply.error)] or errors
        furthest = max(errors, key=lambda reply: reply.place[1] if reply.place else 0)
        return self.error(evidence.error_line(furthest))

    def right(self, attempt: Attempt, probes: Sequence[Probe], *notes: str) -> FunctionReport:
        """Correct, unless it only ran with help."""
        assumed = attempt.assumed.notes(self._subject.role)
        notes = (*notes, *assumed, attempt.reading.note, *self._on_what_it_calls(attempt, probes))
        report = self._report("correct", convention=_told(attempt), notes=notes)
        needed = self._needed(attempt, probes)
        if not needed:
            return report
        outdated = all(item.kind == "outdated" for item in needed)
        heading = "It is only out of date. " * outdated
        heading += "It raises as it stands, and is correct once this is changed:"
        lines = heading, *(f"  {_advice(item)}" for item in needed)
        return replace(report, verdict="error", evidence=lines, only_outdated=outdated)

    def wrong(self, attempt: Attempt, flaw: Flaw, *notes: str) -> FunctionReport:
        needed = self._needed(attempt, [flaw.probe])
        return self._report(
            "wrong",
            *evidence.describe_flaw(flaw, attempt),
            pitfalls=self._located(flaw.explanation.pitfalls if flaw.explanation else ()),
            convention=_told(attempt),
            notes=(
                *notes,
                *(f"It needs this too, to run at all: {_advice(item)}" for item in needed),
                *self._on_its_parameters(attempt),
                *self._on_what_it_calls(attempt, [flaw.probe]),
            ),
        )

    def takes_one_feature(self) -> FunctionReport:
        told = "It takes one feature, but is the solution's function for several."
        return self._report(
            "wrong", told, pitfalls=self._located([PITFALLS["hard-coded-features"]])
        )

    def _located(self, pitfalls: Sequence[Pitfall]) -> tuple[tuple[Pitfall, Place], ...]:
        return tuple((pitfall, evidence.locate(pitfall, self._subject)) for pitfall in pitfalls)

    def _needed(self, attempt: Attempt, probes: Sequence[Probe]) -> list[Help]:
        """The help that it needed itself, and not inside a cost function that it calls."""
        needed: dict[str, Help] = {}
        for item in (item for probe in probes for item in attempt.reply(probe).helped):
            costs = (cost for cost in self._costs if cost.source is item.source)
            if item.kind != "absent" and not any(c.first <= item.line <= c.last for c in costs):
                needed.setdefault(item.advice, item)
        return list(needed.values())

    def _on_what_it_calls(self, attempt: Attempt, probes: Sequence[Probe]) -> Iterator[str]:
        for advice in dict.fromkeys(a for probe in probes for a in attempt.reply(probe).absent):
            yield f"Left out: {advice}."
        for cost in self._costs.values():
            if cost.verdict != "correct":
                yield f"It calls {cost.name}, which {cost.state}: see there."

    def _on_its_parameters(self, attempt: Attempt) -> Iterator[str]:
        function = self._function
        for name in function.unused:
            if name in function.required:
                yield f"It never uses its parameter {name}."
        given = {slot.meaning: slot.name for slot, _ in attempt.convention.slots if not slot.outer}
        for name in function.reads:
            meaning = next(iter(meanings(name) or ()), "")
            if meaning in given and name in self._variables:
                yield f"It reads the global {name}, although it is given {given[meaning]}."

    def _report(self, verdict: Verdict, *lines: str, **details: Any) -> FunctionReport:
        function = self._function
        details["notes"] = tuple(filter(None, details.get("notes", ())))
        place = Place.of(function.source, function.first)
        return FunctionReport(self._subject.role, function.name, place, verdict, lines, **details)


def _advice(item: Help) -> str:
    return f"{Place.of(item.source, item.line)}: {item.advice}."


def _told(attempt: Attempt) -> str:
    how = "As the script calls it" if attempt.convention.shown else "Called with"
    return f"{how}: {attempt.convention}."
