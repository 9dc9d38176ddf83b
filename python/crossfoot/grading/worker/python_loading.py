"""Take a solution's definitions and imports, and none of its script."""

import __future__

import ast
import builtins
import contextlib
import copy
import dis
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from types import CodeType, ModuleType
from typing import Any, cast

import numpy as np
import pandas as pd

from crossfoot.grading.worker import python_stand_ins as stand_ins
from crossfoot.grading.worker import python_syntax as syntax
from crossfoot.grading.worker.python_legacy import LEARNER_PREFIX, Rewriter, note, old_builtins

# Annotations may name what only the script defines.
_LAZY_ANNOTATIONS = __future__.annotations.compiler_flag


@dataclass(eq=False)
class File:
    index: int
    name: str
    parsed: syntax.Parsed
    module: ModuleType
    loaded: bool = False

    def compile(self, statement: ast.stmt) -> CodeType:
        rewritten = Rewriter(self.parsed.python_2).visit(copy.deepcopy(statement))
        tree = ast.fix_missing_locations(ast.Module([rewritten], []))
        name = f"{LEARNER_PREFIX}{self.index}"
        return cast(CodeType, compile(tree, name, "exec", _LAZY_ANNOTATIONS, dont_inherit=True))

    def execute(self, statement: ast.stmt) -> None:
        exec(self.compile(statement), vars(self.module))


@dataclass(eq=False)
class Function:
    file: File
    node: ast.FunctionDef
    owner: type | None = None
    value: Any = None
    error: str = ""
    # The arguments of the script's first call, by name.
    shown: dict[str, Any] = field(default_factory=dict)

    @property
    def takes_self(self) -> bool:
        static = any("staticmethod" in syntax.names_in(d) for d in self.node.decorator_list)
        return self.owner is not None and not static


class _Builtins(dict[str, Any]):
    """A name that the file forgot to import is supplied, and noted."""

    fallbacks: dict[str, tuple[Any, str]]

    def __missing__(self, name: str) -> Any:
        value, advice = self.fallbacks[name]
        note(f"{name} is not defined in this file: {advice}", "undefined")
        return value


class Solution:
    def __init__(self) -> None:
        self.files: list[File] = []
        self.functions: list[Function] = []
        self._fallbacks: dict[str, tuple[Any, str]] = {
            "np": (np, "import numpy as np"),
            "pd": (pd, "import pandas as pd"),
            "plt": (stand_ins.Inert(), "import matplotlib.pyplot as plt"),
        }

    def load(self, sources: list[dict[str, str]]) -> dict[str, Any]:
        """An outline of the functions, in the form that grading/outline.py reads."""
        stand_ins.install()
        for index, source in enumerate(sources):
            parsed = syntax.parse(source["text"], source["name"])
            module = ModuleType(PurePosixPath(source["name"]).stem)
            names = _Builtins(old_builtins(bool(parsed.python_2)) | stand_ins.quiet_builtins())
            names.fallbacks = self._fallbacks
            vars(module).update(__builtins__=names, __file__=os.path.abspath(source["name"]))
            # A dataclass looks its module up.
            sys.modules.setdefault(module.__name__, module)
            file = File(index, source["name"], parsed, module)
            names["__import__"] = stand_ins.importer(
                lambda stem, file=file: self._import(stem, file)  # type: ignore[misc]
            )
            self.files.append(file)
        for file in self.files:
            self._load(file)
        for function in self.functions:
            advice = f"import it from {function.file.name}"
            self._fallbacks.setdefault(function.node.name, (function.value, advice))
        outlines = [self._outline(function) for function in self.functions]
        for file in self.files:
            outlines += [
                {"name": name, "source": file.index, "first": first, "last": last, "error": error}
                for name, first, last, error in file.parsed.broken
            ]
        return {"functions": outlines, "variables": sorted(self._variables())}

    def activate(self, chosen: Function) -> None:
        """Where a file defines a name twice, restore the definitions that went with this one."""
        own = [f for f in self.functions if f.file is chosen.file and f.owner is None]
        for function in sorted(own, key=lambda function: function.node.lineno):
            if function.node.name == chosen.node.name and function.node.lineno > chosen.node.lineno:
                break
            vars(chosen.file.module)[function.node.name] = function.value

    def callees(self, function: Function) -> list[Function]:
        used = syntax.names_in(function.node) | syntax.attributes_in(function.node)
        found = []
        for name in sorted(used - {function.node.name}):
            named = [other for other in self.functions if other.node.name == name]
            bound = vars(function.file.module).get(name)
            own = [other for other in named if other.file is function.file]
            found += own or [other for other in named if other.value is bound] or named[:1]
        return found

    def _import(self, stem: str, importing: File) -> ModuleType | None:
        found = [file for file in self.files if file.module.__name__.lower() == stem.lower()]
        found = [file for file in found if file is not importing]
        if not found:
            return None
        folders = set(PurePosixPath(importing.name).parents)
        nearest = max(found, key=lambda file: len(folders & set(PurePosixPath(file.name).parents)))
        self._load(nearest)
        return nearest.module

    def _load(self, file: File) -> None:
        if file.loaded:
            return
        file.loaded = True
        for statement in file.parsed.statements:
            if isinstance(statement, ast.FunctionDef):
                self._define(file, statement)
            elif isinstance(statement, ast.ClassDef):
                self._define_class(file, statement)
            elif isinstance(statement, ast.Import | ast.ImportFrom) or _is_setting(statement):
                for single in _one_at_a_time(statement):
                    with contextlib.suppress(Exception):
                        file.execute(single)

    def _define(self, file: File, node: ast.FunctionDef) -> None:
        function = Function(file, node)
        self.functions.append(function)
        try:
            file.execute(_without_needs(node, file))
            function.value = vars(file.module)[node.name]
        except Exception as error:
            function.error = f"{type(error).__name__}: {error}"
        if not node.args.args:
            # A main() that holds the whole exercise.
            for inner in node.body:
                if isinstance(inner, ast.FunctionDef):
                    self._define(file, inner)

    def _define_class(self, file: File, node: ast.ClassDef) -> None:
        bare = copy.copy(node)
        bare.body = [
            _without_needs(s, file) if isinstance(s, ast.FunctionDef) else s for s in node.body
        ]
        with contextlib.suppress(Exception):
            file.execute(bare)
            owner = vars(file.module)[node.name]
            for method in node.body:
                if isinstance(method, ast.FunctionDef) and not method.name.endswith("__"):
                    private = f"_{node.name}{method.name}"
                    value = getattr(owner, method.name, None) or getattr(owner, private)
                    self.functions.append(Function(file, method, owner, value))

    def _variables(self) -> set[str]:
        """The names that the scripts give a value, in main() too."""
        names: set[str] = set()
        for file in self.files:
            for statement in file.parsed.statements:
                if not isinstance(statement, ast.FunctionDef | ast.ClassDef) or _is_main(statement):
                    names |= syntax.assigned_by(statement)
        return names

    def _outline(self, function: Function) -> dict[str, Any]:
        node, arguments = function.node, function.node.args
        positional = [argument.arg for argument in arguments.posonlyargs + arguments.args]
        required = positional[: len(positional) - len(arguments.defaults)]
        keywords = list(zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True))
        required += [argument.arg for argument, default in keywords if default is None]
        parameters = positional[function.takes_self :] + [argument.arg for argument, _ in keywords]
        used = set().union(*map(syntax.names_in, node.body))
        settings = [s for s in function.file.parsed.statements if _is_setting(s)]
        settings = [s for s in settings if syntax.assigned_by(s) & used]
        return {
            "name": node.name,
            "source": function.file.index,
            "first": node.lineno,
            "last": node.end_lineno,
            "error": function.error,
            "parameters": parameters,
            "required": [name for name in parameters if name in required],
            "unused": [name for name in parameters if name not in used],
            "reads": sorted(reads(function)),
            "calls": [self.functions.index(callee) for callee in self.callees(function)],
            "mentions": sorted(used | syntax.attributes_in(node)),
            "constants": [n for part in (node, *settings) for n in syntax.constants_in(part)],
            "computes": syntax.computes(node),
        }


