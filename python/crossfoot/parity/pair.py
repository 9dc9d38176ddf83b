"""A Python function, an R function, and how closely they must agree."""

import sys
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from crossfoot.core.errors import RError, RWarning
from crossfoot.core.outcome import Outcome
from crossfoot.core.rules import Rules
from crossfoot.core.tolerance import DEFAULT_RTOL
from crossfoot.parity.comparison import Comparison
from crossfoot.parity.trial import Call, Trial
from crossfoot.runtimes.python_calls import call_python
from crossfoot.runtimes.r_session import DEFAULT_TIMEOUT, RFunction, RSession
from crossfoot.runtimes.settings import load_settings
from crossfoot.runtimes.versions import versions


class Pair:
    """`r` is "file.R::name", "package::name" or R source such as "function(x) sd(x)"."""

    def __init__(
        self,
        python: Callable[..., Any],
        r: str,
        *,
        rtol: float | Mapping[str, float] = DEFAULT_RTOL,
        atol: float | Mapping[str, float] = 0.0,
        timeout: float | None = DEFAULT_TIMEOUT,
    ) -> None:
        if not callable(python) or not isinstance(r, str):
            raise TypeError('Pair takes a Python function, then R\'s as text: Pair(f, "ref.R::f").')
        caller = Path(sys._getframe(1).f_globals.get("__file__") or "_").resolve().parent
        self._python = python
        self._function = RFunction.parse(r, list(dict.fromkeys([caller, Path.cwd()])))
        self._rules = Rules.of(rtol, atol)
        self._timeout = timeout
        self._session = RSession(load_settings())

    def r(self, /, *args: Any, **kwargs: Any) -> Any:
        """R's value. Raises RError if there is none."""
        outcome = self._session.call(self._function, args, kwargs, self._timeout)
        _pass_on(outcome)
        if not outcome.ok:
            raise RError(outcome.message)
        return outcome.value

    def compare(self, /, *args: Any, **kwargs: Any) -> Comparison:
        r = self._session.call(self._function, args, kwargs, self._timeout)
        _pass_on(r)
        python = call_python(self._python, args, kwargs)
        trial = Trial(Call.of(args, kwargs), python, r, self._rules)
        return Comparison(trial, versions(self._session))

    def check(self, /, *args: Any, **kwargs: Any) -> Comparison:
        """Like `compare`, but raises AssertionError if they differ."""
        __tracebackhide__ = True
        comparison = self.compare(*args, **kwargs)
        if not comparison.agrees:
            raise AssertionError(str(comparison))
        return comparison


def _pass_on(outcome: Outcome) -> None:
    """Give the user what R printed and warned of."""
    if outcome.printed or outcome.messages:
        sys.stdout.write(outcome.printed)
        sys.stderr.write(outcome.messages)
    for message in outcome.warnings:
        warnings.warn(message, RWarning, stacklevel=3)
