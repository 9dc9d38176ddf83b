"""Arguments in, exit status out."""

import argparse
import io
import os
import sys
import traceback
from collections.abc import Sequence

from crossfoot.commands import check, ex1, fit, pitfalls, template
from crossfoot.core.errors import CrossfootError

_COMMANDS = (ex1, pitfalls, fit, check, template)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="crossfoot",
        description="Run the same computation in Python and R, and say which is wrong and why.",
        epilog="Exit status: 0 all is well, 1 a difference or mistake, 2 could not run.",
    )
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in _COMMANDS:
        name = command.__name__.rpartition(".")[2]
        subparser = subparsers.add_parser(name, help=command.__doc__, description=command.__doc__)
        subparser.set_defaults(run=command.run)
        command.configure(subparser)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        all_well = options.run(options)
        sys.stdout.flush()
        return 0 if all_well else 1
    except BrokenPipeError:
        # Python would complain again as it flushes on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (CrossfootError, OSError) as error:
        print(f"crossfoot: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        print("crossfoot: interrupted", file=sys.stderr)
    except Exception:
        # A fault of crossfoot's own must not exit with 1, which accuses the user's code.
        traceback.print_exc()
    return 2
