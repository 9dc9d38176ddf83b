"""The worker for solutions in Python."""

import os
import sys
import warnings
from typing import Any

from crossfoot.grading.worker import python_legacy
from crossfoot.grading.worker.gate import gated
from crossfoot.grading.worker.python_calling import run
from crossfoot.grading.worker.python_loading import Solution
from crossfoot.grading.worker.python_tracing import trace
from crossfoot.runtimes.from_r import decode
from crossfoot.runtimes.to_r import encode
from crossfoot.runtimes.worker.serving import Handler
from crossfoot.runtimes.worker.wire import Channel


def start() -> Handler:
    warnings.simplefilter("ignore")
    python_legacy.install()
    sys.stdout = sys.stderr = open(os.devnull, "w", errors="replace")  # noqa: SIM115
    solution = Solution()
    calls: dict[str, Any] = {"load": Solution.load, "trace": trace, "run": run}

    def handle(channel: Channel) -> None:
        request = channel.receive()
        value = calls[request["call"]](solution, *decode(request["arguments"]))
        channel.send({"value": encode(value)})

    return gated(handle)
