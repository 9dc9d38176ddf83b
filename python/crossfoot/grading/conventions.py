"""A convention is one way of handing a problem to a function: which shapes, in which containers."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from crossfoot.core.values import Floats
from crossfoot.ex1.pitfalls.probes import Probe, Role
from crossfoot.ex1.sides import Language
from crossfoot.grading.outline import Definition, Outline, Shown
from crossfoot.grading.slots import Binding, Slot

_TABLES, _LIKE_Y = ("X", "table"), ("y", "predictions", "residuals")
_SHAPED = (*_TABLES, *_LIKE_Y, "theta", "slopes")
_WORDS = {
    "array": "",
    "matrix": "np.matrix ",
    "frame": "data frame ",
    "series": "Series ",
    "list": "list ",
}


@dataclass(frozen=True)
class Form:
    container: str = "array"
    # A table is "column" with a column for each feature, "row" if transposed, "flat" with one.
    layout: str = "flat"
    ones: str = ""
    integer: bool = False
    columns: tuple[str, ...] = ()


@dataclass(frozen=True)
class Convention:
    slots: tuple[tuple[Slot, Form], ...]
    # The script itself calls the function this way.
    shown: bool = False
    functions: tuple[tuple[str, int], ...] = ()

    def form(self, *meanings: str) -> Form | None:
        return next((form for slot, form in self.slots if slot.meaning in meanings), None)

    @property
    def table(self) -> Form:
        return self.form(*_TABLES) or Form(layout="column")

    @property
    def guessed(self) -> bool:
        return any(slot.guessed for slot, _ in self.slots)

    @property
    def single_feature(self) -> bool:
        slopes = self.form("slopes")
        return self.table.layout == "flat" or (slopes is not None and slopes.container == "scalar")

    @property
    def mixes_shapes(self) -> bool:
        y, theta = self.form("y"), self.form("theta")
        return (
            y is not None and theta is not None and (y.layout == "flat") != (theta.layout == "flat")
        )

    def with_forms(self, **changes: Any) -> "Convention":
        slots = tuple((slot, replace(form, **changes)) for slot, form in self.slots)
        return replace(self, slots=slots, shown=False)

    def inputs(self, probe: Probe) -> list[dict[str, Any]]:
        return [self._input(slot, form, probe) for slot, form in self.slots]

    def _input(self, slot: Slot, form: Form, probe: Probe) -> dict[str, Any]:
        watched = slot.meaning in (
            ("X",) if probe.role == "normalize" else ("theta", "intercept", "slopes")
        )
        item: dict[str, Any] = {"name": slot.name, "outer": slot.outer, "watched": watched}
        if slot.meaning in ("shown", "function"):
            index = dict(self.functions).get(slot.name)
            return item | {"container": "shown" if index is None else "function", "values": index}
        container, integer = form.container, form.integer
        if slot.meaning in _SHAPED:
            values = self._shaped(slot.meaning, form, probe)
        else:
            number = self._number(slot.meaning, probe)
            container, integer, values = "scalar", isinstance(number, int), np.array(number, float)
        item |= {"container": container, "integer": integer, "columns": form.columns}
        return item | {"values": values.ravel(), "shape": values.shape}

    def _shaped(self, meaning: str, form: Form, probe: Probe) -> Floats:
        if meaning in _TABLES:
            ones = np.ones(len(probe.y))
            columns = [ones] * (form.ones == "first") + [*probe.features.T]
            columns += [ones] * (form.ones == "last") + [probe.y] * (meaning == "table")
            table = np.column_stack(columns)
            return {"column": table, "row": table.T, "flat": table[:, 0]}[form.layout]
        fitted = probe.X @ probe.theta if meaning in ("predictions", "residuals") else probe.y
        vector = {
            "theta": np.roll(probe.theta, -1) if self.table.ones == "last" else probe.theta,
            "slopes": probe.theta[1:],
            "residuals": fitted - probe.y,
        }.get(meaning, fitted)
        return vector.reshape({"flat": (-1,), "column": (-1, 1), "row": (1, -1)}[form.layout])

    def _number(self, meaning: str, probe: Probe) -> float:
        rows, features = probe.features.shape
        columns = features + bool(self.table.ones)
        numbers: dict[str, float] = {
            "intercept": float(probe.theta[:1].sum()),
            "alpha": probe.alpha,
            "iterations": probe.iterations,
            "rows": rows,
            "columns": columns,
            "features": features,
            "cells": rows * columns,
            # With a count of steps to end the loop, nothing else may.
            "tolerance": 0.0 if self.form("iterations") else 1e-9,
        }
        return numbers.get(meaning, 0)

    def __str__(self) -> str:
        parts = []
        for slot, form in self.slots:
            if slot.meaning in _TABLES:
                layout = {"column": "table", "row": "transposed table", "flat": "vector"}[
                    form.layout
                ]
                ones = f"with ones {form.ones}" if form.ones else "without ones"
                parts.append(f"{slot.name}: {_WORDS.get(form.container, '')}{layout} {ones}")
            elif slot.meaning in _SHAPED and form.container != "scalar":
                layout = form.layout.replace("flat", "vector") + " of integers" * form.integer
                parts.append(f"{slot.name}: {_WORDS.get(form.container, '')}{layout}")
            elif slot.meaning == "cells":
                parts.append(f"{slot.name}: the number of cells of the table")
        outer = ", ".join(slot.name for slot, _ in self.slots if slot.outer)
        return "; ".join(parts + [f"reads {outer} from outside"] * bool(outer))


def shown_conventions(
    binding: Binding, role: Role, shown: Mapping[str, Shown]
) -> Iterator[Convention]:
    """The script's own convention. Where it leaves the ones in doubt, both readings of it."""
    shaped = [slot for slot in binding if slot.meaning in _SHAPED]
    if not all(shown.get(slot.name, Shown("other")).container != "other" for slot in shaped):
        return
    if any(len(shown[slot.name].shape) > 2 for slot in shaped):
        return
    theta = next((shown[slot.name] for slot in shaped if slot.meaning == "theta"), None)
    for assume_ones in (False, True):
        slots = []
        for slot in binding:
            form = Form()
            if slot.meaning in _SHAPED:
                value = shown[slot.name]
                form = _shown_form(slot.meaning, value, role, theta, assume_ones)
                if role == "normalize" and value.shape in ((47, 3), (97, 2)) and not form.ones:
                    # The course's whole table, whose target the function may well leave alone.
                    slot = replace(slot, meaning="table")
            slots.append((slot, form))
        yield Convention(tuple(slots), shown=True)


