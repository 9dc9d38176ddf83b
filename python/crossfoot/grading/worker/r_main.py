"""The worker for solutions in R: the usual R worker, with the tracer and the R files here."""

from pathlib import Path

from crossfoot.grading.worker.gate import gated
from crossfoot.runtimes import tracing
from crossfoot.runtimes.worker.r_main import EmbeddedR
from crossfoot.runtimes.worker.serving import Handler


def start() -> Handler:
    r = EmbeddedR()
    folders = Path(tracing.__file__).parent, Path(__file__).parent
    files = [file for folder in folders for file in sorted(folder.glob("*.R"))]
    r.preload(files, ["load", "run_statement", "read_globals", "call_function"])
    return gated(r.handle)
