"""Call one of the learner's functions, and turn whatever it gives into plain arrays."""

import contextlib
import copy
import inspect
import traceback
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from crossfoot.grading.worker import python_legacy
from crossfoot.grading.worker.python_legacy import LEARNER_PREFIX
from crossfoot.grading.worker.python_loading import Function, Solution

_MOST_NUMBERS = 300_000
_MOST_PARTS = 50
_UNSET = object()


def run(solution: Solution, index: float, inputs: list[Any], muted: Any) -> dict[str, Any]:
    """`muted` functions return 1 without running. The reply is read by grading/sandbox.py."""
    function = solution.functions[int(index)]
    solution.activate(function)
    python_legacy.helped.clear()
    values = {item["name"]: _build(solution, function, item) for item in inputs}
    outer = {item["name"]: values[item["name"]] for item in inputs if item["outer"]}
    arguments = {name: value for name, value in values.items() if name not in outer}
    silent = {solution.functions[int(i)]: lambda *a, **k: 1.0 for i in np.atleast_1d(muted)}
    reply: dict[str, Any] = {}
    try:
        with replaced(solution, silent), _setting(solution, function, outer):
            instance = _instance(function, values) if function.takes_self else None
            result = _call(function, instance, arguments)
            reply["parts"] = _parts(result)
            # What it left in its arguments, its globals or its object, if it returns too little.
            left = {name: vars(function.file.module).get(name) for name in outer} | arguments
            left |= {f"self.{k}": v for k, v in getattr(instance, "__dict__", {}).items()}
            watched = {item["name"] for item in inputs if item["watched"]}
            fresh = [name for name in left if name.startswith("self.") and name not in values]
            reply["changed"] = _parts(tuple(left[n] for n in left if n in watched or n in fresh))
    except BaseException as error:
        reply = {"error": f"{type(error).__name__}: {error}"[:300], **_place(error)}
    reply["helped"] = [
        {"kind": kind, "advice": advice, "source": int(file.split(":")[1]), "line": line}
        for kind, advice, file, line in list(python_legacy.helped)[:20]
    ]
    return reply


@contextlib.contextmanager
def replaced(solution: Solution, stand_ins: dict[Function, Any]) -> Iterator[None]:
    """Put other functions in these ones' places, under every name that they have."""
    places = [
        (holder, name, value, stand_in)
        for function, stand_in in stand_ins.items()
        for holder in ([function.owner] if function.owner else [f.module for f in solution.files])
        for name, value in list(vars(holder).items())
        if getattr(value, "__func__", value) is function.value
    ]
    for holder, name, value, stand_in in places:
        setattr(holder, name, staticmethod(stand_in) if type(value) is staticmethod else stand_in)
    try:
        yield
    finally:
        for holder, name, value, _ in places:
            setattr(holder, name, value)


@contextlib.contextmanager
def _setting(solution: Solution, function: Function, outer: dict[str, Any]) -> Iterator[None]:
    spaces = [vars(file.module) for file in solution.files]
    places = [
        (space, name, space.get(name, _UNSET))
        for space in spaces
        for name in outer
        if not name.startswith("self.") and not callable(space.get(name))
    ]
    for space, name, _ in places:
        space[name] = outer[name]
    try:
        yield
    finally:
        for space, name, before in places:
            space[name] = before
            if before is _UNSET:
                del space[name]


def _instance(function: Function, values: dict[str, Any]) -> Any:
    assert function.owner is not None
    try:
        instance = function.owner()
    except Exception:
        instance = object.__new__(function.owner)
    for name, value in values.items():
        if name.startswith("self."):
            setattr(instance, name.removeprefix("self."), value)
    return instance


def _call(function: Function, instance: Any, arguments: dict[str, Any]) -> Any:
    target = function.value
    if function.takes_self and not inspect.ismethod(target):
        target = target.__get__(instance)
    only = [
        argument.arg for argument in function.node.args.posonlyargs if argument.arg in arguments
    ]
    named = {name: value for name, value in arguments.items() if name not in only}
    return target(*(arguments[name] for name in only), **named)


def _build(solution: Solution, function: Function, item: dict[str, Any]) -> Any:
    container = item["container"]
    if container == "shown":
        return copy.deepcopy(function.shown.get(item["name"]))
    if container == "function":
        return solution.functions[int(item["values"])].value
    shape = [int(size) for size in np.atleast_1d(item["shape"])]
    values = np.array(item["values"], int if item["integer"] else float).reshape(shape)
    if container == "scalar":
        return values.item()
    names = list(np.atleast_1d(item["columns"]))
    labels = names if len(names) == values.shape[-1] else None
    if container == "frame":
        return pd.DataFrame(values, columns=labels)
    if container == "series":
        return pd.Series(values, labels)
    makers: dict[str, Any] = {"matrix": np.asmatrix, "list": np.ndarray.tolist}
    return makers.get(container, np.asarray)(values)


def _parts(result: Any) -> list[Any]:
    parts = [np.atleast_1d(np.squeeze(part)) for part in _arrays(result, 0)][:_MOST_PARTS]
    if sum(part.size for part in parts) > _MOST_NUMBERS:
        raise OverflowError(f"it returned more than {_MOST_NUMBERS:,} numbers")
    return parts


def _arrays(value: Any, depth: int) -> Iterator[Any]:
    if isinstance(value, dict):
        value = tuple(value.values())
    if isinstance(value, list | tuple) and depth < 3:
        items = [list(_arrays(item, depth + 1)) for item in value[: _MOST_NUMBERS + 1]]
        rows = [np.concatenate([part.ravel() for part in parts]) for parts in items if parts]
        alike = len({row.size for row in rows}) == 1 and len(rows) == len(value)
        # A list of like things is one array, such as a history. A few are several results.
        few_results = depth == 0 and (isinstance(value, tuple) or len(rows) < 4)
        if alike and (not few_results or (isinstance(value, list) and rows[0].size == 1)):
            yield np.array(rows)
        else:
            yield from (part for parts in items for part in parts)
    elif value is not None and not isinstance(value, str | bytes | bool):
        with contextlib.suppress(TypeError, ValueError):
            yield np.asarray(value, dtype=float)


def _place(error: BaseException) -> dict[str, int]:
    """The innermost line of the learner's own code."""
    place: dict[str, int] = {}
    for frame, line in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename.startswith(LEARNER_PREFIX):
            place = {"source": int(frame.f_code.co_filename.split(":")[1]), "line": line}
    return place
