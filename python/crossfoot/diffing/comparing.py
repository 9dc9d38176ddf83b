"""Compare all that two scripts or two files hold, and say what could not be compared."""

import re
from collections.abc import Sequence
from dataclasses import replace

from crossfoot.core.comparator import compare
from crossfoot.core.errors import TableError
from crossfoot.core.forms import Cells, Form
from crossfoot.core.rules import Rules
from crossfoot.diffing.partners import pair_files, pair_sheets, pair_variables
from crossfoot.diffing.result import Compared, Diff, Results
from crossfoot.diffing.table import Table
from crossfoot.diffing.tables import column_names, compare_tables, rules_for
from crossfoot.parity.divergence.alignment import POSITION_FUNCTIONS

_PATH = re.compile(r".*([\\/].*|\.[A-Za-z]\w{1,7})")
# Files that hold results, in a format that is not read.
_DATA = re.compile(
    r".*\.(parquet|feather|arrow|json|pkl|pickle|np[yz]|rds|rdata|rda|xpt|sas7bdat|dta|sav|gz|zip"
    r"|h5|db|sqlite|txt|dat)",
    re.I,
)


def compare_files(
    diff: Diff, names: tuple[str, str], sheets: Sequence[dict[str, Table]], rules: Rules
) -> None:
    """Adds to `diff`."""
    partners = pair_sheets(*sheets)
    for ours, theirs in partners:
        titles = names
        if max(map(len, sheets)) > 1:
            titles = f"{names[0]} {ours}".strip(), f"{names[1]} {theirs}".strip()
        if compared := compare_tables(titles, sheets[0][ours], sheets[1][theirs], rules):
            diff.compared.append(compared)
    for side, own in enumerate(sheets):
        if lone := [name for name in own if name and name not in (p[side] for p in partners)]:
            diff.problems.append(
                f"These sheets of {names[side]} have no partner: {', '.join(lone)}. "
                "Choose one with --sheet."
            )


def compare_results(
    files: tuple[str, str],
    left: Results,
    right: Results,
    rules: Rules,
    named: Sequence[tuple[str, str]],
) -> Diff:
    """If any tables are `named`, they are the only ones that are compared."""
    diff = Diff(files, ("Python", "R"), [])
    _add_tables(diff, (left, right), rules, named)
    has_tables = bool(diff.compared)
    _add_variables(diff, left, right, rules, has_tables)
    if diff.compared and not has_tables and all(x.names[1] in right.given for x in diff.compared):
        diff.problems.append(
            "The scripts share only the data that they read or spell out. Have them write their "
            "results as tables, or give their results the same names."
        )
    for label, results in zip(diff.labels, (left, right), strict=True):
        others = [name for name in results.other_files if name not in rules.ignore]
        unread = [] if has_tables else list(filter(_DATA.fullmatch, others))
        if unread:
            diff.problems.append(
                f"{label} wrote {', '.join(unread)}, which is not read as a table."
            )
        if others := [name for name in others if name not in unread]:
            diff.notes.append(f"{label} also wrote, and these were not compared: {_some(others)}.")
        if results.escaped:
            diff.notes.append(f"{label} wrote {_some(results.escaped)} in your own folders.")
    return diff


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:10]) + (f" and {len(names) - 10:,} more" if len(names) > 10 else "")


def _add_tables(
    diff: Diff, sides: Sequence[Results], rules: Rules, named: Sequence[tuple[str, str]]
) -> None:
    written = [
        [name for name in (*side.tables, *side.unreadable) if name not in rules.ignore]
        for side in sides
    ]
    partners = list(named) or pair_files(*written)
    for names in partners:
        for label, side, name in zip(diff.labels, sides, names, strict=True):
            if name in side.unreadable:
                diff.problems.append(f"{label}'s {name} is no table. {side.unreadable[name]}")
            elif name not in side.tables:
                diff.problems.append(f"{label} did not write {name}.")
        if names[0] in sides[0].tables and names[1] in sides[1].tables:
            compare_files(
                diff, names, [sides[0].tables[names[0]], sides[1].tables[names[1]]], rules
            )
    for at, label in enumerate(diff.labels):
        lone = [name for name in written[at] if name not in (names[at] for names in partners)]
        if lone and named:
            diff.notes.append(f"{label}'s other tables were not compared: {_some(lone)}.")
        elif lone:
            diff.problems.append(
                f"{label} wrote {_some(lone)}, and {diff.labels[1 - at]} has no table to go with "
                f"{'it' if len(lone) == 1 else 'them'}. Use --tables or --ignore."
            )


