"""See how the script calls its functions, running only the statements that those calls need."""

import ast
import contextlib
import inspect
import signal
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from crossfoot.grading.worker import python_syntax as syntax
from crossfoot.grading.worker.python_calling import replaced
from crossfoot.grading.worker.python_loading import File, Function, Solution, reads

_STATEMENT_SECONDS, _ALL_SECONDS = 1.0, 3.0
_MOST_CALLS = 5
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)


class _SeenEnough(BaseException):
    """Ends a statement, and passes through the learner's `except Exception`."""


def trace(solution: Solution, indices: Any, descents: Any) -> list[dict[str, Any]]:
    """The first calls of these functions. A descent is never run past its first cost."""
    watched = [solution.functions[int(index)] for index in np.atleast_1d(indices)]
    long = {solution.functions[int(index)] for index in np.atleast_1d(descents)}
    tracer = _Tracer(solution, watched, long)
    recorders = {function: tracer.recorder(function) for function in watched}
    with replaced(solution, recorders):
        for file in solution.files:
            tracer.run_slice(file, recorders)
    tracer.finished = True
    return tracer.calls


def _set_alarm(seconds: float) -> None:
    """0 clears it. Windows has none, and there the host's time limit ends a long statement."""
    if hasattr(signal, "setitimer"):
        signal.signal(signal.SIGALRM, _stop)
        signal.setitimer(signal.ITIMER_REAL, seconds)


def _stop(*_: object) -> None:
    raise _SeenEnough


class _Tracer:
    def __init__(self, solution: Solution, watched: list[Function], long: set[Function]) -> None:
        self.calls: list[dict[str, Any]] = []
        self._solution, self._watched, self._long = solution, watched, long
        self.finished = self._in_descent = False
        self._calls_in_statement = 0
        self._deadline = time.monotonic() + _ALL_SECONDS
        self._reach = {function: self._reached_from(function) for function in solution.functions}

    def recorder(self, function: Function) -> Callable[..., Any]:
        def record(*args: Any, **kwargs: Any) -> Any:
            # The script may have handed the recorder on, as a descent's cost_function.
            if self.finished:
                return function.value(*args, **kwargs)
            given = dict(inspect.signature(function.value).bind(*args, **kwargs).arguments)
            self._note(function, given)
            self._calls_in_statement += 1
            if self._in_descent or self._calls_in_statement > _MOST_CALLS:
                raise _SeenEnough
            if function in self._long:
                self._in_descent = True
                if not (self._reach[function] - {function}) & set(self._watched):
                    raise _SeenEnough
            return function.value(*args, **kwargs)

        return record

    def run_slice(self, file: File, recorders: dict[Function, Any]) -> None:
        space, needed = vars(file.module), self._slice(file)
        defined = {f.node: f for f in self._solution.functions if f.file is file and not f.owner}
        for statement in file.parsed.statements:
            if isinstance(statement, ast.FunctionDef):
                function = defined[statement]
                space[statement.name] = recorders.get(function, function.value)
            elif statement in needed and time.monotonic() < self._deadline:
                self._in_descent, self._calls_in_statement = False, 0
                try:
                    _set_alarm(_STATEMENT_SECONDS)
                    file.execute(statement)
                    _set_alarm(0)
                except BaseException:
                    _set_alarm(0)
                    # What it should have set is unknown now, and the old value would mislead.
                    for name in syntax.assigned_by(statement):
                        space.pop(name, None)
        for function in defined.values():
            space[function.node.name] = recorders.get(function, function.value)

    def _slice(self, file: File) -> set[ast.stmt]:
        """The statements that lead to a watched function, or set what one of them reads."""
        wanted = {
            name for f in self._watched for reached in self._reach[f] for name in reads(reached)
        }
        needed = set()
        for statement in reversed(file.parsed.statements):
            if isinstance(statement, _DEFINITIONS):
                continue
            names = syntax.names_in(statement)
            mentioned = names | syntax.attributes_in(statement)
            called = [f for f in self._solution.functions if f.node.name in mentioned]
            reached = set().union(*(self._reach[function] for function in called))
            if reached & set(self._watched) or syntax.assigned_by(statement) & wanted:
                needed.add(statement)
                wanted |= names.union(*map(reads, reached))
        return needed

    def _reached_from(self, start: Function) -> set[Function]:
        reached, pending = {start}, [start]
        while pending:
            fresh = set(self._solution.callees(pending.pop())) - reached
            reached |= fresh
            pending += fresh
        return reached

    def _note(self, function: Function, given: dict[str, Any]) -> None:
        index = self._solution.functions.index(function)
        if sum(call["function"] == index for call in self.calls) >= _MOST_CALLS:
            return
        function.shown = function.shown or given
        values = dict(given)
        if function.takes_self:
            values |= {f"self.{k}": v for k, v in vars(next(iter(given.values()))).items()}
        for reached in self._reach[function]:
            space = vars(reached.file.module)
            values = {name: space[name] for name in reads(reached) if name in space} | values
        described = {name: _describe(value) for name, value in values.items()}
        self.calls.append({"function": index, "values": described})


def _describe(value: Any) -> dict[str, Any]:
    containers: dict[Any, str] = {
        np.matrix: "matrix",
        np.ndarray: "array",
        pd.DataFrame: "frame",
        pd.Series: "series",
        list | tuple: "list",
        int | float | np.number: "scalar",
    }
    container = next((name for kind, name in containers.items() if isinstance(value, kind)), "")
    if container:
        with contextlib.suppress(TypeError, ValueError):
            array = np.asarray(value)
            numbers = array.astype(float)
            table = numbers.ndim == 2 and numbers.size > 0
            labels = value.index if container == "series" else getattr(value, "columns", ())
            return {
                "container": container,
                "shape": list(array.shape),
                "integer": array.dtype.kind in "iu",
                "number": numbers.item() if numbers.size == 1 else np.nan,
                "ones_first": bool(
                    table and ((numbers[:, 0] == 1).all() or (numbers[0] == 1).all())
                ),
                "ones_last": bool(table and (numbers[:, -1] == 1).all()),
                "columns": [c for c in labels if isinstance(c, str)],
            }
    return {"container": "other"}