def _shown_form(
    meaning: str, value: Shown, role: Role, theta: Shown | None, assume_ones: bool
) -> Form:
    shape = value.shape
    whole = value.integer and meaning == ("X" if role == "normalize" else "theta")
    layout = "flat" if len(shape) < 2 else "row" if shape[0] < shape[1] else "column"
    if meaning not in _TABLES:
        return Form(value.container, layout, integer=whole, columns=value.columns)
    ones = "first" if value.ones_first else "last" if value.ones_last else ""
    if not ones and layout != "flat" and role != "normalize":
        # A script that scales its ones, or has none, still wants a column for each coefficient.
        width = min(shape) - (meaning == "table")
        if width == np.prod(theta.shape) if theta else assume_ones:
            ones = "first"
    return Form(value.container, layout, ones, whole, value.columns)


# The forms of X, y and theta. Those whose shapes belong together come first.
_A, _M, _F, _S, _L = "array", "matrix", "frame", "series", "list"
_FLAT, _COLUMN, _ROW = "flat", "column", "row"
_STYLES: dict[Language, list[tuple[tuple[str, str], ...]]] = {
    "python": [
        ((_A, _COLUMN), (_A, _FLAT), (_A, _FLAT)),
        ((_A, _COLUMN), (_A, _COLUMN), (_A, _COLUMN)),
        ((_M, _COLUMN), (_M, _COLUMN), (_M, _COLUMN)),
        ((_M, _COLUMN), (_M, _COLUMN), (_M, _ROW)),
        ((_A, _COLUMN), (_A, _COLUMN), (_A, _ROW)),
        ((_A, _FLAT), (_A, _FLAT), (_A, _FLAT)),
        ((_F, _COLUMN), (_S, _FLAT), (_A, _FLAT)),
        ((_F, _COLUMN), (_F, _COLUMN), (_A, _COLUMN)),
        ((_A, _COLUMN), (_A, _FLAT), (_A, _COLUMN)),
        ((_A, _COLUMN), (_A, _COLUMN), (_A, _FLAT)),
        ((_A, _COLUMN), (_A, _FLAT), (_A, _ROW)),
        ((_M, _COLUMN), (_M, _ROW), (_M, _COLUMN)),
        ((_M, _COLUMN), (_M, _ROW), (_M, _ROW)),
        ((_A, _ROW), (_A, _FLAT), (_A, _FLAT)),
        ((_A, _ROW), (_A, _ROW), (_A, _COLUMN)),
        ((_A, _ROW), (_A, _ROW), (_A, _ROW)),
        ((_L, _COLUMN), (_L, _FLAT), (_L, _FLAT)),
    ],
    "r": [
        ((_A, _COLUMN), (_A, _FLAT), (_A, _FLAT)),
        ((_A, _COLUMN), (_A, _COLUMN), (_A, _COLUMN)),
        ((_A, _COLUMN), (_A, _FLAT), (_A, _COLUMN)),
        ((_A, _COLUMN), (_A, _FLAT), (_A, _ROW)),
        ((_A, _COLUMN), (_A, _COLUMN), (_A, _ROW)),
        ((_A, _FLAT), (_A, _FLAT), (_A, _FLAT)),
        ((_F, _COLUMN), (_A, _FLAT), (_A, _FLAT)),
        ((_F, _COLUMN), (_F, _COLUMN), (_A, _COLUMN)),
        ((_A, _ROW), (_A, _FLAT), (_A, _COLUMN)),
    ],
}


