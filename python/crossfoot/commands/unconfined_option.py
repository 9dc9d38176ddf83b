"""Add the option by which a user lets code run on a system that cannot wholly confine it."""

import os
from argparse import ArgumentParser


def add_unconfined_option(parser: ArgumentParser, purpose: str) -> None:
    is_set = os.environ.get("CROSSFOOT_UNCONFINED") == "1"
    text = f"{purpose} (or set CROSSFOOT_UNCONFINED=1)"
    parser.add_argument("--unconfined", action="store_true", default=is_set, help=text)
