"""Check learners' solutions to an exercise, unedited, and name their mistakes."""

import contextlib
import math
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from crossfoot.commands.exercise_option import (
    add_accept_option,
    add_exercise_option,
    load_exercise,
    pitfall_named,
    required_tasks,
    task_named,
)
from crossfoot.commands.outputs import GRADEBOOK, PAGE, RESULTS, TABLE, check_outputs, write_output
from crossfoot.commands.unconfined_option import add_unconfined_option
from crossfoot.core.errors import CrossfootError

if TYPE_CHECKING:
    from crossfoot.exercises.exercise import Exercise
    from crossfoot.grading.intake.gradebooks import Gradebook
    from crossfoot.grading.solution import CheckOptions
    from crossfoot.report.check import Checked


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="a file, a folder, a zip or a class's download")
    add_exercise_option(parser)
    add(
        "--class", dest="as_class", action="store_true", help="each entry of a folder is a solution"
    )
    add("--map", action="append", default=[], metavar="ROLE=NAME", help="give a function a role")
    add("--require", metavar="ROLES", help='roles that must be present, with commas, or "all"')
    add_accept_option(parser)
    add("--hints", choices=("verdict", "where", "fix"), default="fix", help="how much to give away")
    add("--json", action="store_true", help="print only JSON")
    add("--csv", type=Path, metavar="FILE", help="also write the class as a table")
    add("--html", type=Path, metavar="FILE", help="also write the class as a page")
    add("--feedback", type=Path, metavar="DIR", help="also write a page for each student")
    told = "also copy Canvas's gradebook or Moodle's worksheet, with the grades filled in"
    add("--gradebook", type=Path, nargs=2, metavar=("SITE.csv", "OUT.csv"), help=told)
    add("--assignment", metavar="NAME", help="the gradebook's column, if it has several")
    add("--gradescope", type=Path, metavar="FILE", help="also write results.json for one solution")
    add("--jobs", type=_positive, help="solutions at a time (default: one a core, up to 8)")
    add("--timeout", type=_positive, default=5, metavar="SECONDS", help="for one call (default: 5)")
    add("--memory", type=_positive, default=1000, metavar="MB", help="a solution's (default: 1000)")
    add_unconfined_option(parser, "run code where it cannot be wholly confined")


def run(options: Namespace) -> bool:
    try:
        checked, gradebook = _check(options)
    except Exception:
        if options.gradescope:
            _write_results_of_failure(options.gradescope)
        raise
    _write_outputs(checked, options)
    if gradebook:
        from crossfoot.commands.gradebook import write_gradebook

        with contextlib.redirect_stdout(sys.stderr if options.json else sys.stdout):
            write_gradebook(options.gradebook[1], gradebook, checked)

    reports = checked.reports
    if faulty := [solution for solution in reports if solution.fault]:
        raise CrossfootError(f"{faulty[0].path} could not be checked:\n{faulty[0].fault}")
    absent = [path for path in options.paths if not Path(path).exists()]
    if absent or all(solution.unreadable for solution in reports):
        first = next(each for each in reports if not absent or each.path == absent[0])
        raise CrossfootError(f"{first.path}: {first.problems[0]}")
    return checked.all_pass


