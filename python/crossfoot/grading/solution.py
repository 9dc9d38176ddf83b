"""Check one solution: find its functions in each language, and examine each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from crossfoot.exercises.ex1.pitfalls.probes import Role
from crossfoot.grading.collecting import collect
from crossfoot.grading.documents import Unreadable
from crossfoot.grading.examination import Context, examine
from crossfoot.grading.outline import Definition, Outline
from crossfoot.grading.roles import LOOKED_FOR, ROLES, Casting, cast, is_another_measure
from crossfoot.grading.sandbox import Limits, Lost, Sandbox
from crossfoot.grading.slots import bindings
from crossfoot.grading.verdicts import FunctionReport, SolutionReport


@dataclass(frozen=True)
class Terms:
    """What is asked of every solution."""

    # By a function's name, the role that the user gave it.
    mapping: Mapping[str, Role] = field(default_factory=dict)
    required: Sequence[Role] = ()
    limits: Limits = field(default_factory=Limits)


def check_solution(path: str, terms: Terms) -> SolutionReport:
    try:
        submission = collect(Path(path))
    except Unreadable as problem:
        return SolutionReport(path, problems=[str(problem)], unreadable=True)
    if submission.problems and not submission.sources:
        return SolutionReport(path, problems=submission.problems, unreadable=True)
    functions: list[FunctionReport] = []
    problems = submission.problems
    for language in ("python", "r"):
        if sources := [source for source in submission.sources if source.language == language]:
            with Sandbox(sources, submission.data, terms.limits) as sandbox:
                try:
                    functions += _check_language(sandbox, terms)
                except Lost as lost:
                    problems.append(f"Its definitions could not be loaded: {lost}.")
    required = dict.fromkeys([*terms.required, *terms.mapping.values()])
    if not functions:
        problems.append(f"No function of the exercise was found. {LOOKED_FOR}")
    elif lacking := [role for role in required if all(f.role != role for f in functions)]:
        problems.append(f"No function was found for: {', '.join(lacking)}.")
    used_r = any(source.language == "r" for source in submission.sources)
    return SolutionReport(path, functions, problems, used_r=used_r)


def _check_language(sandbox: Sandbox, terms: Terms) -> list[FunctionReport]:
    outline = sandbox.load()
    castings = _worth_examining(cast(outline, terms.mapping), outline)
    watched = list(dict.fromkeys(c.function for c in castings if not c.function.error))
    descents = [c.function for c in castings if c.role == "descent" and c.function in watched]
    shown = sandbox.trace(watched, descents) if watched else {}
    costs: dict[int, FunctionReport] = {}
    context = Context(sandbox, outline, shown, costs)

    reports: dict[int, FunctionReport] = {}
    # Costs come first, because a descent's verdict points to theirs.
    for casting in sorted(castings, key=lambda c: (ROLES.index(c.role), not c.sure)):
        function = casting.function
        redefined = any(
            (other.name, other.source) == (function.name, function.source)
            and other.first > function.first
            for other in outline.functions
        )
        # A draft that was replaced before it was ever called is not part of the solution.
        if function.index in reports or (redefined and function.index not in shown):
            continue
        report = examine(function, casting.role, context)
        if casting.sure or _fits_the_role(report, function):
            reports[function.index] = report
            if casting.role == "cost":
                costs[function.index] = report
    return [reports[index] for index in sorted(reports)]


def _worth_examining(castings: list[Casting], outline: Outline) -> list[Casting]:
    def callable_as(casting: Casting) -> bool:
        ways = bindings(casting.function, casting.role, outline, {})
        return any(casting.sure or sum(slot.guessed for slot in way) < 4 for way in ways)

    def has_every_parameter(casting: Casting) -> bool:
        """Whatever its name, what takes X, y, theta, a rate and a count of steps is a descent."""
        meanings = {"X", "y", "theta", "alpha", "iterations"}
        ways = bindings(casting.function, "descent", outline, {})
        named = ({s.meaning for s in way if not (s.guessed or s.outer)} for way in ways)
        drives = any(c.sure and c.role == "descent" for c in castings)
        return not drives and any(meanings <= each for each in named)

    castings = [
        replace(c, sure=True)
        if c.role == "descent" and not c.sure and has_every_parameter(c)
        else c
        for c in castings
    ]
    named = [c for c in castings if c.sure and (c.mapped or c.function.error or callable_as(c))]
    filled = {casting.role for casting in named}
    # One that cannot be called beside one that can is its helper. Alone, it must be reported.
    stranded = [c for c in castings if c.sure and c not in named and c.role not in filled]
    cast_already = {casting.function for casting in named}
    unsure = [
        casting
        for casting in castings
        if not casting.sure and casting.role not in filled and casting.function not in cast_already
    ]
    return named + stranded + [c for c in unsure if c.function.computes and callable_as(c)]


def _fits_the_role(report: FunctionReport, function: Definition) -> bool:
    """A function of another name may be meant for something else, such as a mean squared error."""
    if report.verdict == "wrong":
        plausible = report.role != "normalize" or len(function.required) == 1
        meant = report.role == "descent" or not is_another_measure(function)
        return len(report.pitfalls) == 1 and plausible and meant
    return report.verdict == "correct" or report.only_outdated
