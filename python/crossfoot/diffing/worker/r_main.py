"""The worker that runs an R script once: the usual R worker, with the R files here loaded."""

from pathlib import Path

from crossfoot.diffing.worker.redirection import Redirection
from crossfoot.runtimes.worker.r_main import EmbeddedR
from crossfoot.runtimes.worker.serving import Handler
from crossfoot.runtimes.worker.wire import Message


class _ScriptR(EmbeddedR):
    def __init__(self, redirection: Redirection) -> None:
        super().__init__()
        self._redirection = redirection
        self.extend(
            [Path(__file__).with_name(name) for name in ("files.R", "script.R")],
            lambda path, mode, line: redirection.path(path, mode, lambda: int(line)),
        )

    def _invoke(self, request: Message) -> Message:
        reply = super()._invoke(request)
        if request["call"] == "run_script":
            reply["files"] = self._redirection.notes()
        return reply


def start() -> Handler:
    redirection = Redirection()
    return redirection.around(_ScriptR(redirection).handle)
