"""The lines that back a verdict up: numbers, inputs, errors and places."""

from collections.abc import Iterator, Sequence

import numpy as np

from crossfoot.core.values import Floats
from crossfoot.exercises.ex1.pitfalls.diagnosis import Explanation
from crossfoot.exercises.ex1.pitfalls.entry import Pitfall
from crossfoot.exercises.ex1.pitfalls.probes import Probe
from crossfoot.grading.attempts import Attempt, Subject
from crossfoot.grading.outline import Definition, Reply
from crossfoot.grading.side_results import Flaw
from crossfoot.grading.verdicts import Place


def main_flaw(attempt: Attempt, probes: Sequence[Probe], explanation: Explanation | None) -> Flaw:
    """On the course's own table if the cause is known, and else on the smallest input."""
    failing = [probe for probe in probes if not attempt.gives(probe)]
    answered = [probe for probe in failing if attempt.value(probe) is not None] or failing
    familiar = [probe for probe in answered if "table" in probe.label] if explanation else []
    probe, quantity = (familiar or answered)[0], attempt.reading.quantity
    value = attempt.value(probe)
    got = np.empty(0) if value is None else value
    name = "normalized features" if quantity == "values" else quantity
    return Flaw(name, probe, got, attempt.posed(probe).exact[quantity], explanation)


def describe_flaw(flaw: Flaw, attempt: Attempt) -> Iterator[str]:
    probe, reply = attempt.posed(flaw.probe), attempt.reply(flaw.probe)
    yours = error_line(reply) if reply.error else _numbers(flaw.got)
    yield f"{flaw.quantity}, {probe.label}:"
    yield f"  yours {yours}"
    yield f"  exact {_numbers(flaw.expected)}"
    if flaw.explanation:
        yield f"This reproduces what yours gives on all {flaw.explanation.inputs} inputs tried."
        return
    yield "The cause was not identified. The smallest input that fails:"
    if len(probe.y) > 12:
        yield f"  {probe.label}"
        return
    yield f"  features = {probe.features.tolist()}"
    if probe.role != "normalize":
        yield f"  y = {probe.y.tolist()}"
    if probe.role in ("cost", "descent"):
        steps = f", alpha = {probe.alpha}, iterations = {probe.iterations}" * (
            probe.role == "descent"
        )
        yield f"  theta = {probe.theta.tolist()}{steps}"


def error_line(reply: Reply) -> str:
    return reply.error + (f" ({Place.of(*reply.place)})" if reply.place else "")


def locate(pitfall: Pitfall, subject: Subject) -> Place:
    """The likeliest line, in the function or else in a helper that it calls."""
    hinted = [f for f in subject.reached if pitfall.is_hinted(_body(f))]
    for function in [*hinted, *subject.reached]:
        if (index := pitfall.find_clue(_body(function))) is not None:
            return Place.of(function.source, function.first + index)
    return Place.of(subject.function.source, subject.function.first)


def _body(function: Definition) -> list[str]:
    code = function.code
    return code if len(code) == 1 else ["", *code[1:]]


def _numbers(values: Floats) -> str:
    shown = [f"{number:.8g}" for number in values.ravel()]
    if len(shown) <= 6:
        return ", ".join(shown) or "no number"
    size = " x ".join(map(str, values.shape))
    return f"{', '.join(shown[:3])}, ..., {shown[-1]} ({size} numbers)"
