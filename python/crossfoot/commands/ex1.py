"""Run exercise 1 in numpy and in R, judge both against an exact referee, and catch the pitfalls."""

import atexit
import gc
import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from crossfoot.commands.outputs import PAGE, check_outputs, write_output
from crossfoot.languages.registry import R
from crossfoot.languages.settings import load_settings


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--details", action="store_true", help="also print every step, and each fix"
    )
    parser.add_argument("--json", action="store_true", help="print only JSON")
    parser.add_argument("--html", type=Path, metavar="FILE", help="also draw a self-contained page")


def run(options: Namespace) -> bool:
    check_outputs([(options.html, PAGE)])
    # The tables are tiny, and BLAS's idle threads would take a core from R as it starts.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # R starts up while numpy loads.
    R.warm_up(load_settings())
    # The run leaves little garbage, and looking for it would take a fifth of the time.
    gc.disable()
    # The thread that talks to R would otherwise wait 5 ms for its turn after each answer.
    usual_interval = sys.getswitchinterval()
    sys.setswitchinterval(0.0002)
    try:
        return _run_and_report(options)
    finally:
        # Frozen objects are passed over by the collection that Python makes as it exits.
        atexit.register(gc.freeze)
        gc.enable()
        sys.setswitchinterval(usual_interval)


def _run_and_report(options: Namespace) -> bool:
    from crossfoot.languages.sessions import Sessions
    from crossfoot.report.exercise import exercise_data, print_exercise
    from crossfoot.report.json_output import dumps
    from crossfoot.showcase.run import run_exercise

    with Sessions() as sessions:
        exercise = run_exercise(sessions)
        if options.html:
            from crossfoot.report.pages.exercise import exercise_page

            write_output(options.html, exercise_page(exercise, sessions), PAGE)
    if options.json:
        print(dumps(exercise_data(exercise)))
    else:
        print_exercise(exercise, options.details)
    return exercise.all_well
