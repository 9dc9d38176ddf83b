"""Run a Python script as `python script.py` would. script.R does the same for R."""

import ast
import marshal
import os
import sys
from collections.abc import Iterator
from dataclasses import replace
from types import ModuleType
from typing import Any

from crossfoot.core.function import Call
from crossfoot.diffing.table import variable_of
from crossfoot.runtimes.experiments.python_calls import arguments_changed, library_calls
from crossfoot.runtimes.experiments.python_options import options_of
from crossfoot.runtimes.experiments.python_patches import PatchingTracer
from crossfoot.runtimes.tracing.python_facts import facts_of
from crossfoot.runtimes.tracing.python_hooks import add_hooks


def run_script(
    file: str,
    arguments: list[str],
    wanted: list[str],
    task: str = "run",
    changes: Any = (),
    runs: int = 0,
    patch: Any = None,
) -> dict[str, Any]:
    with open(file, "rb") as source:
        tree = ast.parse(source.read(), file)
    lines, result = _assignment_lines(tree), dict[str, Any]()
    module = sys.modules["__main__"] = ModuleType("__main__")
    module.__file__, variables = file, vars(module)
    sys.argv = [file, *arguments]
    sys.path.insert(0, os.path.dirname(file))
    tracer = PatchingTracer()
    if task == "trace":
        tree.body = [new for old in tree.body for new in add_hooks(old, tracer, 0)]
        variables.update(tracer.names)
        tracer.start(runs, patch)
    code = compile(ast.fix_missing_locations(tree), file, "exec", dont_inherit=True)

    def execute() -> None:
        try:
            exec(code, variables)
        except SystemExit as stop:
            if stop.code:
                raise

    if task == "options":
        # Code cannot be pickled.
        result["options"] = [
            replace(option, sites=tuple(marshal.dumps(site.target) for site in option.sites))
            for option in options_of(library_calls(execute, execute), Call({}))
        ]
    elif changes:
        with arguments_changed([(marshal.loads(site), *rest) for site, *rest in changes]):
            execute()
    else:
        execute()
    if task == "trace":
        result["notes"] = tracer.take_notes()
    names = [name for name in wanted if name in lines and name in variables]
    result["variables"] = {name: variable_of(variables[name]) for name in names}
    result["lines"] = {name: lines[name] for name in names}
    # As at Python's exit, this closes the files that the script left open.
    variables.clear()
    return result


def _assignment_lines(tree: ast.Module) -> dict[str, int]:
    """Where each variable is last set. Those that only loops set are their scratch."""
    lines, outside_loops = {}, set[str]()
    for statement, in_loop in _statements(tree.body, False):
        for name in facts_of(statement).writes:
            lines[name] = statement.lineno
            if not in_loop:
                outside_loops.add(name)
    return {name: line for name, line in lines.items() if name in outside_loops}


def _statements(block: list[Any], in_loop: bool) -> Iterator[tuple[ast.stmt, bool]]:
    for node in block:
        if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Expr):
            yield node, in_loop
        elif not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            for part in ("body", "handlers", "cases", "orelse", "finalbody"):
                looping = in_loop or isinstance(node, ast.For | ast.While)
                yield from _statements(getattr(node, part, []), looping)
