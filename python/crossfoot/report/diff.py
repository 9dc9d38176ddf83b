"""The results of `crossfoot diff` as sentences and lists, for the terminal and the page."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from crossfoot.core.differences import Leaf, row_differences
from crossfoot.core.digits import digits_needed, sample_of
from crossfoot.core.forms import NumberType, show_cell
from crossfoot.core.tolerance import relative_gaps
from crossfoot.diffing.result import Compared, Diff, describe
from crossfoot.report import terminal
from crossfoot.report.text import plural

_LONGEST_TEXT = 200


@dataclass(frozen=True)
class Listing:
    title: str
    headings: list[str]
    rows: list[list[str]]
    # How many rows are not shown.
    more: int = 0


@dataclass(frozen=True)
class Section:
    heading: str
    tone: str
    mismatches: list[str]
    listings: list[Listing]
    remarks: list[str]


def verdict(diff: Diff) -> str:
    both = " and ".join(diff.files)
    if diff.differs:
        return f"{both} differ."
    if diff.is_empty:
        return f"Nothing was compared, so {both} are not shown to agree."
    if diff.problems:
        return f"Not everything was compared, so {both} are not shown to agree."
    kinds = [each.kind for each in diff.compared if each.cell_count]
    counts = [plural(kinds.count(kind), kind) for kind in ("table", "variable") if kind in kinds]
    cells = plural(sum(each.cell_count for each in diff.compared), "cell")
    return f"{both} agree: {cells} in {' and '.join(counts)}."


def explanation_lines(diff: Diff) -> list[str]:
    """Lines of code begin with two spaces."""
    if (found := diff.explanation) is None:
        return []
    lines = []
    if found.parting:
        lines += [found.parting.sentence, *(f"  {place}" for place in found.parting.places)]
    if found.cause:
        lines.append(f"Cause ({found.cause.kind}): {found.cause}")
    if found.unfinished or not found.cause:
        lines.append(found.unfinished or "Cause not identified.")
    return lines


def sections(diff: Diff, most: int) -> list[Section]:
    """Variables that simply agree share one."""
    plain = [
        each
        for each in diff.compared
        if each.kind == "variable" and each.findings.agrees and not each.notes
    ]
    found = [_section(each, diff.labels, most) for each in diff.compared if each not in plain]
    if plain:
        names = ", ".join(each.names[1] for each in plain)
        found.append(Section(f"These variables agree: {names}.", "good", [], [], []))
    return found


def _section(compared: Compared, labels: tuple[str, str], most: int) -> Section:
    listings = list(_row_listings(compared, labels, most))
    mismatches = compared.mismatches
    if compared.findings.keyed:
        # The listings say these in full.
        listed = row_differences(compared.findings.keyed[0])
        mismatches = [each for each in mismatches if each not in listed]
    if compared.differing:
        listings += [_by_column(compared), _cells(compared, labels, most)]
    remarks = [*_remarks(compared, labels), *compared.notes]
    tone = "bad" if not compared.agrees else "good" if compared.findings.agrees else "doubtful"
    told = [describe(each, labels) for each in mismatches]
    if len(told) > max(most, 1):
        told[most:] = [f"and {len(told) - most:,} more"]
    return Section(_heading(compared), tone, told, listings, remarks)


def _heading(compared: Compared) -> str:
    names = " / ".join(dict.fromkeys(compared.names))
    state = "differs" if not compared.agrees else "agrees"
    if compared.agrees and not compared.findings.agrees:
        state = "is laid out differently, so it was not compared in full"
    elif compared.agrees and not compared.has_values:
        state = "has no values"
    heading = f"{compared.kind.capitalize()} {names} {state}"
    if compared.findings.keyed:
        side = compared.findings.keyed[0].right
        return f"{heading}: {plural(len(side.matched), 'row')} matched by {', '.join(side.keys)}."
    if compared.rows and compared.rows[0] == compared.rows[1]:
        return f"{heading}: {plural(compared.rows[0], 'row')}."
    return f"{heading}."


def _row_listings(compared: Compared, labels: tuple[str, str], most: int) -> Iterator[Listing]:
    for rows in compared.findings.keyed:
        for label, side in zip(labels, rows.sides, strict=True):
            if count := len(side.unmatched):
                shown = [[str(row + 1), *side.key(row).values()] for row in side.unmatched[:most]]
                title = f"{plural(count, 'row')} only in {label}"
                yield Listing(title, ["row", *side.keys], shown, count - len(shown))
        for label, side in zip(labels, rows.sides, strict=True):
            if count := len(side.duplicates):
                repeated = zip(side.duplicates[:most], side.duplicate_counts, strict=False)
                shown = [[*side.key(row).values(), f"{times:,}"] for row, times in repeated]
                title = f"{plural(count, 'duplicate key')} in {label}"
                yield Listing(title, [*side.keys, "rows"], shown, count - len(shown))


def largest_gaps(leaf: Leaf) -> tuple[float, float] | None:
    """Absolute and relative, among the cells that differ and are numbers on both sides."""
    if not leaf.numeric:
        return None
    left, right = leaf.left[leaf.wrong], leaf.right[leaf.wrong]
    finite = np.isfinite(left) & np.isfinite(right)
    if not finite.any():
        return None
    left, right = left[finite], right[finite]
    return float(np.abs(left - right).max()), float(relative_gaps(left, right).max())


def _by_column(compared: Compared) -> Listing:
    rows = []
    for leaf in compared.differing:
        gaps = [f"{gap:.3g}" for gap in largest_gaps(leaf) or ()] or ["", ""]
        allowed = str(leaf.tolerance) if leaf.numeric and not leaf.integers else "none"
        rows.append([leaf.path, f"{leaf.wrong.sum():,} of {leaf.wrong.size:,}", *gaps, allowed])
    first = "column" if compared.rows else "name"
    headings = [first, "cells that differ", "largest gap", "relative", "tolerance"]
    return Listing("By column" if compared.rows else "In all", headings, rows)


def _cells(compared: Compared, labels: tuple[str, str], most: int) -> Listing:
    """Every column gets a share of the lines."""
    counts = [int(leaf.wrong.sum()) for leaf in compared.differing]
    turns = sorted((turn, at) for at, n in enumerate(counts) for turn in range(min(n, most)))
    shares = Counter(at for _, at in turns[:most])
    rows = []
    for at, leaf in enumerate(compared.differing):
        for cell in np.argwhere(leaf.wrong)[: shares[at]]:
            index = tuple(cell)
            sides = zip((leaf.left, leaf.right), leaf.number_types, strict=True)
            values = [_show(cells[index], number_type) for cells, number_type in sides]
            rows.append([*_place(compared, leaf, index).values(), *values])
    first = compared.differing[0]
    headings = [*_place(compared, first, tuple(np.argwhere(first.wrong)[0])), *labels]
    return Listing("Cells that differ", headings, rows, sum(counts) - len(rows))


def _show(cell: Any, number_type: NumberType) -> str:
    """Text is shown whole, since it may differ at its end."""
    if isinstance(cell, str):
        return repr(cell[:_LONGEST_TEXT]) + "..." * (len(cell) > _LONGEST_TEXT)
    return "NA" if cell != cell else show_cell(cell, number_type)


def _place(compared: Compared, leaf: Leaf, index: tuple[int, ...]) -> dict[str, str]:
    if not compared.rows:
        return {"element": leaf.cell_path(index)}
    if leaf.rows is None:
        return {"column": leaf.path, "row": str(index[0] + 1)}
    side = leaf.rows.right
    return {"column": leaf.path, "key": ", ".join(side.key(side.matched[index[0]]).values())}


def _remarks(compared: Compared, labels: tuple[str, str]) -> Iterator[str]:
    leaves = [leaf for leaf in compared.findings.leaves if leaf.same_shape]
    keys = [key for rows in compared.findings.keyed for key in rows.right.keys]
    same = [leaf.path for leaf in leaves if leaf.agrees and leaf.path not in keys]
    if same and compared.rows and compared.differing:
        yield f"These columns agree: {', '.join(same)}."
    rounded = defaultdict(list)
    for leaf in leaves:
        for each in leaf.rounded:
            rounded[labels[each.side], each.digits].append(leaf.path)
    for (label, digits), columns in rounded.items():
        yield f"Compared to the {digits} that {label} has: {', '.join(columns)}."
    for leaf in compared.differing:
        if allowance := _if_rounded(leaf):
            yield (
                f"The gaps in {leaf.path} could be rounding, but the file does not show it. "
                f"If they are, pass --atol {leaf.path}={allowance:g}."
            )
    if compared.rows and compared.differing and not compared.findings.keyed:
        yield "To match the rows by some of their columns, use --key."


def _if_rounded(leaf: Leaf) -> float | None:
    """Half a unit of the last decimal of the shorter side, if that covers every gap."""
    if not any(leaf.written) or not leaf.numeric or leaf.integers or leaf.wrong.mean() <= 0.5:
        return None
    sides = leaf.left.real.astype(float), leaf.right.real.astype(float)
    for short, long in (sides, sides[::-1]):
        decimals = digits_needed(sample_of(short), significant=False)
        if decimals and decimals.cover(short[leaf.wrong], long[leaf.wrong]).all():
            # A little more, so that an exact half is within it.
            return 0.51 * 10.0**-decimals.count
    return None


def print_diff(diff: Diff, most: int) -> None:
    styles = {"good": terminal.GOOD, "bad": terminal.BAD, "doubtful": terminal.DOUBTFUL}
    for section in sections(diff, most):
        terminal.say(section.heading, styles[section.tone])
        terminal.say("".join(f"  {mismatch}\n" for mismatch in section.mismatches))
        for listing in section.listings:
            terminal.say(f"{listing.title}:")
            terminal.table(listing.headings, listing.rows)
            if listing.more:
                terminal.say(f"And {listing.more:,} more, which --show or --json lists.\n")
        if section.remarks:
            terminal.say("\n".join([*section.remarks, ""]))
    for note in diff.notes:
        terminal.say(note)
    for problem in diff.problems:
        terminal.say(problem, terminal.DOUBTFUL)
    for line in explanation_lines(diff):
        terminal.say(line)
    terminal.say(verdict(diff), terminal.GOOD if diff.agrees else terminal.BAD)
