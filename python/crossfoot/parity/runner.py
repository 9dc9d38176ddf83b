"""Run the two sides of a pair on an input."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from crossfoot.core.outcome import Outcome
from crossfoot.core.rules import Rules
from crossfoot.parity.trial import Call, Trial
from crossfoot.runtimes.python_calls import call_python
from crossfoot.runtimes.quiet import warnings_ignored
from crossfoot.runtimes.r_session import RFunction, RSession


@dataclass(frozen=True)
class Runner:
    python_function: Callable[..., Any]
    r_function: RFunction
    rules: Rules
    timeout: float | None
    session: RSession

    def r(self, call: Call) -> Outcome:
        return self.session.call(self.r_function, call.args, call.kwargs, self.timeout)

    def python(self, call: Call) -> Outcome:
        """Quietly, for inputs that the user did not choose. No warning becomes an error."""
        with warnings_ignored(), np.errstate(all="ignore"):
            return call_python(self.python_function, call.args, call.kwargs)

    def trial(self, call: Call) -> Trial:
        return Trial(call, self.python(call), self.r(call), self.rules)

    def __str__(self) -> str:
        python = getattr(self.python_function, "__name__", type(self.python_function).__name__)
        r = str(self.r_function)
        return f"Python's {python} and R's {r[:70]}{'...' * (len(r) > 70)}"
