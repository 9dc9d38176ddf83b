"""The results of `crossfoot check` as text, table rows and data."""

import csv
import io
from collections.abc import Sequence
from typing import Any

from crossfoot.core.text import printable
from crossfoot.exercises.ex1.pitfalls.catalogue import PITFALLS
from crossfoot.exercises.ex1.pitfalls.probes import Role
from crossfoot.grading.classroom import ranked_mistakes
from crossfoot.grading.roles import ROLES
from crossfoot.grading.verdicts import FunctionReport, SolutionReport
from crossfoot.report import terminal
from crossfoot.report.text import plural
from crossfoot.runtimes.versions import describe_versions

CLASS_HEADINGS = ("solution", "result", *ROLES, "mistakes")
MISTAKE_HEADINGS = ("mistake", "solutions", "what it is")
_WORST_FIRST = ("wrong", "error", "unfinished", "correct")
_STYLES = {
    "correct": terminal.GOOD,
    "passes": terminal.GOOD,
    "wrong": terminal.BAD,
    "fails": terminal.BAD,
}


def headline(function: FunctionReport) -> str:
    names = f": {', '.join(function.pitfall_names)}" if function.pitfalls else ""
    return f"{function.name} ({function.place}) {function.state}{names}"


def details(function: FunctionReport) -> list[str]:
    lines = []
    for pitfall, place in function.pitfalls:
        lines += [f"{place}: {pitfall.summary}", f"Fix: {pitfall.fix}"]
    return [*lines, *function.evidence, *filter(None, [function.convention]), *function.notes]


def not_found(report: SolutionReport) -> str:
    lacking = [role for role in ROLES if not report.in_role(role)]
    return (
        f"Not found, and so not checked: {', '.join(lacking)}."
        if lacking and report.functions
        else ""
    )


def class_row(report: SolutionReport) -> list[str]:
    verdicts = [
        min((f.verdict for f in report.in_role(role)), key=_WORST_FIRST.index, default="not found")
        for role in ROLES
    ]
    mistakes = dict.fromkeys(
        name
        for f in report.functions
        for name in f.pitfall_names or ["not identified"] * (f.verdict == "wrong")
    )
    return [report.path, "passes" if report.passes else "fails", *verdicts, ", ".join(mistakes)]


def mistake_rows(reports: Sequence[SolutionReport]) -> list[list[str]]:
    return [[name, str(count), PITFALLS[name].summary] for name, count in ranked_mistakes(reports)]


def class_sentence(reports: Sequence[SolutionReport]) -> str:
    return (
        f"Passed: {sum(report.passes for report in reports)} of {plural(len(reports), 'solution')}."
    )


def confinement_warning(gaps: Sequence[str]) -> str:
    return f"Confinement was incomplete on this system. {' '.join(gaps)}" if gaps else ""


def print_check(
    reports: Sequence[SolutionReport], versions: dict[str, str], gaps: Sequence[str]
) -> None:
    several = len(reports) > 1
    for report in reports:
        if several and report.passes:
            continue
        terminal.say(report.path, "bold")
        for function in report.functions:
            if not several or function.verdict != "correct":
                terminal.say(
                    headline(function), _STYLES.get(function.verdict, terminal.DOUBTFUL), 2
                )
                terminal.say("\n".join(details(function)), indent=4)
        for problem in filter(None, [*report.problems, not_found(report)]):
            terminal.say(problem, indent=2)
        terminal.say()
    terminal.say(describe_versions(versions) + "\n" * several)
    if several:
        rows = [[terminal.styled(c, _STYLES.get(c, "")) for c in class_row(r)] for r in reports]
        terminal.table(CLASS_HEADINGS, rows)
        if mistakes := mistake_rows(reports):
            terminal.table(MISTAKE_HEADINGS, mistakes, right=(1,))
    if gaps:
        terminal.say(confinement_warning(gaps), terminal.DOUBTFUL)
    terminal.say(class_sentence(reports))


def check_data(
    reports: Sequence[SolutionReport], versions: dict[str, str], gaps: Sequence[str]
) -> dict[str, Any]:
    return {
        "solutions": [
            {
                "path": report.path,
                "passes": report.passes,
                "problems": report.problems,
                "functions": [_function_data(function) for function in report.functions],
            }
            for report in reports
        ],
        "mistakes": [{"name": name, "solutions": n} for name, n in ranked_mistakes(reports)],
        "missing_confinement": list(gaps),
        "versions": versions,
    }


def _function_data(function: FunctionReport) -> dict[str, Any]:
    place = function.pitfalls[0][1] if function.pitfalls else function.place
    place = place if place.file == function.place.file else function.place
    return {
        "role": function.role,
        "name": function.name,
        "file": place.file,
        "line": place.line,
        "cell": place.cell,
        "verdict": function.verdict,
        "pitfalls": function.pitfall_names,
        "only_outdated": function.only_outdated,
        "convention": function.convention,
        "notes": function.notes,
        "message": "\n".join([headline(function), *details(function)]),
    }


def class_csv(reports: Sequence[SolutionReport], gaps: Sequence[str]) -> str:
    """One row for each solution. The last column ranks its mistakes by how many made them."""
    counts = dict(ranked_mistakes(reports))
    warning_heading, warning = (["confinement"], [confinement_warning(gaps)]) if gaps else ([], [])
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow([*CLASS_HEADINGS, "solutions with each mistake", "feedback", *warning_heading])
    for report in reports:
        own = {name for function in report.functions for name in function.pitfall_names}
        shared = ", ".join(f"{name}: {count}" for name, count in counts.items() if name in own)
        faults = [headline(f) for f in report.functions if f.verdict != "correct"]
        cells = [*class_row(report), shared, "; ".join(faults + report.problems), *warning]
        writer.writerow(map(_not_a_formula, cells))
    return output.getvalue()


def _not_a_formula(text: str) -> str:
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def gradescope_data(
    report: SolutionReport, roles: Sequence[Role], gaps: Sequence[str]
) -> dict[str, Any]:
    """One point for each role, earned if it has a function and all of them are correct."""
    tests: list[dict[str, Any]] = []
    for role in roles:
        functions = report.in_role(role)
        passed = bool(functions) and all(function.verdict == "correct" for function in functions)
        lines = [line for f in functions for line in (headline(f), *details(f))]
        absent = [f"No {role} function was found.", *report.problems]
        tests.append(
            {
                "name": role,
                "score": float(passed),
                "max_score": 1.0,
                "status": "passed" if passed else "failed",
                "output": printable("\n".join(lines or absent)),
                "output_format": "text",
            }
        )
    results = {"score": sum(test["score"] for test in tests), "tests": tests}
    return results | {"output": confinement_warning(gaps)} if gaps else results
