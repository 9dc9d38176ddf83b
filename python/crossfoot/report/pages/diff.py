"""Build the page of `crossfoot diff --html`."""

from crossfoot.diffing.result import Diff
from crossfoot.report import diff as words
from crossfoot.report.pages.rendering import render

_FEWEST_SHOWN = 200


def diff_page(diff: Diff, most: int) -> str:
    return render("diff.html", diff=diff, most=max(most, _FEWEST_SHOWN), words=words)
