"""The three sides of the exercise, each called by function name: Python, R and the referee."""

from collections.abc import Callable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

import numpy as np

from crossfoot.core.errors import CrossfootError
from crossfoot.core.outcome import Outcome
from crossfoot.ex1 import regression
from crossfoot.ex1.referee import exact
from crossfoot.runtimes.bundled import R_SOURCES
from crossfoot.runtimes.python_calls import call_python
from crossfoot.runtimes.r_session import DEFAULT_TIMEOUT, RFunction, RSession

Language = Literal["python", "r"]
LANGUAGE_NAMES = {"python": "Python", "r": "R"}
R_REFERENCE = R_SOURCES / "ex1.R"

# Takes a function's name and its arguments. Several results come back as a dict.
Side = Callable[..., Any]


class SideFailed(CrossfootError):
    """A function raised, hung or crashed."""


def python_side(module: ModuleType = regression) -> Side:
    def call(name: str, *args: Any) -> Any:
        if not hasattr(module, name):
            raise SideFailed(f"{module.__name__} has no function {name}.")
        with np.errstate(all="ignore"):
            value = _value(call_python(getattr(module, name), args, {}))
        return value._asdict() if hasattr(value, "_asdict") else value

    return call


def r_side(session: RSession, file: Path = R_REFERENCE, timeout: float = DEFAULT_TIMEOUT) -> Side:
    return lambda name, *args: _value(session.call(RFunction(name, file), args, timeout=timeout))


def referee(name: str, *args: Any) -> Any:
    return getattr(exact, name)(*args)


def part(result: Any, name: str) -> Any:
    if not isinstance(result, Mapping) or name not in result:
        raise SideFailed(f"The result has no {name}.")
    return result[name]


def _value(outcome: Outcome) -> Any:
    if not outcome.ok:
        raise SideFailed(outcome.message)
    return outcome.value
