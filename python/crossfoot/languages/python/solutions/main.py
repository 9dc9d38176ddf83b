"""This worker holds one learner's Python solution, and runs it for grading/running/sandbox.py.

It answers four requests: load, run_statement, read_globals and call_functions.
"""

import gc
import os
import pickle
import sys
import warnings
from functools import partial
from typing import Any

from crossfoot.languages.python.solutions import legacy
from crossfoot.languages.python.solutions.calling import call_functions, read_globals
from crossfoot.languages.python.solutions.loading import LoadedSolution
from crossfoot.languages.python.solutions.script import StatementRunner
from crossfoot.languages.values.encoding import encode
from crossfoot.processes.gate import gated
from crossfoot.processes.serving import Handler
from crossfoot.processes.wire import Channel


def start() -> Handler:
    warnings.simplefilter("ignore")
    legacy.install()
    sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8", errors="replace")  # noqa: SIM115
    solution = LoadedSolution()
    calls: dict[str, Any] = {
        "load": solution.load,
        "run_statement": StatementRunner(solution).run_statement,
        "read_globals": partial(read_globals, solution),
        "call_functions": partial(call_functions, solution),
    }

    def handle(channel: Channel) -> None:
        # Only the trusted side sends pickles. What goes back is never executed.
        request = channel.receive()
        value = calls[request["call"]](*pickle.loads(request["arguments"]))
        channel.send({"value": encode(value)})

    # A forked worker would otherwise copy every page of pandas as it collects garbage.
    gc.freeze()
    return gated(handle)
