"""Build the JSON of `crossfoot diff`, with every row and cell that differs.

Each long list is an iterator of batches, so that `print_streamed` never holds all of it in memory.
"""

from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crossfoot.core.differences import Leaf
from crossfoot.core.forms import NumberType, spell_cell
from crossfoot.core.keys import KeyedSide, Rows
from crossfoot.core.tolerance import LARGEST_DOUBLE
from crossfoot.diffing.lone_rows import lone_rows
from crossfoot.diffing.result import Compared, Diff, DiffExplanation
from crossfoot.report.diff import largest_gaps, problems, verdict

_BATCH = 10_000
_TYPES = {"double": float, "integer": int, "logical": bool}
Batch = list[dict[str, Any]]


def diff_data(diff: Diff) -> dict[str, Any]:
    return {
        "agrees": diff.outcome == "agree",
        "outcome": diff.outcome,
        "counts": diff.counts,
        "verdict": verdict(diff),
        "files": diff.files,
        "tables": [_compared(each) for each in diff.compared if each.kind == "table"],
        "variables": [_compared(each) for each in diff.compared if each.kind == "variable"],
        "shown": [_compared(each) for each in diff.compared if each.kind == "shown"],
        "identical": list(diff.identical),
        "not_compared": [asdict(each) for each in diff.uncompared],
        "problems": problems(diff),
        "notes": diff.notes,
        **_explanation(diff.explanation),
    }


def _explanation(found: DiffExplanation | None) -> dict[str, Any]:
    if found is None:
        absent = dict.fromkeys(["first", "divergence", "cause", "unfinished"])
        return absent | {"folded": [], "folded_because": None, "others": [], "causes": []}

    def named(compared: Compared) -> dict[str, Any]:
        return {"kind": compared.kind, "names": compared.names, "place": found.differing[compared]}

    parting, because = found.parting, "mended" if found.is_mended else "computed"
    places = [
        {"file": x.file, "cell": x.cell, "line": x.line, "code": x.code} for x in parting.places
    ]
    causes = [
        {"kind": cause.kind, "sentence": cause.sentence, "edits": list(map(vars, cause.edits))}
        for cause in found.causes
    ]
    options = (cause for cause in causes if cause["kind"] in ("option", "edit"))
    return {
        "first": named(found.first),
        "divergence": {"sentence": parting.sentence, "proved": parting.proved, "places": places},
        "cause": next(options, causes[0] if causes else None),
        "causes": causes,
        "unfinished": found.unfinished or None,
        "folded": list(map(named, found.folded)),
        "folded_because": because if found.folded else None,
        "others": list(map(named, found.others)),
    }


def _compared(compared: Compared) -> dict[str, Any]:
    data: dict[str, Any] = {
        "names": compared.names,
        "agrees": compared.agrees,
        "rows": compared.rows,
        "mismatches": [
            {"path": x.path, "left": x.left, "right": x.right, "detail": x.detail}
            for x in compared.mismatches
        ],
        "columns": [_column(leaf) for leaf in compared.findings.leaves if leaf.same_shape],
        "notes": compared.notes,
    }
    for lone in lone_rows(compared):
        name = ("left", "right")[lone.side]
        data[f"only_{name}"] = ([{"row": x + 1} for x in y.tolist()] for y in _batches(lone.rows))
        data[f"only_{name}_have"] = lone.trait and asdict(lone.trait)
    for rows in compared.findings.keyed:
        data |= {"keys": list(rows.right.keys), "matched": len(rows.right.matched)}
        for name, side in zip(("left", "right"), rows.sides, strict=True):
            data[f"only_{name}"] = map(partial(_rows, side), _batches(side.unmatched))
            data[f"duplicates_{name}"] = _duplicates(side)
    return data


def _batches(numbers: Rows) -> Iterator[Rows]:
    return (numbers[start : start + _BATCH] for start in range(0, len(numbers), _BATCH))


def _duplicates(side: KeyedSide) -> Iterator[Batch]:
    for rows, counts in zip(
        _batches(side.duplicates), _batches(side.duplicate_counts), strict=True
    ):
        yield [row | {"rows": n} for row, n in zip(_rows(side, rows), counts.tolist(), strict=True)]


def _rows(side: KeyedSide, rows: Rows) -> Batch:
    keys = zip(*(_spelled(x.values[rows], x.number_type) for x in side.keys.values()), strict=True)
    return [
        {"row": row + 1, "key": dict(zip(side.keys, key, strict=True))}
        for row, key in zip(rows.tolist(), keys, strict=True)
    ]


def _column(leaf: Leaf) -> dict[str, Any]:
    absolute, relative = largest_gaps(leaf) or (None, None)
    return {
        "name": leaf.path,
        "compared": leaf.wrong.size,
        "differing": np.count_nonzero(leaf.wrong),
        "largest_gap": absolute,
        "largest_relative_gap": relative,
        "tolerance": asdict(leaf.tolerance),
        "compared_to": [str(each.digits) for each in leaf.roundings],
        "cells": _cells(leaf),
    }


def _cells(leaf: Leaf) -> Iterator[Batch]:
    for start in range(0, leaf.wrong.size, _BATCH):
        found = start + np.flatnonzero(leaf.wrong.flat[start : start + _BATCH])
        if leaf.rows:
            places = _rows(leaf.rows.left, leaf.rows.left.matched[found])
        else:
            places = [{"row": at + 1} for at in found.tolist()]
        sides = map(_values, (cells.flat[found] for cells in leaf.cells), leaf.number_types)
        for place, left, right in zip(places, *sides, strict=True):
            place["left"], place["right"] = left, right
        yield places


def _spelled(cells: NDArray[Any], number_type: NumberType) -> list[str]:
    if number_type == "integer" and _are_plain_numbers(cells):
        return list(map(str, _values(cells, number_type)))
    return [spell_cell(cell, number_type) for cell in cells]


def _values(cells: NDArray[Any], number_type: NumberType) -> list[Any]:
    if _are_plain_numbers(cells):
        return list(cells.astype(_TYPES[number_type]).tolist())
    return [_value(cell, number_type) for cell in cells]


def _are_plain_numbers(cells: NDArray[Any]) -> bool:
    """Tell whether every cell is a finite double, so that numpy can convert them all at once."""
    return cells.dtype == float and bool(np.isfinite(cells).all())


def _value(cell: Any, number_type: NumberType) -> Any:
    """Convert a table's cell for JSON. A missing value becomes None, and an infinity "inf"."""
    if cell is None or cell != cell:
        return None
    if isinstance(cell, int | float) and abs(cell) <= LARGEST_DOUBLE:
        return _TYPES[number_type](cell)
    return spell_cell(cell)
