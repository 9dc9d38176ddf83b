"""The results of `crossfoot diff` as data, with every row and cell that differs."""

from dataclasses import asdict
from typing import Any

import numpy as np

from crossfoot.core.differences import Leaf
from crossfoot.core.forms import NumberType, spell_cell
from crossfoot.core.keys import KeyedSide
from crossfoot.diffing.result import Compared, Diff, Explanation
from crossfoot.report.diff import largest_gaps, verdict


def diff_data(diff: Diff) -> dict[str, Any]:
    return {
        "agrees": diff.agrees,
        "verdict": verdict(diff),
        "files": diff.files,
        "tables": [_compared(each) for each in diff.compared if each.kind == "table"],
        "variables": [_compared(each) for each in diff.compared if each.kind == "variable"],
        "problems": diff.problems,
        "notes": diff.notes,
        **_explanation(diff.explanation or Explanation()),
    }


def _explanation(found: Explanation) -> dict[str, Any]:
    parting = found.parting and {
        "sentence": found.parting.sentence,
        "proved": found.parting.proved,
        "places": [{"file": x.file, "line": x.line, "code": x.code} for x in found.parting.places],
    }
    cause = found.cause and {"kind": found.cause.kind, "sentence": found.cause.sentence}
    return {"divergence": parting, "cause": cause, "unfinished": found.unfinished or None}


def _compared(compared: Compared) -> dict[str, Any]:
    data = {
        "names": compared.names,
        "agrees": compared.agrees,
        "rows": compared.rows,
        "mismatches": [asdict(each) for each in compared.mismatches],
        "columns": [_column(leaf) for leaf in compared.findings.leaves if leaf.same_shape],
        "notes": compared.notes,
    }
    for rows in compared.findings.keyed:
        data |= {"keys": list(rows.right.keys), "matched": len(rows.right.matched)}
        for name, side in zip(("left", "right"), rows.sides, strict=True):
            data[f"only_{name}"] = [_row(side, row) for row in side.unmatched]
            repeated = zip(side.duplicates, side.duplicate_counts, strict=True)
            data[f"duplicates_{name}"] = [_row(side, row) | {"rows": n} for row, n in repeated]
    return data


def _row(side: KeyedSide, row: int) -> dict[str, Any]:
    return {"row": row + 1, "key": side.key(row)}


def _column(leaf: Leaf) -> dict[str, Any]:
    absolute, relative = largest_gaps(leaf) or (None, None)
    cells = []
    for at in np.flatnonzero(leaf.wrong):
        place = _row(leaf.rows.left, leaf.rows.left.matched[at]) if leaf.rows else {"row": at + 1}
        left, right = map(_value, (leaf.left.flat[at], leaf.right.flat[at]), leaf.number_types)
        cells.append(place | {"left": left, "right": right})
    return {
        "name": leaf.path,
        "compared": leaf.wrong.size,
        "differing": len(cells),
        "largest_gap": absolute,
        "largest_relative_gap": relative,
        "tolerance": asdict(leaf.tolerance),
        "compared_to": [str(each.digits) for each in leaf.rounded],
        "cells": cells,
    }


def _value(cell: Any, number_type: NumberType) -> Any:
    """null is for a missing value alone, so an infinity is text."""
    if cell is None or cell != cell:
        return None
    if isinstance(cell, np.floating) and np.isfinite(cell):
        return {"double": float, "integer": int, "logical": bool}[number_type](cell)
    return spell_cell(cell)
