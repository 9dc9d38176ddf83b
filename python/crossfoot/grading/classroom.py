"""Check many solutions side by side."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed

from crossfoot.core.errors import CrossfootError
from crossfoot.grading.solution import Terms, check_solution
from crossfoot.grading.verdicts import SolutionReport
from crossfoot.runtimes.worker import confinement
from crossfoot.runtimes.workers import close_all


def check_class(
    paths: Sequence[str],
    terms: Terms,
    jobs: int | None = None,
    unconfined: bool = False,
    progress: Callable[[int], None] = lambda done: None,
) -> list[SolutionReport]:
    """The reports, in the order of the paths."""
    if len(paths) > 1 and not unconfined and not confinement.landlock_version():
        raise CrossfootError(
            "Solutions cannot be confined on this system (that needs Linux 6.2 with Landlock), so "
            "each could read and change your files. To check several anyway, pass --unconfined."
        )
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with ThreadPoolExecutor(jobs or min(8, cores or 1)) as pool:
        pending = [pool.submit(check_solution, path, terms) for path in paths]
        try:
            for done, finished in enumerate(as_completed(pending), 1):
                finished.result()
                progress(done)
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            terms.limits.cancelled.set()
            close_all()
            raise
    return [finished.result() for finished in pending]


def ranked_mistakes(reports: Sequence[SolutionReport]) -> list[tuple[str, int]]:
    """Each pitfall with the number of solutions that have it, the commonest first."""
    counts = Counter(
        name
        for report in reports
        for name in {name for function in report.functions for name in function.pitfall_names}
    )
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))
