"""Users' text, made safe to show."""

import re

# Control characters, those that reverse the direction of writing, and bytes that are not text.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Without the characters that would drive a terminal."""
    return _UNPRINTABLE.sub("\ufffd", text)


def capitalized(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters alone."""
    return text[:1].upper() + text[1:]