def _check(options: Namespace) -> "tuple[Checked, Gradebook | None]":
    from crossfoot.commands import feedback_pages
    from crossfoot.grading.classroom import check_class
    from crossfoot.grading.intake.downloads import find_solutions, one_solution
    from crossfoot.grading.scores import held_to_full_marks
    from crossfoot.languages.sessions import Sessions
    from crossfoot.processes import confinement
    from crossfoot.report.check import Checked, confinement_warning
    from crossfoot.report.hints import with_hints
    from crossfoot.report.terminal import progress_bar

    exercise = load_exercise(options.exercise)
    asked = _check_options(exercise, options)
    site, filled = options.gradebook or (None, None)
    teachers_files = [*exercise.files, *filter(None, [site])]
    inputs = [*map(Path, options.paths), *teachers_files]
    outputs = [(options.csv, TABLE), (options.html, PAGE), (options.gradescope, RESULTS)]
    check_outputs([*outputs, (filled, GRADEBOOK)], inputs)
    if not options.gradescope:
        handins = find_solutions(options.paths, options.as_class, teachers_files)
    elif len(options.paths) == 1 and not options.as_class:
        handins = [one_solution(options.paths[0], exercise.files)]
    else:
        raise CrossfootError("--gradescope takes one solution. Put its files in a folder.")
    gradebook = None
    if site:
        from crossfoot.grading.intake.gradebooks import read_gradebook

        gradebook = read_gradebook(site, options.assignment)
        handins = [gradebook.with_lateness(handin) for handin in handins]
    elif options.assignment:
        raise CrossfootError("--assignment chooses a column of the file that --gradebook names.")
    pages = options.feedback and feedback_pages.plan_pages(options.feedback, handins, inputs)
    if gaps := confinement.gaps():
        print(f"crossfoot: {confinement_warning(gaps)}", file=sys.stderr)

    with progress_bar() as show:

        def advance(done: int) -> None:
            show(f"{done} of {len(handins)} solutions", done / len(handins))

        advance(0)
        jobs = options.jobs and math.ceil(options.jobs)
        reports = check_class(handins, asked, jobs, options.unconfined, advance)
    with Sessions() as sessions:
        ran_on = sessions.versions(key for report in reports for key in report.languages)
    reports = [with_hints(report, options.hints, exercise.revealing_tasks) for report in reports]
    is_class = options.as_class or any(handin.student for handin in handins)
    if is_class:
        reports = [held_to_full_marks(report, exercise, asked.required) for report in reports]
    names_mistakes, counts_all = options.hints != "verdict", is_class or len(reports) > 1
    checked = Checked(exercise, asked.required, reports, ran_on, gaps, names_mistakes, counts_all)
    if pages:
        feedback_pages.write_pages(pages, handins, checked)
    return checked, gradebook


def _write_results_of_failure(path: Path) -> None:
    """Write a Gradescope results.json that asks for a teacher's review, after `check` has raised.

    An existing file at `path` is replaced only if crossfoot wrote it. Any other file might be one
    of the command's inputs, which may not be known yet.
    """
    from crossfoot.report.grades import gradescope_data_after_failure
    from crossfoot.report.json_output import dumps

    # The first error is the one to report.
    with contextlib.suppress(CrossfootError, OSError):
        is_ours = path.is_file() and path.read_bytes().startswith(RESULTS.beginning.encode())
        if is_ours or not path.exists():
            write_output(path, dumps(gradescope_data_after_failure()), RESULTS)


def _check_options(exercise: "Exercise", options: Namespace) -> "CheckOptions":
    from crossfoot.grading.running.sandbox import SolutionLimits
    from crossfoot.grading.scores import main_tasks
    from crossfoot.grading.solution import CheckOptions

    required = required_tasks(exercise, options.require)
    if options.gradescope and not required:
        # Each task has its points there, so a solution that lacks one cannot be said to pass.
        required = main_tasks(exercise)
    mapping = dict(_mapped(exercise, text) for text in options.map)
    limits = SolutionLimits(options.timeout, math.ceil(options.memory))
    accepted = [pitfall_named(exercise, options.exercise, name) for name in options.accept]
    return CheckOptions(exercise, mapping, required, limits, accepted=accepted)


def _write_outputs(checked: "Checked", options: Namespace) -> None:
    from crossfoot.report import check, grades
    from crossfoot.report.json_output import dumps
    from crossfoot.report.pages.check import class_page

    if options.csv:
        write_output(options.csv, grades.class_csv(checked), TABLE)
    if options.html:
        write_output(options.html, class_page(checked), PAGE)
    if options.gradescope:
        write_output(options.gradescope, dumps(grades.gradescope_data(checked)), RESULTS)
    if options.json:
        print(dumps(check.check_data(checked)))
    else:
        check.print_check(checked)


def _positive(text: str) -> float:
    if not 0 < float(text) < 1e7:
        raise ArgumentTypeError("it must be a positive number")
    return float(text)


def _mapped(exercise: "Exercise", text: str) -> tuple[str, str]:
    role, _, name = text.partition("=")
    if not name.strip():
        raise CrossfootError(f"--map takes ROLE=NAME, such as cost=myFunction, not {text!r}.")
    return name.strip(), task_named(exercise, role)
