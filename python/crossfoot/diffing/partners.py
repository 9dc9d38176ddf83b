"""Decide which table or variable of one side goes with which of the other."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

_LANGUAGE = re.compile(r"(?<![a-z])(python|py|r)(?![a-z])")
Partners = list[tuple[str, str]]


def pair_files(left: Collection[str], right: Collection[str]) -> Partners:
    """By path, by name, by name without its suffix and language, or as the only two left."""

    def stem(path: str) -> str:
        return os.path.splitext(os.path.basename(path))[0].lower()

    def plain_stem(path: str) -> str:
        return re.sub(r"[\W_]+", "", _LANGUAGE.sub("", stem(path)))

    return _pair(left, right, [str, os.path.basename, stem, plain_stem, lambda path: ""])


def pair_sheets(left: Collection[str], right: Collection[str]) -> Partners:
    return _pair(left, right, [str, str.lower, lambda name: ""])


def pair_variables(left: Collection[str], right: Collection[str]) -> Partners:
    """R's `max.gap` is Python's `max_gap`."""
    return _pair(left, right, [str, lambda name: name.replace(".", "_")])


def _pair(
    left: Collection[str], right: Collection[str], spellings: Sequence[Callable[[str], str]]
) -> Partners:
    """Two names go together under the first spelling that they share with no other."""
    found: dict[str, str] = {}
    for spelling in spellings:
        alike: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for side, free in enumerate(({*left} - {*found}, {*right} - {*found.values()})):
            for name in free:
                alike[spelling(name)][side].append(name)
        found |= {a[0]: b[0] for a, b in alike.values() if len(a) == len(b) == 1}
    return [(name, found[name]) for name in left if name in found]
