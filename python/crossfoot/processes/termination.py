"""Leave no worker and no copy of the user's data behind when the process is told to end."""

import contextlib
import signal
import threading
from collections.abc import Iterator

# Windows sends SIGBREAK for Ctrl-Break.
_NAMES = "SIGTERM", "SIGHUP", "SIGBREAK"
_SIGNALS = [getattr(signal, name) for name in _NAMES if hasattr(signal, name)]


@contextlib.contextmanager
def tidy_termination() -> Iterator[None]:
    """If SIGTERM or SIGHUP arrives in the `with` block, clean up before the process dies of it.

    The block is left by an exception, all workers are ended, and the temporary folders are removed.
    A signal that the program already handles or ignores, as under nohup, is left alone.
    """
    is_main = threading.current_thread() is threading.main_thread()
    ours = [each for each in _SIGNALS if is_main and signal.getsignal(each) == signal.SIG_DFL]
    received: list[int] = []

    def unwind(number: int, _frame: object) -> None:
        received.append(number)
        # A second signal must not cut the cleaning short.
        if len(received) == 1:
            raise _Terminated

    for number in ours:
        signal.signal(number, unwind)
    try:
        yield
    finally:
        if received:
            from crossfoot.processes import scratch, workers

            workers.close_all()
            scratch.remove_all()
        for number in ours:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])


class _Terminated(BaseException):
    """SIGTERM or SIGHUP raises this. Like KeyboardInterrupt, it gets past `except Exception`."""