def _add_variables(
    diff: Diff, left: Results, right: Results, rules: Rules, has_tables: bool
) -> None:
    own_names = {rules.rename.get(name, name): name for name in left.variables}
    partners = [(own_names[a], b) for a, b in pair_variables(own_names, right.variables)]
    skipped = []
    for names in sorted(partners, key=lambda names: right.lines[names[1]]):
        ours, theirs = left.variables[names[0]], right.variables[names[1]]
        if ours is None or theirs is None or (_is_path(ours) and _is_path(theirs)):
            skipped.append(names[1])
        elif compared := _compare_variables(names, ours, theirs, rules):
            is_position = POSITION_FUNCTIONS.intersection(right.calls[names[1]])
            if is_position and (shifted := _from_one(names, ours, theirs, rules)):
                compared = shifted
            diff.compared.append(replace(compared, any_structure=has_tables))
    if skipped:
        diff.notes.append(f"These variables are not data, and were not compared: {_some(skipped)}.")


def _is_path(value: Table | Form) -> bool:
    is_text = isinstance(value, Cells) and value.kind == "text" and value.values.size == 1
    return is_text and isinstance(value, Cells) and bool(_PATH.fullmatch(value.values.item() or ""))


def _compare_variables(
    names: tuple[str, str], left: Table | Form, right: Table | Form, rules: Rules
) -> Compared | None:
    if isinstance(left, Table) and isinstance(right, Table):
        return compare_tables(names, left, right, rules, is_variable=True)
    name = names[1]
    if (own_rules := rules_for(rules, names, [name])) is None:
        return None
    rows = max(getattr(value, "rows", 0) for value in (left, right))
    ours, theirs = (value.columns if isinstance(value, Table) else value for value in (left, right))
    # The name is R's already.
    rename = {old: new for old, new in rules.rename.items() if old != name}
    own_rules = replace(own_rules, keys=(), rename=rename)
    return Compared("variable", names, compare({name: ours}, {name: theirs}, own_rules, rows))


def _from_one(
    names: tuple[str, str], left: Table | Form, right: Table | Form, rules: Rules
) -> Compared | None:
    """With Python's positions counted from 1, if they are R's then."""
    if not isinstance(left, Cells) or left.number_type != "integer":
        return None
    shifted = _compare_variables(names, replace(left, values=left.values + 1), right, rules)
    if not shifted or not shifted.agrees:
        return None
    return replace(shifted, notes=("It is a position, which R counts from 1.",))


def check_names(rules: Rules, sides: Sequence[Results], diff: Diff) -> None:
    """Refuse a key or a rule that names nothing: misspelt, it would go unnoticed."""
    columns: list[dict[str, None]] = []
    for side, rename in zip(sides, (rules.rename, {}), strict=True):
        sheets = [table for file in side.tables.values() for table in file.values()]
        tables = [*sheets, *(x for x in side.variables.values() if isinstance(x, Table))]
        columns.append({name: None for table in tables for name in column_names(table, rename)})
    used = {key for each in diff.compared for rows in each.findings.keyed for key in rows.left.keys}
    for key in rules.keys:
        for label, own in zip(diff.labels, columns, strict=True):
            if own and key not in own and key not in used:
                raise TableError(f"{label} has no column {key!r}, only {_some([*own])}.")
    known = {*columns[0], *columns[1], *(name for each in diff.compared for name in each.names)}
    for path in sorted(rules.required):
        if (diff.compared or rules.only) and known.isdisjoint([path, path.partition("[")[0]]):
            raise TableError(f"There is no column or shared variable {path!r}.")
