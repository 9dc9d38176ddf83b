"""An R function, in the session that it is called in."""

from dataclasses import dataclass

from crossfoot.core.function import Call
from crossfoot.core.outcome import Outcome
from crossfoot.runtimes.r_session import DEFAULT_TIMEOUT, RDefinition, RSession


@dataclass(frozen=True)
class RFunction:
    definition: RDefinition
    session: RSession
    timeout: float | None = DEFAULT_TIMEOUT
    label: str = "R"

    def __call__(self, call: Call) -> Outcome:
        return self.session.call(self.definition, call.args, call.kwargs, self.timeout)

    def __str__(self) -> str:
        text = str(self.definition)
        return text if len(text) <= 70 else f"{text[:70]}..."
