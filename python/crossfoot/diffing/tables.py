"""Compare two tables, by those of the rules that apply to them."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import TypeVar

import numpy as np

from crossfoot.core.comparator import compare
from crossfoot.core.differences import Findings
from crossfoot.core.forms import Cells, Fields
from crossfoot.core.rules import EVERY_FIELD, Rules
from crossfoot.diffing.result import Compared
from crossfoot.diffing.table import ROW_NAMES, Table

T = TypeVar("T")


def rules_for(rules: Rules, names: Collection[str], fields: Collection[str]) -> Rules | None:
    """For the table or variable that has these `names`. None if it is not to be compared.

    A rule may name the whole, or a field that only some of the tables have.
    """

    def is_field(path: str) -> bool:
        return path in fields or path.partition("[")[0] in fields

    def applying(settings: Mapping[str, T]) -> dict[str, T]:
        own = {path: x for path, x in settings.items() if path == EVERY_FIELD or is_field(path)}
        for name in set(names) & set(settings):
            own[EVERY_FIELD] = settings[name]
        return own

    whole = not rules.only or any(name in rules.only for name in names)
    only = () if whole else tuple(filter(is_field, rules.only))
    ignored = any(name in rules.ignore for name in names) or (
        fields and all(field in rules.ignore for field in fields)
    )
    if ignored or not (whole or only):
        return None
    rtol, atol, up_to = applying(rules.rtol), applying(rules.atol), applying(rules.up_to)
    return replace(rules, rtol=rtol, atol=atol, up_to=up_to, only=only)


def column_names(table: Table, rename: Mapping[str, str]) -> list[str]:
    return [rename.get(name, name) for name in table.columns.names or ()]


def compare_tables(
    names: tuple[str, str], left: Table, right: Table, rules: Rules, is_variable: bool = False
) -> Compared | None:
    """None if the rules leave nothing of them."""
    notes = [f"{n}: {note}" for n, t in zip(names, (left, right), strict=True) for note in t.notes]
    tables = _with_row_names(left, right, rules), _with_row_names(right, left, rules)
    for name, before, after in zip(names, (left, right), tables, strict=True):
        if len(after.columns.items) < len(before.columns.items):
            notes.append(f"{name}: Its first column numbers the rows, and was not compared.")
    ours, theirs = column_names(tables[0], rules.rename), column_names(tables[1], {})
    own_rules = rules_for(rules, names, {*ours, *theirs})
    if own_rules is None:
        return None
    keys = tuple(key for key in rules.keys if key in ours and key in theirs)

    def compared(rules: Rules) -> Findings:
        return compare(tables[0].columns, tables[1].columns, rules)

    findings = compared(replace(own_rules, keys=keys))
    # The keys are meant for some tables, and need not tell the rows of all the others apart.
    repeats = any(len(side.duplicates) for rows in findings.keyed for side in rows.sides)
    if repeats and (is_variable or keys != rules.keys):
        findings = compared(replace(own_rules, keys=()))
    if is_variable and not findings.keyed and findings.failing and left.rows == right.rows:
        # A script may sort its rows only as it writes them.
        up_to = {**own_rules.up_to, EVERY_FIELD: frozenset(["row order"])}
        if not (reordered := compared(replace(own_rules, keys=(), up_to=up_to))).failing:
            findings = reordered
            notes.append("The rows are in another order.")
    rows = left.rows, right.rows
    return Compared("variable" if is_variable else "table", names, findings, rows, tuple(notes))


def _with_row_names(table: Table, other: Table, rules: Rules) -> Table:
    """Row names are the first column that only the other table has, or else may be positions."""
    columns, names = table.columns, table.columns.names
    if not names or names[0] != ROW_NAMES:
        return table
    cells, theirs = columns.items[0], other.columns.names or (ROW_NAMES,)
    assert isinstance(cells, Cells)
    whole = cells.number_type == "integer" or not table.rows
    counting = whole and (np.diff(cells.values) == 1).all() and not (cells.values[:1] > 1).any()
    renamed = {*rules.rename, *rules.rename.values()}
    if theirs[0] not in (*names, *renamed) and (not counting or theirs[0] in rules.keys):
        return replace(table, columns=replace(columns, names=(theirs[0], *names[1:])))
    if whole and not (ROW_NAMES in rules.keys and theirs[0] == ROW_NAMES):
        return replace(table, columns=Fields(columns.items[1:], names[1:], is_table=True))
    return table
