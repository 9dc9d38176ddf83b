"""The worker that runs an R script once: the usual R worker, with the R files here loaded."""

from pathlib import Path

from crossfoot.diffing.worker.redirection import Redirection
from crossfoot.runtimes.worker.r_main import EmbeddedR, rinterface
from crossfoot.runtimes.worker.serving import Handler
from crossfoot.runtimes.worker.wire import Message


class _ScriptR(EmbeddedR):
    def __init__(self, redirection: Redirection) -> None:
        super().__init__()
        self._redirection = redirection
        # R's reference alone would not keep the Python function alive.
        self._redirect = rinterface.rternalize(
            lambda path, mode, line: rinterface.StrSexpVector(
                [redirection.path(path[0], mode[0], lambda: int(line[0]))]
            )
        )
        self._bridge["state"]["redirect"] = self._redirect
        for name in ("files.R", "script.R"):
            file = str(Path(__file__).with_name(name))
            rinterface.baseenv["sys.source"](file, envir=self._bridge, **{"keep.source": False})

    def _invoke(self, request: Message) -> Message:
        reply = super()._invoke(request)
        if request["call"] == "run_script":
            reply["files"] = self._redirection.notes()
        return reply


def start() -> Handler:
    redirection = Redirection()
    return redirection.around(_ScriptR(redirection).handle)
