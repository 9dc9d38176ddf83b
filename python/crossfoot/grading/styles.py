"""The conventions to try on a function: its script's own, and those that learners commonly use."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from crossfoot.exercises.ex1.pitfalls.probes import Role
from crossfoot.exercises.ex1.sides import Language
from crossfoot.grading.conventions import LIKE_Y, SHAPED, TABLES, Convention, Form
from crossfoot.grading.documents import Source
from crossfoot.grading.outline import Definition, Outline, Shown
from crossfoot.grading.slots import Binding, bindings

_MOST_CONVENTIONS = 150


def conventions_to_try(
    function: Definition,
    role: Role,
    outline: Outline,
    calls: Sequence[Mapping[str, Shown]],
    sources: Sequence[Source],
) -> tuple[list[list[Convention]], list[Convention]]:
    """Those of each of the script's calls, in order, and those for where it shows none."""
    scripted = []
    for call in calls:
        ways = bindings(function, role, outline, call)
        found = list(dict.fromkeys(c for way in ways for c in _shown_conventions(way, role, call)))
        if found and found not in scripted:
            scripted.append(found)
    ways = bindings(function, role, outline, calls[0] if calls else {})
    styles = [list(dict.fromkeys(_usual_conventions(way, role, function))) for way in ways]
    ranked = sorted((rank, way) for way, found in enumerate(styles) for rank in range(len(found)))
    usual = [styles[way][rank] for rank, way in ranked[:_MOST_CONVENTIONS]]
    if _is_called_without_matrices(function, sources):
        usual = [convention for convention in usual if convention.table.container != "matrix"]
    return scripted, [_with_functions(convention, function, outline) for convention in usual]


def _is_called_without_matrices(function: Definition, sources: Sequence[Source]) -> bool:
    """A script that calls it and never makes an np.matrix passes none, however it is run."""
    text = "\n".join(source.searchable for source in sources)
    called = re.search(rf"(?m)^[^\s#](?!ef ).*\b{re.escape(function.name)}\(", text)
    return bool(called) and not re.search(r"matrix\b|\bmat\b", text)


def _shown_conventions(
    binding: Binding, role: Role, shown: Mapping[str, Shown]
) -> Iterator[Convention]:
    """The script's own convention. Where it leaves the ones in doubt, both readings of it."""
    shaped = [slot for slot in binding if slot.meaning in SHAPED]
    if not all(shown.get(slot.name, Shown("other")).container != "other" for slot in shaped):
        return
    if any(len(shown[slot.name].shape) > 2 for slot in shaped):
        return
    theta = next((shown[slot.name] for slot in shaped if slot.meaning == "theta"), None)
    for assume_ones in (False, True):
        slots = []
        for slot in binding:
            form = Form()
            if slot.meaning in SHAPED:
                value = shown[slot.name]
                form = _shown_form(slot.meaning, value, role, theta, assume_ones)
                if role == "normalize" and value.shape in ((47, 3), (97, 2)) and not form.ones:
                    # The course's whole table, whose target the function may well leave alone.
                    slot = replace(slot, meaning="table")
            slots.append((slot, form))
        yield Convention(tuple(slots), shown=True)


def _shown_form(
    meaning: str, value: Shown, role: Role, theta: Shown | None, assume_ones: bool
) -> Form:
    shape = value.shape
    whole = value.integer and meaning == ("X" if role == "normalize" else "theta")
    layout = "flat" if len(shape) < 2 else "row" if shape[0] < shape[1] else "column"
    if meaning not in TABLES:
        return Form(value.container, layout, integer=whole, columns=value.columns)
    ones = "first" if value.ones_first else "last" if value.ones_last else ""
    if not ones and layout != "flat" and role != "normalize":
        # A script that scales its ones, or has none, still wants a column for each coefficient.
        width = min(shape) - (meaning == "table")
        if width == np.prod(theta.shape) if theta else assume_ones:
            ones = "first"
    return Form(value.container, layout, ones, whole, value.columns)


