"""The one comparator: structure first, then cell by cell."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from crossfoot.core.arrangement import arrange_like, sorting_order
from crossfoot.core.differences import Difference, Findings, Leaf
from crossfoot.core.forms import Cells, Fields, Form, Labels, as_form, describe, show_label
from crossfoot.core.rules import Rules, child_path

_DEFAULT_RULES = Rules()
_ROW_ORDERS = {"order", "row order"}


def compare(python: Any, r: Any, rules: Rules = _DEFAULT_RULES) -> Findings:
    walk = _Walk(rules)
    if python is not None or r is not None:
        walk.visit("", as_form(python), as_form(r))
    for path in sorted(rules.required - walk.seen):
        walk.differ(path, "no such field", "no such field", "named in rtol, atol or only")
    if not walk.leaves and not walk.mismatches:
        sides = ("nothing", "nothing") if python is None else ("has no field left",) * 2
        walk.differ("", *sides, "nothing was compared")
    return Findings(tuple(walk.leaves), tuple(walk.mismatches))


class _Walk:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.leaves: list[Leaf] = []
        self.mismatches: list[Difference] = []
        self.seen: set[str] = set()

    def differ(self, path: str, python: str, r: str, detail: str = "") -> None:
        self.seen.add(path)
        self.mismatches.append(Difference(path, python, r, detail))

    def visit(self, path: str, python: Form, r: Form) -> None:
        self.seen.add(path)
        if self.rules.skips(path):
            return
        python, r = _alike(python, r, inside=bool(path))
        if isinstance(python, Cells) and isinstance(r, Cells):
            self._cells(path, _without_last_column(python), _without_last_column(r))
        elif isinstance(python, Fields) and isinstance(r, Fields):
            self._fields(path, python, r)
        elif python is not None or r is not None:
            self.differ(path, describe(python), describe(r), "these cannot be compared")

    def _fields(self, path: str, python: Fields, r: Fields) -> None:
        if (python.is_table or r.is_table) and self.rules.freedoms(path) & _ROW_ORDERS:
            python, r = _sorted_rows(python, r), _sorted_rows(r, python)
        if python.names and r.names and not _only_positions(python.names, r.names):
            ours, theirs = (dict(zip(_keys(f.names), f.items, strict=True)) for f in (python, r))
            for key in ours | theirs:
                inner = child_path(path, key[0])
                if key in ours and key in theirs:
                    self.visit(inner, ours[key], theirs[key])
                elif not self.rules.skips(inner):
                    sides = (describe(s[key]) if key in s else "lacks it" for s in (ours, theirs))
                    self.differ(inner, *sides)
            return
        python, r = self._kept(path, python, r), self._kept(path, r, python)
        if len(python.items) != len(r.items):
            self.differ(path, describe(python), describe(r))
            return
        names = r.names or python.names
        for index, (ours_item, theirs_item) in enumerate(zip(python.items, r.items, strict=True)):
            name = show_label(names[index]) if names else ""
            self.visit(child_path(path, name or index), ours_item, theirs_item)
        if not python.items and not self.rules.reaches_into(path):
            self.leaves.append(Leaf(path, np.empty(0), np.empty(0), self.rules.tolerance(path)))

    def _kept(self, path: str, fields: Fields, other: Fields) -> Fields:
        """Without ignored fields, if it has more than the other side, which has no names."""
        if not fields.names or len(fields.items) <= len(other.items):
            return fields
        kept = [
            index
            for index, name in enumerate(fields.names)
            if not self.rules.skips(child_path(path, show_label(name)))
        ]
        items = tuple(fields.items[index] for index in kept)
        return replace(fields, items=items, names=tuple(fields.names[index] for index in kept))

    def _cells(self, path: str, python: Cells, r: Cells) -> None:
        vectors = python.values.ndim == r.values.ndim == 1
        if self.rules.reaches_into(path):
            if vectors:
                return self._fields(path, _split(python), _split(r))
            if python.values.ndim == r.values.ndim == 2 and (python.labels[1] or r.labels[1]):
                return self._fields(path, _split(python, 1), _split(r, 1))
        python, r = _same_kind(python, r), _same_kind(r, python)
        if python.kind != r.kind:
            return self.differ(path, describe(python), describe(r), f"{python.kind} and {r.kind}")
        if python.levels and r.levels and python.levels != r.levels:
            self.differ(path, f"levels {_some(python.levels)}", f"levels {_some(r.levels)}")

        values, labels = python.values, r.labels
        if values.ndim == r.values.ndim:
            labels = tuple(b or a for a, b in zip(python.labels, r.labels, strict=True))
            for axis, (ours, theirs) in enumerate(zip(python.labels, r.labels, strict=True)):
                if not ours or not theirs or ours == theirs or _only_positions(ours, theirs):
                    continue
                positions = {key: index for index, key in enumerate(_keys(ours))}
                if positions.keys() == set(_keys(theirs)):
                    values = values.take([positions[key] for key in _keys(theirs)], axis)
                elif vectors:
                    return self._fields(path, _split(python), _split(r))
                else:
                    return self.differ(path, f"names {_some(ours)}", f"names {_some(theirs)}")
        free = self.rules.freedoms(path)
        if python.in_sorted_rows or r.in_sorted_rows:
            free -= _ROW_ORDERS
        if free and values.shape == r.values.shape:
            values = arrange_like(values, r.values, free)
        self.leaves.append(Leaf(path, values, r.values, self.rules.tolerance(path), labels))
        return None


def _alike(a: Form, b: Form, inside: bool) -> tuple[Form, Form]:
    """Bring together what one language keeps in a list and the other in an array."""
    if isinstance(b, Cells) and not isinstance(a, Cells):
        b, a = _alike(b, a, inside)
        return a, b
    if not isinstance(a, Cells):
        return a, b
    if b is None and inside and a.values.size == 1 and a.missing.all():
        return a, a
    if not isinstance(b, Fields):
        return a, b
    if b.is_table:
        joined = _joined(b, axis=1)
        return (a, joined) if joined else (_split(a, 1), b) if a.values.ndim == 2 else (a, b)
    vector = _without_last_column(a)
    scalars = all(isinstance(item, Cells) and item.values.size == 1 for item in b.items)
    if vector.values.ndim == 2 or (scalars and a.values.ndim == 2 and not b.names):
        # Nested lists are rows, as numpy reads them.
        return a, (not b.names and _joined(b, axis=0)) or b
    if vector.values.ndim == 1 and (scalars or b.names or len(b.items) == vector.values.size):
        return _split(vector), b
    return a, b


def _without_last_column(cells: Cells) -> Cells:
    """R's one-column matrix is a vector, and so its 1 x 1 matrix is a scalar."""
    if cells.values.ndim == 2 and cells.values.shape[1] == 1:
        return replace(cells, values=cells.values[:, 0], labels=cells.labels[:1])
    return cells


