"""What a program that hosts crossfoot, such as pytest, may replace. Cheap to import."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

if TYPE_CHECKING:
    from crossfoot.runtimes.file_access import FileAccess
    from crossfoot.runtimes.nodes import Node
    from crossfoot.runtimes.r_definition import RDefinition
    from crossfoot.runtimes.settings import Settings

Ask = Callable[["RDefinition", "Node"], dict[str, Any]]


class Session(Protocol):
    """What an interceptor may use of the R session whose call it was given."""

    settings: "Settings"
    accessed: "FileAccess"

    def reserved(
        self, functions: "Sequence[RDefinition]", timeout: float | None
    ) -> AbstractContextManager[Ask]: ...

    def describe(self) -> dict[str, Any]: ...

    def package_source(self, function: "RDefinition") -> dict[str, str] | None: ...


class Interceptor(Protocol):
    """Gets every call of R, to record R's answer or to give a recorded one."""

    def ask(
        self, session: Session, function: "RDefinition", arguments: "Node", timeout: float | None
    ) -> dict[str, Any]: ...


@runtime_checkable
class Replayer(Interceptor, Protocol):
    """An interceptor that never starts R, so it tells about R too."""

    def versions(self) -> dict[str, Any]: ...

    def package_source(self, function: "RDefinition") -> dict[str, str] | None: ...


# Entered while R is installed, so that its progress shows although output is being captured.
visible_output: Callable[[], AbstractContextManager[object]] = nullcontext
# Told what an exploration had to leave out.
announce: Callable[[str], object] = print
interceptor: Interceptor | None = None
