"""List the known mistakes, or run one and explain it."""

import difflib
from argparse import ArgumentParser, Namespace

from crossfoot.core.errors import CrossfootError


def configure(parser: ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("name", nargs="?", metavar="NAME", help="the pitfall to explain")
    choice.add_argument("--markdown", action="store_true", help="print the catalogue as Markdown")


def run(options: Namespace) -> bool:
    from crossfoot.exercises.ex1.pitfalls.catalogue import PITFALLS
    from crossfoot.exercises.ex1.pitfalls.demonstration import demonstrate
    from crossfoot.report import pitfalls as report
    from crossfoot.runtimes.r_session import RSession
    from crossfoot.runtimes.versions import versions

    if options.markdown:
        print(report.catalogue_markdown())
        return True
    if options.name is None:
        report.print_catalogue()
        return True
    name = options.name.lower().replace("_", "-")
    if name not in PITFALLS:
        close = "".join(f" Did you mean {n}?" for n in difflib.get_close_matches(name, PITFALLS, 1))
        raise CrossfootError(
            f"No pitfall is named {options.name!r}.{close} `crossfoot pitfalls` lists them."
        )
    with RSession() as session:
        shown = demonstrate(PITFALLS[name], session)
        report.print_demonstration(shown, versions(session))
    return shown.caught
