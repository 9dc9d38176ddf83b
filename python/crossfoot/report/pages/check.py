"""The page of `crossfoot check --html`."""

from collections.abc import Sequence

from crossfoot.grading.verdicts import SolutionReport
from crossfoot.report import check
from crossfoot.report.pages.rendering import render


def class_page(
    reports: Sequence[SolutionReport], versions: dict[str, str], gaps: Sequence[str]
) -> str:
    return render("check.html", reports=reports, versions=versions, gaps=gaps, check=check)
