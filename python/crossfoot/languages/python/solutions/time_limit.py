"""Stop a statement of the learner's script once it has used its processor time."""

import contextlib
import traceback
from collections.abc import Iterator
from types import FrameType

from crossfoot.languages.python.solutions.legacy import LEARNER_PREFIX
from crossfoot.languages.python.tracing import tracer
from crossfoot.processes.system import processor_alarm


class StatementStopped(BaseException):
    """This is raised in a learner's statement that has used up its processor time.

    It derives from BaseException, so that the learner's `except Exception` does not catch it.
    """


@contextlib.contextmanager
def processor_time_limit(seconds: float) -> Iterator[None]:
    """Raise StatementStopped in the learner's code after `seconds` of processor time."""
    was_stopped = False

    def stop(frame: FrameType | None) -> None:
        nonlocal was_stopped
        files = [each.f_code.co_filename for each, _ in traceback.walk_stack(frame)]
        # An exception inside the tracer would leave its notes half written.
        if tracer.__file__ not in files and any(f.startswith(LEARNER_PREFIX) for f in files):
            was_stopped = True
            raise StatementStopped

    try:
        with processor_alarm(seconds, stop):
            yield
    finally:
        # The learner's bare `except` may have swallowed the exception.
        if was_stopped:
            raise StatementStopped
