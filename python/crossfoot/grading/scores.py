"""A solution's score, from its tasks' points. It never contradicts the outcome."""

from collections.abc import Sequence
from dataclasses import dataclass

from crossfoot.exercises.exercise import Exercise
from crossfoot.grading.verdicts import Finding, SolutionReport

THE_REST = "the rest of the solution"


@dataclass(frozen=True)
class Mark:
    """`earned` is None if the task could not be judged."""

    name: str
    earned: float | None
    points: float
    findings: list[Finding]


def main_tasks(exercise: Exercise) -> list[str]:
    """Those that `--require all` asks for."""
    return [
        name for name, task in exercise.tasks.items() if task.status in ("required", "optional")
    ]


def marks(report: SolutionReport, exercise: Exercise, required: Sequence[str]) -> list[Mark]:
    """One for each required task, or for each of the exercise's if none is required.

    A mistake anywhere else, such as a wrong prediction, costs as much as the smallest task.
    """
    found = []
    for name in required or main_tasks(exercise):
        # Where no function is asked for, the script's own result will do.
        own = report.in_role(name) or [r for r in report.results if r.role == name and not required]
        outcomes, points = {finding.outcome for finding in own}, exercise.tasks[name].points
        is_unknown = "unchecked" in outcomes or (not own and report.outcome == "unchecked")
        earned = points if outcomes == {"passed"} else 0
        found.append(
            Mark(name, None if is_unknown and "failed" not in outcomes else earned, points, own)
        )
    marked = [finding for mark in found for finding in mark.findings]
    rest = [each for each in report.findings if each not in marked and each.outcome == "failed"]
    if not found:
        return [Mark("results", float(report.passes), 1, report.results)]
    is_full = all(mark.earned == mark.points for mark in found)
    if rest or (is_full and report.outcome == "failed"):
        smallest = min((mark.points for mark in found if mark.points), default=0)
        deducted = min(smallest, sum(mark.earned or 0 for mark in found))
        found.append(Mark(THE_REST, -deducted if deducted else 0, 0, rest))
    return found


def score(report: SolutionReport, exercise: Exercise, required: Sequence[str]) -> float | None:
    """None for a solution that is unchecked, which is not a score of zero."""
    if report.outcome == "unchecked":
        return None
    return sum(mark.earned or 0 for mark in marks(report, exercise, required))