# The forms of X, y and theta. Those whose shapes belong together come first.
_A, _M, _F, _S, _L = "array", "matrix", "frame", "series", "list"
_FLAT, _COLUMN, _ROW = "flat", "column", "row"
_STYLES: dict[Language, list[tuple[tuple[str, str], ...]]] = {
    "python": [
        ((_A, _COLUMN), (_A, _FLAT), (_A, _FLAT)),
        ((_A, _COLUMN), (_A, _COLUMN), (_A, _COLUMN)),
        ((_M, _COLUMN), (_M, _COLUMN), (_M, _COLUMN)),
        ((_M, _COLUMN), (_M, _COLUMN), (_M, _ROW)),
        ((_A, _COLUMN), (_A, _COLUMN), (_A, _ROW)),
        ((_A, _FLAT), (_A, _FLAT), (_A, _FLAT)),
        ((_F, _COLUMN), (_S, _FLAT), (_A, _FLAT)),
        ((_F, _COLUMN), (_F, _COLUMN), (_A, _COLUMN)),
        ((_A, _COLUMN), (_A, _FLAT), (_A, _COLUMN)),
        ((_A, _COLUMN), (_A, _COLUMN), (_A, _FLAT)),
        ((_A, _COLUMN), (_A, _FLAT), (_A, _ROW)),
        ((_M, _COLUMN), (_M, _ROW), (_M, _COLUMN)),
        ((_M, _COLUMN), (_M, _ROW), (_M, _ROW)),
        ((_A, _ROW), (_A, _FLAT), (_A, _FLAT)),
        ((_A, _ROW), (_A, _ROW), (_A, _COLUMN)),
        ((_A, _ROW), (_A, _ROW), (_A, _ROW)),
        ((_L, _COLUMN), (_L, _FLAT), (_L, _FLAT)),
    ],
    "r": [
        ((_A, _COLUMN), (_A, _FLAT), (_A, _FLAT)),
        ((_A, _COLUMN), (_A, _COLUMN), (_A, _COLUMN)),
        ((_A, _COLUMN), (_A, _FLAT), (_A, _COLUMN)),
        ((_A, _COLUMN), (_A, _FLAT), (_A, _ROW)),
        ((_A, _COLUMN), (_A, _COLUMN), (_A, _ROW)),
        ((_A, _FLAT), (_A, _FLAT), (_A, _FLAT)),
        ((_F, _COLUMN), (_A, _FLAT), (_A, _FLAT)),
        ((_F, _COLUMN), (_F, _COLUMN), (_A, _COLUMN)),
        ((_A, _ROW), (_A, _FLAT), (_A, _COLUMN)),
    ],
}


def _usual_conventions(binding: Binding, role: Role, function: Definition) -> Iterator[Convention]:
    """The conventions to try when the script shows none."""
    has_table = any(slot.meaning == "table" for slot in binding)
    for table, y, theta in _STYLES[function.source.language]:
        for ones in ("", "first") if role == "normalize" else ("first", ""):
            if table[1] == _FLAT and (ones or has_table):
                continue
            X = Form(*table, ones)
            if role == "normalize" and not _is_evident(X, function):
                continue
            for slopes in (Form(*theta), Form("scalar")):
                forms = dict.fromkeys(TABLES, X) | dict.fromkeys(LIKE_Y, Form(*y))
                forms |= {"theta": Form(*theta), "slopes": slopes}
                yield Convention(tuple((slot, forms.get(slot.meaning, Form())) for slot in binding))


def _is_evident(form: Form, function: Definition) -> bool:
    """These forms would each excuse a mistake in normalizing, so the code must point to them."""
    whole = function.source.searchable
    if form.layout == _FLAT:
        applied = re.search(rf"(apply|map|across)\w*\(.*\b{re.escape(function.name)}\b", whole)
        named = re.fullmatch(
            r"col(umn)?|v(ec(tor)?)?|feature|series", "".join(function.parameters[:1])
        )
        return bool(applied or named)
    if form.ones and not re.search(r"(?i)\bones\b|bias|intercept|x_?0\b|\b1'?s\b", function.text):
        return False
    if form.container == _F and function.source.language == "python":
        return bool(re.search(r"pandas|DataFrame|\.iloc|\.columns|\bdf\b", whole))
    return form.layout == _COLUMN


def _with_functions(convention: Convention, function: Definition, outline: Outline) -> Convention:
    """Fill parameters such as cost_function with the solution's function of the likest name."""
    chosen = []
    for slot, _ in convention.slots:
        stem = re.match(r"(?i)cost|loss|grad|hyp|deriv", slot.name)
        if slot.meaning == "function" and stem and not convention.shown:
            named = [
                other
                for other in outline.functions
                if stem[0].lower() in other.name.lower() and "desc" not in other.name.lower()
            ]
            chosen += [(slot.name, other.index) for other in named if other is not function][:1]
    return replace(convention, functions=tuple(chosen))
