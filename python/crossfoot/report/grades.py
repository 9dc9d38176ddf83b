"""The results of `crossfoot check` for a gradebook: as a table, and for Gradescope."""

import csv
import io
from typing import Any

from crossfoot.core.text import printable
from crossfoot.grading.classroom import ranked_mistakes
from crossfoot.grading.scores import Mark, marks
from crossfoot.grading.verdicts import SolutionReport
from crossfoot.report.check import Checked, details, headline


def class_csv(checked: Checked) -> str:
    """One row for each solution. Its mistakes are ranked by how many made them."""
    counts, output = dict(ranked_mistakes(checked.reports)), io.StringIO()
    rows = []
    for report in checked.reports:
        own = {name for finding in report.findings for name in finding.pitfall_names}
        faults = [headline(each) for each in report.findings if each.verdict != "correct"]
        cells = list(zip(checked.headings, checked.row(report), strict=True))
        # Columns that came later stand after the first ones, which keep their places.
        later = [cells.pop(-2)] if checked.exercise.finders else []
        score, student = checked.score(report), report.student
        cells += [
            (
                "solutions with each mistake",
                ", ".join(f"{k}: {n}" for k, n in counts.items() if k in own),
            ),
            ("feedback", "; ".join(faults + report.problems)),
            *later,
            ("student", student.name if student else ""),
            ("id", student.id if student else ""),
            ("outcome", report.outcome),
            ("score", "" if score is None else f"{score:g}"),
            ("notes", " ".join(report.notes)),
        ]
        rows.append([*cells, ("confinement", checked.warning)] if checked.gaps else cells)
    writer = csv.writer(output)
    writer.writerow(_not_a_formula(heading) for heading, _ in rows[0])
    writer.writerows([_not_a_formula(cell) for _, cell in row] for row in rows)
    return output.getvalue()


def _not_a_formula(text: str) -> str:
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def gradescope_data(checked: Checked) -> dict[str, Any]:
    """An unchecked solution has no score, so that it does not enter the gradebook as 0."""
    (report,) = checked.reports
    tests = [_test(mark, report) for mark in marks(report, checked.exercise, checked.required)]
    told = [*report.problems, *report.notes, checked.warning]
    if (score := checked.score(report)) is None:
        told.insert(0, "This is not a grade: the solution could not be checked.")
        told += [
            line
            for each in report.findings
            if each.outcome == "unchecked"
            for line in (headline(each), *details(each))
        ]
        tests = [{key: value for key, value in test.items() if key != "score"} for test in tests]
    results: dict[str, Any] = (
        {"tests": tests} if score is None else {"tests": tests, "score": score}
    )
    output = printable("\n".join(filter(None, told)))
    return results | {"output": output} if output else results


def _test(mark: Mark, report: SolutionReport) -> dict[str, Any]:
    lines = [line for finding in mark.findings for line in (headline(finding), *details(finding))]
    test: dict[str, Any] = {
        "name": mark.name,
        "score": float(mark.earned or 0),
        "max_score": float(mark.points),
        "output": printable("\n".join(lines or report.problems or ["No function was found."])),
        "output_format": "text",
    }
    if mark.earned is not None:
        is_right = bool(mark.findings) and all(each.outcome == "passed" for each in mark.findings)
        test["status"] = "passed" if is_right else "failed"
    return test
