"""The worker for solutions in Python."""

import os
import pickle
import sys
import warnings
from functools import partial
from typing import Any

from crossfoot.grading.worker import python_legacy
from crossfoot.grading.worker.gate import gated
from crossfoot.grading.worker.python_calling import call_function, read_globals
from crossfoot.grading.worker.python_loading import Solution
from crossfoot.grading.worker.python_script import Script
from crossfoot.runtimes.to_r import encode
from crossfoot.runtimes.worker.serving import Handler
from crossfoot.runtimes.worker.wire import Channel


def start() -> Handler:
    warnings.simplefilter("ignore")
    python_legacy.install()
    sys.stdout = sys.stderr = open(os.devnull, "w", errors="replace")  # noqa: SIM115
    solution = Solution()
    calls: dict[str, Any] = {
        "load": solution.load,
        "run_statement": Script(solution).run_statement,
        "read_globals": partial(read_globals, solution),
        "call_function": partial(call_function, solution),
    }

    def handle(channel: Channel) -> None:
        # Only the trusted side sends pickles. What goes back is never executed.
        request = channel.receive()
        value = calls[request["call"]](*pickle.loads(request["arguments"]))
        channel.send({"value": encode(value)})

    return gated(handle)
