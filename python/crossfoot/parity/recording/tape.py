"""Record what one test or fixture asks of R, or answer it from the recording."""

import os
from collections import defaultdict, deque
from collections.abc import Sequence
from functools import cached_property
from importlib.metadata import version
from pathlib import Path, PurePath
from typing import Any, Protocol

from crossfoot.core.errors import RecordingError
from crossfoot.parity.recording import storage, text
from crossfoot.parity.recording.storage import REFRESH, Recording
from crossfoot.parity.trial import Call, Key
from crossfoot.runtimes.r_session import RFunction, RSession, read_reply

_DAMAGE = (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)


class Explored(Protocol):
    """What a tape needs of an exploration's space, which it cannot import without Hypothesis."""

    @property
    def arguments(self) -> Call: ...

    @property
    def varying(self) -> list[Key]: ...

    def describe(self, strategies: bool) -> str: ...


class Tape:
    def __init__(self, path: Path, replaying: bool) -> None:
        self.path, self.replaying = path, replaying
        self._new = Recording()
        self._indices: dict[RFunction, int] = {}
        self._explorations_replayed = 0

    def ask(
        self, session: RSession, function: RFunction, arguments: Any, timeout: float | None
    ) -> dict[str, Any]:
        key = storage.arguments_hash(arguments)
        if self.replaying:
            return self._recorded(function, key)
        reply = session.ask(function, arguments, timeout)
        stored = reply | ({"value": text.node_to_text(reply["value"])} if "value" in reply else {})
        stored = {name: item for name, item in stored.items() if item != []}
        self._new.calls.append(
            {"function": self._note(session, function), "arguments": key, "reply": stored}
        )
        return reply

    def versions(self) -> dict[str, Any]:
        found = self._old.versions
        return found | {
            "R": f"{found.get('R')}, replayed",
            "rpy2": found.get("rpy2"),
            "blas": found.get("blas", ""),
        }

    def note_explored(
        self, space: Explored, count: int, seed: int, inputs: Sequence[tuple[Call, str]]
    ) -> None:
        for call, edges in inputs:
            arguments = [[key, text.python_to_text(call.values[key])] for key in space.varying]
            self._new.inputs.append(
                {"exploration": len(self._new.explorations), "edges": edges, "arguments": arguments}
            )
        self._new.explorations.append(_identity(space, count, seed))

    def explored(self, space: Explored, count: int, seed: int) -> list[tuple[Call, str]]:
        index, wanted = self._explorations_replayed, _identity(space, count, seed)
        self._explorations_replayed += 1
        try:
            found = self._old.explorations[index] if index < len(self._old.explorations) else {}
            # Hypothesis may describe the same strategy differently in another version.
            same_words = found.get("hypothesis") == wanted["hypothesis"]
            if any(
                found.get(name) != wanted[name] for name in ["space", *["strategies"] * same_words]
            ):
                raise self._stale("it explored other inputs than the test now asks for")
            return [
                (
                    space.arguments.having(
                        {k: text.text_to_python(v) for k, v in entry["arguments"]}
                    ),
                    str(entry["edges"]),
                )
                for entry in self._old.inputs
                if entry["exploration"] == index
            ]
        except _DAMAGE as error:
            raise storage.damaged(self.path, error) from None

    def finish(self, passed: bool) -> None:
        """Write what was recorded. A test that ended before it reached R leaves the old file be."""
        if self.replaying:
            return
        if self._new.calls:
            storage.save(self.path, self._new)
        elif passed:
            self.path.unlink(missing_ok=True)

    def _note(self, session: RSession, function: RFunction) -> int:
        """Asked after every call, because a call can load a package or source a file."""
        about = session.describe(function)
        if function not in self._indices:
            self._indices[function] = len(self._new.functions)
            self._new.functions.append(
                {"function": _name(function), "sources": _sources(function, [])}
            )
        sources = self._new.functions[self._indices[function]]["sources"]
        files = [
            os.path.relpath(file, _home(function)).replace(os.sep, "/") for file in about["files"]
        ]
        if not set(files) <= set(sources):
            sources |= _sources(function, files)
        packages = self._new.versions.get("packages", {}) | dict(about["packages"] or {})
        blas = PurePath(about["blas"]).name
        self._new.versions = {
            "R": about["R"],
            "rpy2": about["rpy2"],
            "blas": blas,
            "packages": packages,
        }
        return self._indices[function]

    @cached_property
    def _old(self) -> Recording:
        return storage.load(self.path)

    @cached_property
    def _answers(self) -> dict[tuple[int, str], deque[dict[str, Any]]]:
        answers: dict[tuple[int, str], deque[dict[str, Any]]] = defaultdict(deque)
        for call in self._old.calls:
            answers[call["function"], call["arguments"]].append(call["reply"])
        return answers

    def _recorded(self, function: RFunction, key: str) -> dict[str, Any]:
        try:
            if function not in self._indices:
                self._indices[function] = self._find(function)
            answers = self._answers.get((self._indices[function], key))
            if not answers:
                raise self._stale(f"{function} was not called with these arguments")
            # A function with state or randomness answers in the recorded order.
            stored = answers.popleft() if len(answers) > 1 else answers[0]
            reply = stored | (
                {"value": text.text_to_node(stored["value"])} if "value" in stored else {}
            )
            read_reply(reply)
            return reply
        except _DAMAGE as error:
            raise storage.damaged(self.path, error) from None

    def _find(self, function: RFunction) -> int:
        reason = f"it has no answers of {function}"
        for index, entry in enumerate(self._old.functions):
            if entry["function"] == _name(function):
                recorded, now = (
                    entry["sources"],
                    _sources(function, [n for n in entry["sources"] if n != "<code>"]),
                )
                if now == recorded:
                    return index
                changed = sorted(name for name in now if now[name] != recorded.get(name))
                reason = f"{', '.join(changed)} has changed since it was recorded"
        raise self._stale(reason)

    def _stale(self, reason: str) -> RecordingError:
        return RecordingError(f"The recording {self.path} is stale: {reason}. {REFRESH}")


def _identity(space: Explored, count: int, seed: int) -> dict[str, str]:
    own = f"{space.describe(strategies=False)}; max_examples={count}; random_seed={seed}"
    return {
        "space": own,
        "strategies": space.describe(strategies=True),
        "hypothesis": version("hypothesis"),
    }


def _name(function: RFunction) -> str:
    return f"{function.file.name}::{function.code}" if function.file else function.code


def _home(function: RFunction) -> Path:
    return function.file.parent if function.file else Path.cwd()


def _sources(function: RFunction, names: Sequence[str]) -> dict[str, str | None]:
    """Hashes by path from the function's own file, so that a checkout can move."""
    paths = {
        name: _home(function) / name
        for name in [*names, *([function.file.name] if function.file else [])]
    }
    found = {
        name: storage.source_hash(path.read_bytes()) if path.is_file() else None
        for name, path in sorted(paths.items())
    }
    return (
        found if function.file else found | {"<code>": storage.source_hash(function.code.encode())}
    )
