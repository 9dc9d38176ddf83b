"""Ask a worker process something, and survive whatever it does."""

import atexit
import contextlib
import os
import signal
import tempfile
import threading
import time
from pathlib import Path
from typing import Literal

from crossfoot.runtimes.processes import Launcher
from crossfoot.runtimes.scratch import Quota, remove_folder
from crossfoot.runtimes.worker.serving import kill_group
from crossfoot.runtimes.worker.wire import NO_LIMIT, Message, ProtocolError


class WorkerLost(Exception):
    """The worker gave no answer, and has been ended."""

    def __init__(self, status: Literal["timeout", "crash"], message: str) -> None:
        super().__init__(message)
        self.status = status


class Worker:
    """One session in a process of its own, with a scratch folder that goes when it does."""

    def __init__(self, launcher: Launcher, quota: Quota | None = None) -> None:
        self._quota = quota
        self._language = launcher.language
        self._process = launcher.launch()
        self._deadline: float | None = None
        self._timed_out = False
        self._excess: str | None = None
        self._closing = threading.Lock()
        self.scratch = Path(tempfile.mkdtemp(prefix="crossfoot-"))
        _open_workers.add(self)
        _keep_watch()

    @property
    def alive(self) -> bool:
        return self in _open_workers

    @property
    def pid(self) -> int:
        return self._process.pid

    def request(self, message: Message, timeout: float | None, limit: int = NO_LIMIT) -> Message:
        """The reply, of at most `limit` bytes. Any failure, Ctrl-C too, ends the worker."""
        channel = self._process.channel
        self._deadline = None if timeout is None else time.monotonic() + timeout
        try:
            channel.send(message)
            reply = channel.receive(limit)
            if excess := self._over_quota():
                raise ProtocolError(excess)
            return reply
        except ProtocolError as error:
            self.close()
            raise WorkerLost("crash", f"{self._language} was stopped: {error}.") from None
        except (EOFError, BrokenPipeError):
            code = self.close()
            if self._excess:
                raise WorkerLost(
                    "crash", f"{self._language} was stopped: {self._excess}."
                ) from None
            if self._timed_out:
                reason = f"{self._language} timed out: no answer within {timeout:g} seconds."
                raise WorkerLost("timeout", reason) from None
            raise WorkerLost("crash", f"{self._language} {_ending(code)}.") from None
        except BaseException:
            self.close()
            raise
        finally:
            self._deadline = None

    def close(self) -> int:
        """End the process and all that it started, and return its exit code."""
        with self._closing:
            if not self.alive:
                return -signal.SIGTERM
            _open_workers.discard(self)
            code = self._process.end()
        for stream in self._process.channel.streams:
            with contextlib.suppress(OSError):
                stream.close()
        remove_folder(self.scratch)
        return code

    def abandon(self) -> None:
        """Have it closed soon. Unlike `close`, this is safe inside the garbage collector."""
        _abandoned.append(self)

    def _over_quota(self) -> str | None:
        return self._quota.excess(self.scratch, self.pid) if self._quota else None

    def _enforce_limits(self) -> None:
        # Only SIGKILL stops R's `repeat {}`. The waiting request then sees the pipe close.
        deadline = self._deadline
        late = deadline is not None and time.monotonic() > deadline
        if (excess := self._over_quota()) or late:
            with self._closing:
                if self.alive:
                    self._timed_out, self._excess = late, self._excess or excess
                    kill_group(self.pid)


def _ending(code: int) -> str:
    if code >= 0:
        return f"quit with status {code} in the middle of the call"
    return f"crashed: {signal.strsignal(-code)} (signal {-code})"


_open_workers: set[Worker] = set()
_abandoned: list[Worker] = []
_inherited: list[Worker] = []
_watchers: list[threading.Thread] = []


def _keep_watch() -> None:
    """One thread enforces all limits, since a timer for each call would cost more than it."""

    def watch() -> None:
        while True:
            time.sleep(0.02)
            for worker in _open_workers.copy():
                worker._enforce_limits()
            while _abandoned:
                _abandoned.pop().close()

    if not _watchers:
        _watchers.append(threading.Thread(target=watch, name="crossfoot-deadlines", daemon=True))
        _watchers[-1].start()
        atexit.register(close_all)


def close_all() -> None:
    for worker in _open_workers.copy():
        worker.close()


def _disown() -> None:
    """A forked host must start its own workers, and leave its parent's alone."""
    null = os.open(os.devnull, os.O_RDWR)
    for worker in _open_workers:
        # Closing a stream would wait for a thread that is gone, or send half of its request.
        for stream in worker._process.channel.streams:
            os.dup2(null, stream.fileno(), inheritable=False)
        worker._closing = threading.Lock()
        _inherited.append(worker)
    os.close(null)
    for parents in (_open_workers, _abandoned, _watchers):
        parents.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown)
