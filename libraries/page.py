"""Write the page "Where Python and R differ" from the findings of one run."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from itertools import chain, groupby
from pathlib import Path
from platform import python_version

import numpy as np

from crossfoot import Comparison, Pair
from libraries.findings import ALL_INPUTS, Case, Findings

PAGE = Path(__file__).parents[1] / "docs" / "where-they-differ.md"
LIBRARIES = ("numpy", "scipy", "pandas", "statsmodels")
SIDES = {"python": "Python is wrong", "r": "R is wrong", "both": "both are wrong"}
MOST_NUMBERS = 8
OPENING = """\
# Where Python and R differ

crossfoot compared {count} functions of numpy, scipy, pandas and statsmodels with R's, each called
as a porter would first write it. On ordinary inputs, {agreeing} agree to nine digits, and a proved
edit mends {mended} more. For {wrong} functions, a referee shows that a side can be wrong.

The versions are {versions}.

`tox -e libraries` writes this page, and fails if a finding has changed. The functions and their
inputs are in [`libraries/functions.py`](../libraries/functions.py).

## The side that is wrong

Each difference here was judged by [a referee](../libraries/referees.py), in exact fractions or with
60 digits. The digits are those that the worst element has right, out of 16. The last two columns
are for that element, on the side with fewer digits.

| function | wrong | digits, Python | digits, R | input | it gives | the true value |
|---|---|---|---|---|---|---|
{verdicts}

## Every function

Each function was compared on ordinary inputs first. If crossfoot proved an edit, the suite made it.
It then tried {inputs} inputs, most with an [edge case](explore.md#edge-cases). The last column has
each way in which those still differ, after the edge cases that showed it. An edit there is proved
for that edge case, and makes no other one fail.
"""
HEADINGS = "| function | Python, then R | ordinary inputs | edge cases |\n|---|---|---|---|"


def page(findings: Sequence[Findings]) -> str:
    verdicts = [_verdict_rows(each) for each in findings]
    opening = OPENING.format(
        count=len(findings),
        agreeing=sum(each.ordinary is None for each in findings),
        mended=sum(each.mended is not None for each in findings),
        wrong=sum(map(bool, verdicts)),
        versions=_versions(),
        verdicts="\n".join(chain(*verdicts)),
        inputs=ALL_INPUTS,
    )
    tables = (
        "\n".join([f"\n### {library}\n\n{HEADINGS}", *map(row, group), ""])
        for library, group in groupby(findings, lambda each: each.case.name.partition(".")[0])
    )
    return opening + "".join(tables)


def row(found: Findings) -> str:
    """Return the function's line of its library's table, which has no computed numbers."""
    calls = f"`{found.case.code}`<br>`{found.case.r}`"
    return _cells([f"`{found.case.name}`", calls, _ordinary(found), _edge_cases(found)])


def stored_row(name: str) -> str | None:
    """Return the line that the stored page has for the function `name`, or None."""
    text = PAGE.read_text("utf-8") if PAGE.exists() else ""
    lines = text.partition("## Every function")[2].splitlines()
    return next((line for line in lines if line.startswith(f"| `{name}` |")), None)


def _ordinary(found: Findings) -> str:
    if found.ordinary is None:
        return "agree"
    if not found.mended:
        return "differ, and no edit was found"
    return f"**agree with** {_edit(found.case, found.mended)}"


def _edit(before: Case, after: Case) -> str:
    sides = [(before.code, after.code, ""), (before.r, after.r, " in R")]
    return " and ".join(f"`{new}`{side}" for old, new, side in sides if old != new)


def _edge_cases(found: Findings) -> str:
    edge_cases = defaultdict(list)
    for failure, verdict, mended in found.remaining:
        way = _way(failure) if verdict is None else f"**{SIDES[verdict.wrong_side]}**"
        if mended:
            way += f", unless you write {_edit(found.mended or found.case, mended)}"
        edge_cases[way].append(failure.edge_case or "ordinary inputs")
    lines = [f"{', '.join(dict.fromkeys(edges))}: {way}" for way, edges in edge_cases.items()]
    return "<br>".join(sorted(lines)) or "agree"


def _way(failure: Comparison) -> str:
    """Say how the two results of `failure` differ, as in "R raises" or "Python gives NaN"."""
    trial = failure.trial
    if not trial.left.ok:
        return f"Python raises `{trial.left.error_class}`"
    if not trial.right.ok:
        return "R raises"
    if trial.findings.mismatches or not all(leaf.same_shape for leaf in trial.findings.failing):
        return "the shapes or labels differ"
    for leaf in (leaf for leaf in trial.findings.failing if leaf.numeric):
        for side, cells in (("Python", leaf.left), ("R", leaf.right)):
            if np.isnan(cells[leaf.wrong]).any():
                return f"only {side} gives a missing value"
    fields = ", ".join(f"`{leaf.path}`" for leaf in trial.findings.failing if leaf.path)
    return f"the values of {fields} differ" if fields else "the values differ"


def _verdict_rows(found: Findings) -> list[str]:
    """Return a table row for each side that the referee shows to be wrong, with its worst input."""
    verdicts = [each.verdict for each in found.remaining if each.verdict is not None]
    verdicts.sort(key=lambda each: -min(side.digits for side in each.trial.judgements))
    worst = {verdict.wrong_side: verdict for verdict in verdicts}
    return [_verdict_row(found.case, worst[side]) for side in SIDES if side in worst]


def _verdict_row(case: Case, verdict: Comparison) -> str:
    judgements = verdict.trial.judgements
    missed = min(judgements, key=lambda side: side.digits).differences[0]
    arrays = [np.asarray(value) for value in verdict.arguments.values()]
    size = sum(array.size for array in arrays)
    given = f"`{', '.join(str(array.tolist()) for array in arrays)}`"
    return _cells(
        [
            f"`{case.name}`",
            SIDES[verdict.wrong_side].split()[0],
            *(f"{side.digits:.0f}" for side in judgements),
            given if size <= MOST_NUMBERS else f"{size} numbers",
            missed.left,
            missed.right,
        ]
    )


def _versions() -> str:
    in_r = "function() c(R = as.character(getRversion()), MASS = format(packageVersion('MASS')))"
    found = Pair(print, in_r).r()
    versions = {"Python": python_version(), **{name: version(name) for name in LIBRARIES}}
    versions |= dict(zip(found.names, found, strict=True))
    return ", ".join(f"{name} {number}" for name, number in versions.items())


def _cells(cells: Iterable[str]) -> str:
    escaped = (cell.replace("|", r"\|") for cell in cells)
    return f"| {' | '.join(escaped)} |"
