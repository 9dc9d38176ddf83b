"""The worker for solutions in R: the usual R worker, with the R files here loaded."""

from pathlib import Path

from crossfoot.grading.worker.gate import gated
from crossfoot.runtimes.worker.r_main import EmbeddedR
from crossfoot.runtimes.worker.serving import Handler


def start() -> Handler:
    r = EmbeddedR()
    r.preload(sorted(Path(__file__).parent.glob("*.R")), ["load", "trace", "run"])
    return gated(r.handle)
