"""One solution's code in one language, in a confined process that is replaced if it is lost."""

import contextlib
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from crossfoot.core.errors import SetupError
from crossfoot.grading.documents import Source
from crossfoot.grading.enclosures import enclosure
from crossfoot.grading.outline import Definition, Outline, Reply, Shown, listed
from crossfoot.runtimes.bundled import FIXTURES
from crossfoot.runtimes.from_r import decode
from crossfoot.runtimes.scratch import Quota
from crossfoot.runtimes.settings import load_settings
from crossfoot.runtimes.to_r import r_list
from crossfoot.runtimes.worker import confinement
from crossfoot.runtimes.workers import Worker, WorkerLost

_REPLY_BYTES = 8_000_000
_SETUP_SECONDS = 20
_QUOTA = Quota(megabytes=100, entries=1000)
_MOST_FUNCTIONS = 500
# What a forged reply can raise as it is read.
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)


@dataclass(frozen=True)
class Limits:
    call_seconds: float = 5.0
    memory_megabytes: int = 1000
    # Set after Ctrl-C, so that no lost process is replaced.
    cancelled: threading.Event = field(default_factory=threading.Event)

    @property
    def solution_seconds(self) -> float:
        return 60 + 12 * self.call_seconds


class Lost(Exception):
    """The process hung, died or talked nonsense, or the solution's time is used up."""


class Sandbox:
    def __init__(self, sources: Sequence[Source], data: dict[str, bytes], limits: Limits) -> None:
        self.sources, self._data, self._limits = sources, data, limits
        self._enclosure = enclosure(sources[0].language)
        self._worker: Worker | None = None
        self._traced: tuple[list[int], list[int]] | None = None
        self._deadline = time.monotonic() + limits.solution_seconds

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._worker is not None:
            self._worker.close()

    def load(self) -> Outline:
        data = self._start()
        try:
            functions = listed(data["functions"])
            if len(functions) > _MOST_FUNCTIONS:
                raise Lost(f"it has more than the limit of {_MOST_FUNCTIONS} functions")
            read = [Definition.read(i, item, self.sources) for i, item in enumerate(functions)]
            return Outline(read, frozenset(map(str, listed(data["variables"]))))
        except _MALFORMED:
            raise Lost("its process gave an answer that makes no sense") from None

    def trace(
        self, functions: Sequence[Definition], descents: Sequence[Definition]
    ) -> dict[int, list[dict[str, Shown]]]:
        """For each function's index, the script's calls of it. Empty if it cannot be followed."""
        wanted = [f.index for f in functions], [f.index for f in descents]
        calls: dict[int, list[dict[str, Shown]]] = {}
        try:
            for call in listed(self._ask("trace", *wanted, seconds=self._limits.call_seconds + 2)):
                values = {str(k): Shown.read(v) for k, v in dict(call["values"]).items()}
                calls.setdefault(int(call["function"]), []).append(values)
        except (Lost, *_MALFORMED):
            return {}
        self._traced = wanted
        return calls

    def run(self, function: Definition, inputs: list[Any], muted: Sequence[int] = ()) -> Reply:
        if self._worker is None or not self._worker.alive:
            self._start()
            if self._traced:
                self._ask("trace", *self._traced, seconds=self._limits.call_seconds + 2)
        start = time.perf_counter()
        data = self._ask("run", function.index, inputs, muted, seconds=self._limits.call_seconds)
        try:
            return Reply.read(data, self.sources, time.perf_counter() - start)
        except _MALFORMED:
            raise Lost("its process gave an answer that makes no sense") from None

    def _start(self) -> Any:
        self._check_time()
        worker = self._worker = Worker(self._enclosure.launcher, _QUOTA)
        (worker.scratch / "data").mkdir()
        tables = {path.name: path.read_bytes() for path in FIXTURES.glob("ex1data?.txt")}
        for name, content in (tables | self._data).items():
            (worker.scratch / "data" / name).write_bytes(content)
        terms = {
            "scratch": str(worker.scratch),
            "memory": self._limits.memory_megabytes << 20,
            "landlock": confinement.landlock_version(),
            "seccomp": confinement.has_seccomp(),
            "readable": self._enclosure.readable,
            "listable": self._enclosure.listable,
        }
        try:
            refusal = worker.request(terms, _SETUP_SECONDS).get("error")
        except WorkerLost as lost:
            refusal = str(lost)
        if refusal:
            raise SetupError(f"A process could not be confined, so nothing was run: {refusal}")
        if self.sources[0].language == "r":
            settings = load_settings()
            start = terms["scratch"], terms["scratch"], settings.collation, settings.seed
            self._ask("enter", *start, seconds=_SETUP_SECONDS)
        texts = [{"name": source.name, "text": "\n".join(source.lines)} for source in self.sources]
        return self._ask("load", texts, seconds=_SETUP_SECONDS)

    def _check_time(self) -> None:
        if self._limits.cancelled.is_set():
            raise Lost("the check was cancelled")
        if time.monotonic() > self._deadline:
            raise Lost(f"the solution used up its {self._limits.solution_seconds:g} seconds")

    def _ask(self, call: str, *arguments: Any, seconds: float) -> Any:
        assert self._worker is not None
        self._check_time()
        try:
            request = {"call": call, "arguments": r_list(arguments)}
            reply = self._worker.request(request, seconds, _REPLY_BYTES)
        except WorkerLost as lost:
            raise Lost(str(lost).rstrip(".")) from None
        if "error" not in reply:
            with contextlib.suppress(*_MALFORMED):
                return decode(reply["value"])
        self._worker.close()
        raise Lost(str(reply.get("error", "its process gave an answer that makes no sense"))[:300])
