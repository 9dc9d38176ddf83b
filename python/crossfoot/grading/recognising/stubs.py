"""Find the functions of a filled-in handout, whose tasks and parameters need no guess."""

import re
from dataclasses import replace

from crossfoot.exercises.exercise import Exercise
from crossfoot.exercises.task import Task
from crossfoot.grading.running.outline import Definition, Outline


def with_stubs(outline: Outline, exercise: Exercise) -> Outline:
    """Return `outline`, with `stub_of` set for each function that is a filled-in stub.

    Such a function has the stub's name and parameters. One name may be alike by chance, so the
    solution must also have all of several stubs, mention crossfoot, or be checked for practice.
    """
    tasks = [task for task in exercise.tasks.values() if task.status in ("required", "optional")]
    latest = {(f.source.name, f.name): f for f in outline.functions}
    stubs = {
        function: task.name
        for function in latest.values()
        for task in tasks
        if _keeps(function, task)
    }
    lines = (line for source in {f.source for f in stubs} for line in source.lines)
    has_checks = any(re.match(r"(import|from|source)\W+crossfoot\b", line) for line in lines)
    if not (len(set(stubs.values())) == len(tasks) > 1 or has_checks or exercise.is_practice):
        return outline
    functions = [replace(f, stub_of=stubs.get(f, "")) for f in outline.functions]
    return replace(outline, functions=functions)


def _keeps(function: Definition, task: Task) -> bool:
    """Tell whether `function` has the stub's name and parameters, and needs no further argument."""
    count = len(task.input_names)
    # R's stub has lambda where Python's has lambda_.
    own, asked = (
        [name.removesuffix("_") for name in names]
        for names in (function.parameters[:count], task.input_names)
    )
    return function.name == task.stub_name and own == asked and len(function.required) <= count
