"""What each of a function's parameters and globals stands for, going by its name."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, product

from crossfoot.exercises.ex1.pitfalls.probes import Role
from crossfoot.grading.outline import Definition, Outline, Shown

# For a name in lower case without separators, what it may stand for, the likeliest first.
_MEANINGS = (
    (r"(cost|loss|grad\w*|hyp\w*|deriv\w*)(fun\w*|fn|f)|func?|fn|f", ("function",)),
    (r".*(hist|vals|store).*", ()),
    (
        r"(init\w*|start\w*)?(theta|th|t|w|b|beta|a)(0|zero)(init\w*|in|start)?|bias|intercept",
        ("intercept",),
    ),
    (
        r"(init\w*|start\w*)?(theta|th|t|w|b|beta|a)(1|one)(init\w*|in|start)?|slope",
        ("slopes", "theta"),
    ),
    (
        r"(init\w*|start\w*)?b(in|init\w*|curr\w*|now|start)?|c",
        ("intercept", "theta", "y", "slopes"),
    ),
    (r"(init\w*|start\w*)?w(in|init\w*|curr\w*|now|start)?|weights?", ("theta", "slopes")),
    (r"(init\w*|start\w*)m|m(init\w*|curr\w*|now|start)", ("slopes",)),
    (r".*(thetas?|teta|θ|beta|coef|param|weight).*|th\d?|t", ("theta",)),
    (
        r".*(alpha|alfa|\u03b1|rate|tasa|taxa).*|lr|al|eta|gamma|step(size|length)?|learn\w*",
        ("alpha",),
    ),
    (
        r".*(iter|epoch|epoca|steps|loops|times|repeat|rounds|cycles).*|its?|nit|maxit|num|reps?",
        ("iterations",),
    ),
    (r"(lambda|lamb|lmbda|lmd|lam|reg)\w*", ("zero",)),
    (r"(tol|eps|precision|thresh|converg)\w*", ("tolerance",)),
    (r"verbose|debug|silent|quiet|(show|plot|print|do)\w*", ("off",)),
    (
        r"m|(n|num|no|number)(of)?(sample|example|row|obs|train|point)\w*|samples|examples|size",
        ("rows", "slopes"),
    ),
    (r"(n|num|no|number)(of)?(feat|col|var|param)\w*|p|d|dim", ("columns", "features")),
    (r"n|k", ("rows", "columns", "features", "iterations")),
    (r"y?(hat|pred\w*)|h(x|yp\w*)?", ("predictions",)),
    (r"err(ors?)?|resid\w*|diffs?", ("residuals",)),
    (r"(my|train|vec|in)?y.*|.*(target|label|output|price|profit|response|actual).*", ("y",)),
    (r"(my|train|mat|in)?x.*|.*(feature|input|design|predictor|population).*", ("X",)),
    (r"data\w*|df\w*|points|table|train\w*", ("X", "table")),
    (r"a", ("alpha", "X", "slopes", "intercept")),
    (r"mu|means?|sigma|stds?|sds?|avg", ("figures",)),
)
_SETTINGS = {"rows", "columns", "features", "zero", "tolerance", "off", "function"}
_FIT = {"X", "y", "table", "theta", "intercept", "slopes"}
_ALLOWED: dict[Role, set[str]] = {
    "cost": _FIT | _SETTINGS | {"predictions", "residuals"},
    "descent": _FIT | _SETTINGS | {"alpha", "iterations"},
    "normalize": _SETTINGS | {"X", "y"},
    "normal-equation": _SETTINGS | {"X", "y", "table"},
}
_USUAL_ORDER = ("X", "y", "theta", "alpha", "iterations", "rows")
_ESSENTIAL = {"X", "y", "theta", "slopes", "alpha", "iterations"}
_REPEATABLE = {"zero", "off", "function", "shown"}
_MOST_BINDINGS = 24


@dataclass(frozen=True)
class Slot:
    name: str
    meaning: str
    # A global, or an attribute of self.
    outer: bool = False
    guessed: bool = False


Binding = tuple[Slot, ...]


def meanings(name: str) -> tuple[str, ...] | None:
    plain = re.sub(r"[_.]", "", name.removeprefix("self.").lower())
    return next((found for pattern, found in _MEANINGS if re.fullmatch(pattern, plain)), None)


def bindings(
    function: Definition, role: Role, outline: Outline, shown: Mapping[str, Shown]
) -> list[Binding]:
    """The ways to give the function a problem, the likeliest first."""
    # Where the names lead nowhere, one of them misleads, as M does for a matrix.
    found = list(_bindings(function, role, outline, shown, trusting=True))
    found = found or list(_bindings(function, role, outline, shown, trusting=False))
    # A parameter that could be the rate or the number of steps, and is ignored, is just that.
    for meaning in ("iterations", "alpha"):
        ignoring = [
            binding
            for binding in found
            if any(slot.meaning == meaning and slot.name in function.unused for slot in binding)
        ]
        if not any(_names_surely(binding, meaning, function) for binding in found):
            found = ignoring or found
    found.sort(key=lambda binding: -len({slot.meaning for slot in binding} & _ESSENTIAL))
    return found[:_MOST_BINDINGS]


def _names_surely(binding: Binding, meaning: str, function: Definition) -> bool:
    return any(
        slot.meaning == meaning and not (slot.guessed or slot.outer or slot.name in function.unused)
        for slot in binding
    )


def _bindings(
    function: Definition, role: Role, outline: Outline, shown: Mapping[str, Shown], trusting: bool
) -> Iterator[Binding]:
    choices = [_options(function, name, role, shown, trusting) for name in function.parameters]
    for choice in islice(product(*choices), 20_000):
        parameters = tuple(filter(None, choice))
        given = [slot.meaning for slot in parameters if slot.meaning not in _REPEATABLE]
        if len(given) == len(set(given)):
            for outer in islice(product(*_outer(function, role, outline, parameters, shown)), 8):
                if _complete({slot.meaning for slot in (*parameters, *outer)}, role):
                    yield (*parameters, *outer)


def _options(
    function: Definition, name: str, role: Role, shown: Mapping[str, Shown], trusting: bool
) -> list[Slot | None]:
    """None leaves the parameter at its default."""
    known = meanings(name)
    fitting = _fitting([m for m in known or () if m in _ALLOWED[role]], shown.get(name), shown)
    if fitting and (trusting or len(name) > 1 or name.lower() in "xy"):
        return [Slot(name, meaning, guessed=name in ("a", "b", "c")) for meaning in fitting]
    guesses = _fitting([m for m in _USUAL_ORDER if m in _ALLOWED[role]], shown.get(name), shown)
    if name not in function.required or name in function.unused:
        settings = [m for m in guesses if m in ("alpha", "iterations") and known is None]
        idle = Slot(name, "zero") if name in function.required else None
        return [*(Slot(name, meaning, guessed=True) for meaning in settings), idle]
    if known == ("figures",):
        # It applies figures that were computed elsewhere, so it fills no role.
        return []
    return [Slot(name, meaning, guessed=True) for meaning in guesses + ["shown"] * (name in shown)]


def _outer(
    function: Definition,
    role: Role,
    outline: Outline,
    parameters: Binding,
    shown: Mapping[str, Shown],
) -> Iterator[list[Slot]]:
    own = set(function.reads)
    names = own.union(*(f.reads for f in outline.reached(function)))
    # To read a global in place of its own parameter is a mistake, which must not be papered over.
    ignored = {slot.meaning for slot in parameters if slot.name in function.unused}
    ignored |= {slot.meaning for slot in parameters if not slot.guessed} & {"y", "alpha"}
    taken = {slot.name for slot in parameters} | {f.name for f in outline.functions}
    for name in sorted(names):
        if not (name in outline.variables or name.startswith("self.")):
            continue
        options = [m for m in meanings(name) or () if m in _ALLOWED[role] - {"function", "off"}]
        options = [m for m in options if m not in ("predictions", "residuals", "zero", "tolerance")]
        options = _fitting(options, shown.get(name), shown)
        if name in own and ignored & set(options):
            continue
        if name in taken and name in function.parameters:
            # A helper's global of the same name gets the same value.
            continue
        if options and name not in taken:
            yield [Slot(name, meaning, outer=True) for meaning in options]


def _fitting(options: list[str], value: Shown | None, shown: Mapping[str, Shown]) -> list[str]:
    """Those that the script's value allows. It tells, for one, that m <- length(X) counts cells."""
    if value is None or value.container == "other":
        return options
    tables = [other.shape for other in shown.values() if len(other.shape) == 2]
    if value.container != "scalar":
        return [m for m in options if m in _FIT | {"predictions", "residuals"}]
    options = [m for m in options if m not in ("X", "y", "table", "theta", "function")]
    if "rows" in options and tables:
        rows, columns = max(tables, key=lambda shape: shape[0] * shape[1])
        if value.number == max(rows, columns):
            return ["rows"]
        if value.number == rows * columns:
            return ["cells"]
    return options


def _complete(given: set[str], role: Role) -> bool:
    if "table" in given and given & {"X", "y"}:
        return False
    if ("intercept" in given) != ("slopes" in given) or {"theta", "slopes"} <= given:
        return False
    data = "table" in given or {"X", "y"} <= given
    if role == "normalize":
        return "X" in given
    if role == "cost":
        direct = "residuals" in given or {"predictions", "y"} <= given
        return direct or (data and bool(given & {"theta", "slopes"}))
    return data
