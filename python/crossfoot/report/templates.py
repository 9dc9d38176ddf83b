"""A starter file for an exercise, with a function to fill in for each task."""

import re
import textwrap
from collections.abc import Mapping

from crossfoot.core.language import Language
from crossfoot.exercises.exercise import Exercise
from crossfoot.exercises.task import Task
from crossfoot.exercises.versions import Version
from crossfoot.grading.scores import main_tasks

_RESERVED_IN_R = {"function", "next", "repeat", "NA", "NULL", "TRUE", "FALSE", "Inf", "NaN"}


def template(exercise: Exercise, language: Language) -> str:
    tasks = [exercise.tasks[name] for name in main_tasks(exercise)]
    heading = "\n\n".join(
        filter(None, [f"{exercise.title}. Fill in the functions.", exercise.description])
    )
    if language == "r":
        return "\n\n".join([_comment(heading), *map(_in_r, tasks)]) + "\n"
    start = f"{_docstring(heading, '')}\n\nimport numpy as np"
    return "\n\n\n".join([start, *map(_in_python, tasks)]) + "\n"


def _name(task: Task) -> str:
    own = task.function.__name__
    return own if own.isidentifier() else re.sub(r"\W", "_", task.name)


def _description(task: Task) -> str:
    """With the names of its results, if it must give several."""
    answer = Version(task)(task.cases[0].call).value
    if not isinstance(answer, Mapping) or any(name.startswith("result ") for name in answer):
        return task.description
    return f"{task.description}\n\nReturn, in this order: {', '.join(answer)}.".strip()


def _in_python(task: Task) -> str:
    lines = [f"def {_name(task)}({', '.join(task.input_names)}):"]
    lines += [_docstring(text, "    ")] if (text := _description(task)) else []
    return "\n".join([*lines, '    raise NotImplementedError("your code here")'])


def _in_r(task: Task) -> str:
    # Python's lambda_ needs no underscore in R.
    parameters = ", ".join(_r_name(name.removesuffix("_") or name) for name in task.input_names)
    lines = [_comment(text)] if (text := _description(task)) else []
    lines += [
        f"{_r_name(_name(task))} <- function({parameters}) {{",
        '  stop("your code here")',
        "}",
    ]
    return "\n".join(lines)


def _r_name(name: str) -> str:
    return f"`{name}`" if name in _RESERVED_IN_R or name.startswith("_") else name


def _docstring(text: str, indent: str) -> str:
    escaped = re.sub(r'"(?=""|$)', r'\\"', text.replace("\\", "\\\\"))
    ending = "\n" if "\n" in escaped else ""
    return textwrap.indent(f'"""{escaped}{ending}"""', indent)


def _comment(text: str) -> str:
    return "\n".join(f"# {line}".rstrip() for line in text.splitlines())