def usual_conventions(binding: Binding, role: Role, function: Definition) -> Iterator[Convention]:
    """The conventions to try when the script shows none."""
    has_table = any(slot.meaning == "table" for slot in binding)
    for table, y, theta in _STYLES[function.source.language]:
        for ones in ("", "first") if role == "normalize" else ("first", ""):
            if table[1] == _FLAT and (ones or has_table):
                continue
            X = Form(*table, ones)
            if role == "normalize" and not _is_evident(X, function):
                continue
            for slopes in (Form(*theta), Form("scalar")):
                forms = dict.fromkeys(_TABLES, X) | dict.fromkeys(_LIKE_Y, Form(*y))
                forms |= {"theta": Form(*theta), "slopes": slopes}
                yield Convention(tuple((slot, forms.get(slot.meaning, Form())) for slot in binding))


def _is_evident(form: Form, function: Definition) -> bool:
    """These forms would each excuse a mistake in normalizing, so the code must point to them."""
    whole = "\n".join(function.source.lines)
    if form.layout == _FLAT:
        applied = re.search(rf"(apply|map|across)\w*\(.*\b{re.escape(function.name)}\b", whole)
        named = re.fullmatch(
            r"col(umn)?|v(ec(tor)?)?|feature|series", "".join(function.parameters[:1])
        )
        return bool(applied or named)
    if form.ones and not re.search(r"(?i)\bones\b|bias|intercept|x_?0\b|\b1'?s\b", function.text):
        return False
    if form.container == _F and function.source.language == "python":
        return bool(re.search(r"pandas|DataFrame|\.iloc|\.columns|\bdf\b", whole))
    return form.layout == _COLUMN


def with_functions(convention: Convention, function: Definition, outline: Outline) -> Convention:
    """Fill parameters such as cost_function with the solution's function of the likest name."""
    chosen = []
    for slot, _ in convention.slots:
        stem = re.match(r"(?i)cost|loss|grad|hyp|deriv", slot.name)
        if slot.meaning == "function" and stem and not convention.shown:
            named = [
                other
                for other in outline.functions
                if stem[0].lower() in other.name.lower() and "desc" not in other.name.lower()
            ]
            chosen += [(slot.name, other.index) for other in named if other is not function][:1]
    return replace(convention, functions=tuple(chosen))
