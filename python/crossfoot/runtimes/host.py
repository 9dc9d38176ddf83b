"""What a program that hosts crossfoot, such as pytest, may replace. Cheap to import."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from crossfoot.runtimes.r_session import RDefinition, RSession


class Tape(Protocol):
    """Stands between every session and R, to record its answers or to give them in its place."""

    replaying: bool

    def ask(
        self, session: "RSession", function: "RDefinition", arguments: Any, timeout: float | None
    ) -> dict[str, Any]: ...

    def versions(self) -> dict[str, Any]: ...


# Entered while R is installed, so that its progress shows although output is being captured.
visible_output: Callable[[], AbstractContextManager[object]] = nullcontext
# Told what an exploration had to leave out.
announce: Callable[[str], object] = print
tape: Tape | None = None
