"""Write a command for the user to paste into this system's shell, and split a typed one."""

import re
import shlex
from collections.abc import Iterable

from crossfoot.processes.system import IS_WINDOWS

# Between double quotes, cmd or PowerShell still acts on these. PowerShell takes curly quotes too.
_ACTIVE_IN_QUOTES = re.compile(r'["$`%!\u201c-\u201e]|\\$')
_SINGLE_QUOTE = re.compile("['\u2018-\u201b]")


def quote(word: str) -> str:
    """Return `word` so that the shell passes it on as one word, and unchanged.

    On Windows the result suits both cmd and PowerShell where it can, and otherwise PowerShell.
    """
    if not IS_WINDOWS:
        return shlex.quote(word)
    if re.fullmatch(r"[\w./:=\\+-]+", word):
        return word
    if _ACTIVE_IN_QUOTES.search(word):
        return "'" + _SINGLE_QUOTE.sub(r"\g<0>\g<0>", word) + "'"
    return f'"{word}"'


def join(words: Iterable[str]) -> str:
    return " ".join(map(quote, words))


def split(text: str) -> list[str]:
    """Split `text` into words at its spaces, except inside quotes. Windows keeps backslashes."""
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.commenters = True, ""
    words.escape = "" if IS_WINDOWS else "\\"
    return list(words)
