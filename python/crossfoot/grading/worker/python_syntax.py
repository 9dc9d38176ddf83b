"""Parse what can be parsed of a learner's Python, Python 2 included, keeping its line numbers."""

import ast
import re
from dataclasses import dataclass
from typing import Any

PYTHON_2_PRINT = "__python_2_print__"
_MOST_REPAIRS = 100
_PRINT = re.compile(r"^(\s*(?:[^#'\"]*[:;]\s*)?)print(?:\s+>>|\s+(?=[^\s(=])|(?=['\"]))")
_PYTHON_2 = (
    (_PRINT, rf"\1{PYTHON_2_PRINT} = "),
    (re.compile(r"lambda\s*\((\w+)\)\s*:"), r"lambda \1:"),
    (re.compile(r"^(\s*except\s+\w+)\s*,\s*(\w+)\s*:"), r"\1 as \2:"),
    (re.compile(r"<>"), "!="),
)


@dataclass
class Parsed:
    statements: list[ast.stmt]
    # The name, first and last line, and syntax error of each function that does not parse.
    broken: list[tuple[str, int, int, str]]
    # Lines that only Python 2 accepts.
    python_2: set[int]


def parse(text: str, file: str) -> Parsed:
    lines, python_2 = text.split("\n"), set[int]()
    broken: list[tuple[str, int, int, str]] = []
    for _ in range(_MOST_REPAIRS):
        try:
            tree = ast.parse("\n".join(lines), file)
            return Parsed(_flattened(tree.body), broken, python_2)
        except (RecursionError, MemoryError, ValueError):
            break
        except SyntaxError as error:
            at = min(error.lineno or 1, len(lines)) - 1
            if isinstance(error, TabError):
                python_2.add(at + 1)
                lines = [line.expandtabs(8) for line in lines]
            elif _modernized(lines[at]) != lines[at]:
                changed = {i for i, line in enumerate(lines) if _modernized(line) != line}
                python_2 |= {index + 1 for index in changed}
                lines = [_modernized(line) for line in lines]
            else:
                first, last = _block_around(lines, at, "expected an indented block" in error.msg)
                names = re.findall(r"(?m)^\s*def\s+(\w+)", "\n".join(lines[first:last]))
                reason = f"SyntaxError on line {at + 1}: {error.msg}"
                broken += [(name, first + 1, last, reason) for name in names]
                lines[first:last] = [""] * (last - first)
    return Parsed([], broken, python_2)


def _modernized(line: str) -> str:
    for pattern, replacement in _PYTHON_2:
        line = pattern.sub(replacement, line)
    return line


def _block_around(lines: list[str], at: int, began_earlier: bool) -> tuple[int, int]:
    """The top-level statement that holds a line, by its indentation."""

    def begins(index: int) -> bool:
        return bool(re.match(r"(?!else|elif|except|finally)[\w@]", lines[index]))

    first = next((index for index in range(at - began_earlier, -1, -1) if begins(index)), 0)
    if not lines[first].rstrip().endswith((":", ",", "(")) and not lines[first].startswith("def"):
        # A stray line after a whole statement.
        first = first if ":" in lines[first] or "(" in lines[at] else at
    return first, next((i for i in range(first + 1, len(lines)) if begins(i)), len(lines))


def _flattened(statements: list[ast.stmt]) -> list[ast.stmt]:
    """With the bodies of `if __name__ == ...` and of blocks that hold definitions brought up."""
    flat = []
    for statement in statements:
        if isinstance(statement, ast.If | ast.Try | ast.With) and (
            "__name__" in names_in(getattr(statement, "test", ast.Pass()))
            or any(isinstance(inner, _DEFINING) for inner in statement.body)
        ):
            flat += _flattened(statement.body)
        elif (name := _lambda_name(statement)) is not None:
            function: Any = getattr(statement, "value")  # noqa: B009
            definition: Any = ast.parse(f"def {name}(): return").body[0]
            definition.args, definition.body[0].value = function.args, function.body
            for node in (definition, definition.body[0]):
                ast.copy_location(node, statement)
            flat.append(definition)
        else:
            flat.append(statement)
    return flat


_DEFINING = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)


def _lambda_name(statement: ast.stmt) -> str | None:
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)], value=ast.Lambda()):
            return name
    return None


def names_in(node: ast.AST) -> set[str]:
    return {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}


def attributes_in(node: ast.AST) -> set[str]:
    return {inner.attr for inner in ast.walk(node) if isinstance(inner, ast.Attribute)}


def assigned_by(statement: ast.AST) -> set[str]:
    """The names that a statement of the script sets, or changes in place."""
    changed: list[ast.AST] = []
    for node in ast.walk(statement):
        match node:
            case ast.Name(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                changed.append(node)
            case ast.Attribute(ctx=ast.Store()):
                changed.append(node)
            case ast.Expr(
                value=ast.Call(func=ast.Attribute(attr=method) as target, keywords=named)
            ):
                mutates = method in ("append", "extend", "insert", "resize", "pop", "sort", "fill")
                if mutates or any(keyword.arg == "inplace" for keyword in named):
                    changed.append(target)
    names = set()
    for node in changed:
        while isinstance(node, ast.Subscript | ast.Attribute):
            node = node.value
        if isinstance(node, ast.Name) and node.id != PYTHON_2_PRINT:
            names.add(node.id)
    return names


def constants_in(node: ast.AST) -> list[float]:
    numbers = (inner.value for inner in ast.walk(node) if isinstance(inner, ast.Constant))
    return [float(n) for n in numbers if isinstance(n, int | float) and abs(n) < 1e15]


def computes(function: ast.AST) -> bool:
    """Whether it has any arithmetic beyond a template's `n - 1` and `[0] * n`."""
    for node in ast.walk(function):
        match node:
            case ast.BinOp(op=ast.Pow() | ast.MatMult()) | ast.AugAssign(op=ast.Sub()):
                return True
            case ast.BinOp(op=ast.Sub() | ast.Mult() | ast.Div(), left=left, right=right):
                if names_in(left) and names_in(right):
                    return True
    return bool(attributes_in(function) & {"dot", "matmul", "mean", "std", "solve", "lstsq"})
