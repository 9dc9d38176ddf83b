"""A convention is one way of handing a problem to a function: which shapes, in which containers."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from crossfoot.core.values import Floats
from crossfoot.exercises.ex1.pitfalls.probes import Probe
from crossfoot.grading.slots import Slot

TABLES, LIKE_Y = ("X", "table"), ("y", "predictions", "residuals")
SHAPED = (*TABLES, *LIKE_Y, "theta", "slopes")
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
        return self.form(*TABLES) or Form(layout="column")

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

    def inputs(self, probe: Probe) -> list[dict[str, Any]]:
        return [self._input(slot, form, probe) for slot, form in self.slots]

    def _input(self, slot: Slot, form: Form, probe: Probe) -> dict[str, Any]:
        watched = slot.meaning in (
            TABLES if probe.role == "normalize" else ("theta", "intercept", "slopes")
        )
        item: dict[str, Any] = {"name": slot.name, "outer": slot.outer, "watched": watched}
        if slot.meaning in ("shown", "function"):
            index = dict(self.functions).get(slot.name)
            return item | {"container": "shown" if index is None else "function", "values": index}
        container, integer = form.container, form.integer
        if slot.meaning in SHAPED:
            values = self._shaped(slot.meaning, form, probe)
        else:
            number = self._number(slot.meaning, probe)
            container, integer, values = "scalar", isinstance(number, int), np.array(number, float)
        item |= {"container": container, "integer": integer, "columns": form.columns}
        return item | {"values": values.ravel(), "shape": values.shape}

    def _shaped(self, meaning: str, form: Form, probe: Probe) -> Floats:
        if meaning in TABLES:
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
            if slot.meaning in TABLES:
                layout = {"column": "table", "row": "transposed table", "flat": "vector"}[
                    form.layout
                ]
                ones = f"with ones {form.ones}" if form.ones else "without ones"
                parts.append(f"{slot.name}: {_WORDS.get(form.container, '')}{layout} {ones}")
            elif slot.meaning in SHAPED and form.container != "scalar":
                layout = form.layout.replace("flat", "vector") + " of integers" * form.integer
                parts.append(f"{slot.name}: {_WORDS.get(form.container, '')}{layout}")
            elif slot.meaning == "cells":
                parts.append(f"{slot.name}: the number of cells of the table")
        outer = ", ".join(slot.name for slot, _ in self.slots if slot.outer)
        return "; ".join(parts + [f"reads {outer} from outside"] * bool(outer))
