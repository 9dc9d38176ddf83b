"""The page of `crossfoot diff --html`."""

from crossfoot.diffing.result import Diff
from crossfoot.report.diff import explanation_lines, sections, verdict
from crossfoot.report.pages.rendering import render

_FEWEST_SHOWN = 200


def diff_page(diff: Diff, most: int) -> str:
    return render(
        "diff.html",
        diff=diff,
        verdict=verdict(diff),
        explanation=explanation_lines(diff),
        sections=sections(diff, max(most, _FEWEST_SHOWN)),
    )
