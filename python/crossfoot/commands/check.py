"""Check learners' solutions to exercise 1, unedited, and name their mistakes."""

import math
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from crossfoot.commands.outputs import PAGE, RESULTS, TABLE, check_outputs, write_output
from crossfoot.core.errors import CrossfootError

if TYPE_CHECKING:
    from crossfoot.exercises.ex1.pitfalls.probes import Role


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="one solution: a file, a folder or a zip")
    add("--map", action="append", default=[], metavar="ROLE=NAME", help="give a function a role")
    add("--require", metavar="ROLES", help='roles that must be present, with commas, or "all"')
    add("--json", action="store_true", help="print only JSON")
    add("--csv", type=Path, metavar="FILE", help="also write the class as a table")
    add("--html", type=Path, metavar="FILE", help="also write the class as a page")
    add("--gradescope", type=Path, metavar="FILE", help="also write results.json for one solution")
    add("--jobs", type=_positive, help="solutions at a time (default: one a core, up to 8)")
    add("--timeout", type=_positive, default=5, metavar="SECONDS", help="for one call (default: 5)")
    add("--memory", type=_positive, default=1000, metavar="MB", help="a solution's (default: 1000)")
    add("--unconfined", action="store_true", help="check several where they cannot be confined")


def run(options: Namespace) -> bool:
    from crossfoot.grading.classroom import check_class
    from crossfoot.grading.roles import ROLES
    from crossfoot.grading.sandbox import Limits
    from crossfoot.grading.solution import Terms
    from crossfoot.report import check as report
    from crossfoot.report.json_output import dumps
    from crossfoot.report.terminal import progress_bar
    from crossfoot.runtimes.r_session import RSession
    from crossfoot.runtimes.versions import versions
    from crossfoot.runtimes.worker import confinement

    paths = options.paths
    outputs = (options.csv, TABLE), (options.html, PAGE), (options.gradescope, RESULTS)
    check_outputs(outputs, map(Path, paths))
    if options.gradescope and len(paths) > 1:
        raise CrossfootError("--gradescope takes one solution. Put its files in a folder.")
    gaps = confinement.gaps()
    if gaps:
        print(f"crossfoot: {report.confinement_warning(gaps)}", file=sys.stderr)
    wanted = options.require.split(",") if options.require else []
    required = ROLES if wanted == ["all"] else tuple(dict.fromkeys(map(_role, wanted)))
    limits = Limits(options.timeout, math.ceil(options.memory))
    terms = Terms(dict(map(_mapped, options.map)), required, limits)
    jobs = options.jobs and math.ceil(options.jobs)

    with progress_bar() as show:

        def advance(done: int) -> None:
            show(f"{done} of {len(paths)} solutions", done / len(paths))

        advance(0)
        reports = check_class(paths, terms, jobs, options.unconfined, advance)
    with RSession() as session:
        ran_on = versions(session if any(solution.used_r for solution in reports) else None)

    if options.csv:
        write_output(options.csv, report.class_csv(reports, gaps), TABLE)
    if options.html:
        from crossfoot.report.pages.check import class_page

        write_output(options.html, class_page(reports, ran_on, gaps), PAGE)
    if options.gradescope:
        results = report.gradescope_data(reports[0], required or ROLES, gaps)
        write_output(options.gradescope, dumps(results), RESULTS)
    if options.json:
        print(dumps(report.check_data(reports, ran_on, gaps)))
    else:
        report.print_check(reports, ran_on, gaps)
    if faulty := [solution for solution in reports if solution.fault]:
        raise CrossfootError(f"{faulty[0].path} could not be checked:\n{faulty[0].fault}")
    absent = [path for path in paths if not Path(path).exists()]
    if absent or all(solution.unreadable for solution in reports):
        first = next(s for s in reports if s.path == (absent or paths)[0])
        raise CrossfootError(f"{first.path}: {first.problems[0]}")
    return all(solution.passes for solution in reports)


def _positive(text: str) -> float:
    if not 0 < float(text) < 1e7:
        raise ArgumentTypeError("it must be a positive number")
    return float(text)


def _role(text: str) -> "Role":
    from crossfoot.grading.roles import ROLES

    for role in ROLES:
        if role == text.strip().lower().replace("_", "-"):
            return role
    raise CrossfootError(f"There is no role {text!r}. The roles are: {', '.join(ROLES)}.")


def _mapped(text: str) -> tuple[str, "Role"]:
    role, _, name = text.partition("=")
    if not name.strip():
        raise CrossfootError(f"--map takes ROLE=NAME, such as cost=myFunction, not {text!r}.")
    return name.strip(), _role(role)
