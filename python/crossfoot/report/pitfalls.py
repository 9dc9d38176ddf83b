"""The catalogue of pitfalls as terminal text, as data, and as the page in the docs."""

import textwrap
from typing import Any

import numpy as np

from crossfoot.exercises.ex1.pitfalls.catalogue import PITFALLS
from crossfoot.exercises.ex1.pitfalls.demonstration import Demonstration
from crossfoot.exercises.ex1.pitfalls.entry import Pitfall
from crossfoot.exercises.ex1.sides import LANGUAGE_NAMES
from crossfoot.report import terminal
from crossfoot.report.text import show_numbers
from crossfoot.runtimes.versions import describe_versions


def figures(shown: Demonstration) -> tuple[str, str]:
    """The wrong figure and the right one."""
    return show_numbers(shown.wrong.value, 9), show_numbers(shown.step.exact, 9)


def demonstration_data(shown: Demonstration) -> dict[str, Any]:
    wrong, right = (
        None if value is None else np.squeeze(value)
        for value in (shown.wrong.value, shown.step.exact)
    )
    return {
        "name": shown.pitfall.name,
        "side": shown.pitfall.sample_language,
        "quantity": shown.step.name,
        "wrong": wrong,
        "right": right,
        "caught": shown.caught,
        "fix": shown.pitfall.fix,
    }


def print_catalogue() -> None:
    rows = [[p.name, _languages(p), p.summary] for p in PITFALLS.values()]
    terminal.table(("pitfall", "in", "mistake"), rows)
    terminal.say("To run one and have it explained: crossfoot pitfalls NAME")


def print_demonstration(shown: Demonstration, versions: dict[str, str]) -> None:
    pitfall, (wrong, right) = shown.pitfall, figures(shown)
    terminal.say(f"{pitfall.name}: {pitfall.summary}\n", "bold")
    terminal.say(f"{pitfall.text}\n\nIn {LANGUAGE_NAMES[pitfall.sample_language]}:")
    terminal.say(f"wrong  {pitfall.wrong_line}\nright  {pitfall.right_line}\n", indent=2)
    terminal.say(f"{shown.step.name}:")
    terminal.say(f"wrong  {wrong}\nright  {right}\n", indent=2)
    if shown.caught and shown.diagnosis and shown.diagnosis.explanation:
        inputs = shown.diagnosis.explanation.inputs
        terminal.say(f"Verdict: {shown.step.verdict}. Named from its outputs on {inputs} inputs.")
    else:
        terminal.say("The harness did not catch it on this machine.", terminal.BAD)
    terminal.say(f"Fix: {pitfall.fix}\n\n{describe_versions(versions)}")


def catalogue_markdown() -> str:
    lines = [
        "# Pitfalls",
        "",
        "`crossfoot pitfalls NAME` runs a pitfall's wrong implementation and prints its wrong and",
        "right numbers. This page is the output of `crossfoot pitfalls --markdown`.",
        "",
        "| pitfall | languages | functions | shown by `crossfoot ex1` |",
        "|---|---|---|---|",
    ]
    for p in PITFALLS.values():
        shown = "yes" if p.in_exercise else "no"
        lines.append(
            f"| [`{p.name}`](#{p.name}) | {_languages(p)} | {', '.join(p.roles)} | {shown} |"
        )
    for p in PITFALLS.values():
        code = [f"```{p.sample_language}", "# wrong", p.wrong_line, "# right", p.right_line, "```"]
        lines += ["", f"## {p.name}", "", _prose(f"{p.summary} {p.text}"), "", *code]
        lines += ["", _prose(f"Fix: {p.fix}")]
    return "\n".join(lines)


def _prose(text: str) -> str:
    return textwrap.fill(text.replace("*", r"\*"), 100)


def _languages(pitfall: Pitfall) -> str:
    return ", ".join(LANGUAGE_NAMES[language] for language in pitfall.languages)