def _split(cells: Cells, axis: int = 0) -> Fields:
    """A vector's elements, or a matrix's columns, as fields."""
    rows = cells.labels[0] if axis else None
    parts = cells.values.T if axis else cells.values[:, np.newaxis]
    items = tuple(Cells(part, cells.kind, (rows,)) for part in parts)
    return Fields(items, cells.labels[axis], is_table=bool(axis))


def _joined(fields: Fields, axis: int) -> Cells | None:
    """Vectors of one kind and length as the rows (axis 0) or columns of a matrix."""
    parts = [item for item in fields.items if isinstance(item, Cells) and item.values.ndim == 1]
    if len(parts) != len(fields.items) or len({(p.kind, p.values.size) for p in parts}) != 1:
        return None
    values = np.stack([part.values for part in parts], axis)
    along = parts[0].labels[0]
    return Cells(values, parts[0].kind, (along, fields.names) if axis else (fields.names, along))


def _same_kind(cells: Cells, other: Cells) -> Cells:
    """Cells that are all missing have no kind of their own: R's plain NA is a logical."""
    if cells.kind == other.kind or not cells.missing.all():
        return cells
    blank = np.full(cells.values.shape, None).astype(other.values.dtype)
    return replace(cells, values=blank, kind=other.kind)


def _keys(labels: Labels | None) -> list[tuple[str, int]]:
    """Each name with how often it came before, so that repeated names pair up in order."""
    seen: Counter[str] = Counter()
    keys = []
    for name in map(show_label, labels or ()):
        keys.append((name, seen[name]))
        seen[name] += 1
    return keys


def _only_positions(a: Labels, b: Labels) -> bool:
    """Whether one side's labels are row numbers from 0 and the other's the same rows from 1."""

    def shifted(numbers: Labels, names: Labels) -> bool:
        return len(numbers) == len(names) and all(
            isinstance(number, float) and show_label(number + 1) == name
            for number, name in zip(numbers, names, strict=True)
        )

    return shifted(a, b) or shifted(b, a)


def _sorted_rows(table: Fields, other: Fields) -> Fields:
    items = [replace(i, in_sorted_rows=True) if isinstance(i, Cells) else i for i in table.items]
    columns = [item for item in items if isinstance(item, Cells) and item.values.ndim == 1]
    if len(columns) != len(items) or len({len(column.values) for column in columns}) != 1:
        return replace(table, items=tuple(items))
    keys = columns
    if table.names and other.names:
        by_name = dict(zip(map(show_label, table.names), columns, strict=True))
        shared = sorted(by_name.keys() & set(map(show_label, other.names)))
        keys = [by_name[name] for name in shared] or columns
    # Exact columns first: rounding can swap two rows that are sorted by a computed number.
    keys = sorted(keys, key=lambda column: column.kind == "numbers")
    order = sorting_order([_coarse(column) for column in keys] + [key.values for key in keys])
    moved = tuple(replace(c, values=c.values[order], labels=(None,)) for c in columns)
    return replace(table, items=moved)


def _coarse(column: Cells) -> Any:
    with np.errstate(all="ignore"):
        return column.values.real.astype(np.float32) if column.kind == "numbers" else column.values


def _some(labels: Labels) -> str:
    return ", ".join(map(show_label, labels[:6])) + (", ..." if len(labels) > 6 else "")