def reads(function: Function) -> set[str]:
    """Its globals, and as "self.name" the attributes that it does not set before it reads them."""
    code = getattr(function.value, "__code__", None)
    names = set(_global_names(code)) if code else set()
    if function.takes_self and function.node.args.args:
        uses = [
            node
            for node in ast.walk(function.node)
            if isinstance(node, ast.Attribute)
            and isinstance(node.value, ast.Name)
            and node.value.id == function.node.args.args[0].arg
        ]
        first: dict[str, ast.Attribute] = {}
        for use in sorted(uses, key=lambda use: (use.lineno, isinstance(use.ctx, ast.Store))):
            first.setdefault(use.attr, use)
        names |= {
            f"self.{name}"
            for name, use in first.items()
            if isinstance(use.ctx, ast.Load) and not callable(getattr(function.owner, name, None))
        }
    return names


def _global_names(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname == "LOAD_GLOBAL":
            yield instruction.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)


def _is_main(statement: ast.FunctionDef | ast.ClassDef) -> bool:
    """Whether it is a function whose variables other functions can see."""
    sharing = any(isinstance(inner, ast.FunctionDef | ast.Global) for inner in statement.body)
    return isinstance(statement, ast.FunctionDef) and sharing


def _is_setting(statement: ast.stmt) -> bool:
    """An assignment of plain literals, such as `alpha = 0.01`, or of another name."""
    if not isinstance(statement, ast.Assign | ast.AnnAssign) or statement.value is None:
        return False
    costly = (ast.Call, ast.Pow, ast.Mult, ast.LShift, ast.comprehension, ast.Subscript)
    return not any(isinstance(node, costly) for node in ast.walk(statement))


def _one_at_a_time(statement: ast.stmt) -> Iterator[ast.stmt]:
    """So that a name that cannot be imported costs only itself."""
    if not isinstance(statement, ast.Import | ast.ImportFrom):
        yield statement
        return
    for alias in statement.names:
        single = copy.copy(statement)
        single.names = [alias]
        yield single


def _without_needs(node: ast.FunctionDef, file: File) -> ast.FunctionDef:
    """Without decorators, or defaults that only the script would define."""
    node = copy.deepcopy(node)
    known = set(vars(file.module)) | set(vars(builtins))
    kept = {"staticmethod", "classmethod", "property"}
    node.decorator_list = [d for d in node.decorator_list if syntax.names_in(d) & kept]
    node.args.defaults = [
        default if syntax.names_in(default) <= known else ast.Constant(None)
        for default in node.args.defaults
    ]
    return node
