"""Call a Python function the way R calls one: it cannot change the caller's arguments."""

import copy
import os
import traceback
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from crossfoot.core.outcome import Outcome, Status

# No function raises these to refuse its input.
_BUGS = (NameError, AttributeError, ImportError, SyntaxError)


def call_python(
    function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]
) -> Outcome:
    args = [copy.deepcopy(value) for value in args]
    kwargs = {name: copy.deepcopy(value) for name, value in kwargs.items()}
    try:
        return Outcome("value", function(*args, **kwargs))
    except SystemExit as stop:
        return Outcome("crash", message=f"Python exited with status {stop.code} during the call.")
    except Exception as error:
        status: Status = "bug" if isinstance(error, _BUGS) else "error"
        return Outcome(status, message=f"{type(error).__name__}{_place(error)}: {error}")


def _place(error: Exception) -> str:
    """The innermost line in the function's own file, which is the first after this one."""
    frames = [
        (frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)
    ][1:]
    lines = [line for file, line in frames if file == frames[0][0]]
    return f" ({os.path.basename(frames[0][0])}:{lines[-1]})" if lines else ""
