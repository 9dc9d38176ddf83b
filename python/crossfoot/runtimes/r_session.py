"""Call R functions in a session of their own, which is replaced if it is lost."""

import os
import re
import threading
import time
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from crossfoot.core.errors import RError, SetupError
from crossfoot.core.outcome import Outcome
from crossfoot.runtimes import host
from crossfoot.runtimes.from_r import decode
from crossfoot.runtimes.r_launcher import r_launcher
from crossfoot.runtimes.settings import SYSTEM, Settings, load_settings
from crossfoot.runtimes.to_r import Node, r_list
from crossfoot.runtimes.worker.wire import Message
from crossfoot.runtimes.workers import Worker, WorkerLost

DEFAULT_TIMEOUT = 60.0
_MOST_PROCESSES = 64
_sessions: "weakref.WeakSet[RSession]" = weakref.WeakSet()


@dataclass(frozen=True)
class RFunction:
    """A function's name in an R file or, without a file, an R expression that gives a function."""

    code: str
    file: Path | None = None

    @classmethod
    def parse(cls, text: str, folders: Sequence[Path]) -> "RFunction":
        """Read "file.R::name", "package::name" or "function(x) ...". The file is in `folders`."""
        found = re.fullmatch(r"([^\n]+\.[Rr])::([^\s():]+)", text.strip())
        if found is None:
            if re.fullmatch(r"[^\n()]+\.[Rr]", text.strip()) and any(
                (folder / text).is_file() for folder in folders
            ):
                raise SetupError(f'Name the function in the file, as in "{text}::cost".')
            return cls(text)
        path = Path(found[1]).expanduser()
        for folder in folders:
            if (folder / path).is_file():
                return cls(found[2], (folder / path).resolve())
        searched = "" if path.is_absolute() else f" in {' or '.join(map(str, folders))}"
        raise SetupError(f"Cannot find the R file {path}{searched}.")

    def __str__(self) -> str:
        return f"{self.file.name}::{self.code}" if self.file else " ".join(self.code.split())


def encode_arguments(args: Sequence[Any], kwargs: Mapping[str, Any]) -> Node:
    names = [*[""] * len(args), *kwargs] if kwargs else None
    return r_list([*args, *kwargs.values()], names)


def read_reply(reply: Message) -> Outcome:
    notes = tuple(reply.get("warnings", ())), reply.get("printed", ""), reply.get("messages", "")
    if "error" in reply:
        return Outcome(reply.get("status", "error"), None, reply["error"], *notes)
    return Outcome("value", decode(reply["value"]), "", *notes)


class RSession:
    """What a function does to its session (options, globals, packages) reaches no other."""

    def __init__(self, settings: Settings | None = None) -> None:
        self._settings = settings or load_settings()
        self._worker: Worker | None = None
        self._keys: dict[RFunction, str] = {}
        self._lock = threading.Lock()
        self._closed = False
        self._last_used = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """For good. A call that another thread is making fails at once."""
        self._closed = True
        if self._worker is not None:
            self._worker.close()

    def call(
        self,
        function: RFunction,
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
        timeout: float | None = DEFAULT_TIMEOUT,
    ) -> Outcome:
        arguments = encode_arguments(args, kwargs or {})
        if host.tape is not None:
            return read_reply(host.tape.ask(self, function, arguments, timeout))
        return read_reply(self.ask(function, arguments, timeout))

    def value(
        self, function: RFunction, *args: Any, timeout: float | None = DEFAULT_TIMEOUT
    ) -> Any:
        """The function's value, or RError."""
        outcome = self.call(function, args, timeout=timeout)
        if not outcome.ok:
            raise RError(outcome.message)
        return outcome.value

    def ask(self, function: RFunction, arguments: Node, timeout: float | None) -> Message:
        """Live R's reply as it came. A function that cannot be loaded is a SetupError."""
        with self._lock:
            worker = self._ready_worker()
            key = self._keys.get(function) or self._define(worker, function, timeout)
            return self._request(worker, key, arguments, timeout)

    def describe(self, function: RFunction | None = None) -> dict[str, Any]:
        """The versions of R, rpy2 and the loaded packages, R's BLAS, and the function's files."""
        if host.tape is not None and host.tape.replaying:
            return host.tape.versions()
        file = r_list([function and function.file and str(function.file)])
        with self._lock:
            reply = self._request(self._ready_worker(), "versions", file, DEFAULT_TIMEOUT)
        if "error" in reply:
            raise SetupError(f"R could not give its versions: {reply['error']}")
        return dict(decode(reply["value"]))

    def _ready_worker(self) -> Worker:
        if self._closed:
            raise RError("The R session is closed.")
        self._last_used = time.monotonic()
        if self._worker is None or not self._worker.alive:
            self._make_room()
            worker = self._worker = Worker(r_launcher(self._settings))
            self._keys = {}
            weakref.finalize(self, worker.abandon)
            place = r_list([os.getcwd(), str(worker.scratch)])
            reply = self._request(worker, "enter", place, DEFAULT_TIMEOUT)
            if "error" in reply:
                worker.close()
                raise SetupError(f"R could not start a session: {reply['error']}")
        return self._worker

    def _make_room(self) -> None:
        """End the idlest session's process if there are many. It starts again when it is called."""
        _sessions.add(self)
        live = [s for s in list(_sessions) if s._worker is not None and s._worker.alive]
        if len(live) >= _MOST_PROCESSES:
            idlest = min(live, key=lambda session: session._last_used)
            if idlest._worker is not None and idlest._lock.acquire(blocking=False):
                idlest._worker.close()
                idlest._lock.release()

    def _define(self, worker: Worker, function: RFunction, timeout: float | None) -> str:
        key = str(len(self._keys))
        file = function.file and str(function.file)
        try:
            reply = self._request(worker, "define", r_list([key, function.code, file]), timeout)
            if "error" in reply:
                raise SetupError(f"Cannot load {function}. {reply['error']}")
        except SetupError:
            # The file may be half loaded.
            worker.close()
            raise
        self._keys[function] = key
        return key

    def _request(self, worker: Worker, key: str, arguments: Node, timeout: float | None) -> Message:
        try:
            reply = worker.request({"call": key, "arguments": arguments}, timeout)
        except WorkerLost as lost:
            return {"error": str(lost), "status": lost.status}
        if "ended" in reply:
            worker.close()
            reply["status"] = "crash"
        if reply.get("missing_packages"):
            raise SetupError(self._missing_package(reply["missing_packages"][0]))
        return reply

    def _missing_package(self, name: str) -> str:
        setting = f'packages = ["{name}"] under [tool.crossfoot] in pyproject.toml'
        if self._settings.r == SYSTEM:
            return (
                f'The R package {name} is not in your own R. Run install.packages("{name}") there, '
                f"or use the private R with {setting}."
            )
        return f"The R package {name} is not installed. To install it, put {setting}."
