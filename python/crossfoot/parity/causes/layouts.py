"""Find out whether the sides have the same numbers transposed, reordered or with other signs."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from crossfoot.core.arrangement import arrange_like
from crossfoot.core.differences import Leaf
from crossfoot.core.rules import Rules
from crossfoot.core.tolerance import Tolerance
from crossfoot.parity.causes.movement import magnitude


def noise(leaf: Leaf) -> float:
    """Return the size below which a number in the result field `leaf` counts as a rounded 0.

    It is 1e-12 times the largest finite absolute value on the right side.
    """
    return 1e-12 * magnitude(leaf.right)


def equal(left: Any, right: Any, leaf: Leaf) -> bool:
    """Tell whether two arrays agree within the tolerance of the result field `leaf`.

    A gap of up to 1e-12 times that field's largest number is always allowed.
    """
    # A cell that should be 0 is noise on both sides, whatever the layout.
    floor = noise(leaf) if leaf.numeric else 0.0
    tolerance = Tolerance(leaf.tolerance.rtol, max(leaf.tolerance.atol, floor))
    return Leaf("", left, right, tolerance).agrees


def _free(freedoms: tuple[str, ...], left: Any, right: Any) -> Any:
    # A sign for each row of a vector is a sign for each cell, which would ignore all the signs.
    if left.shape != right.shape or (freedoms == ("row sign",) and left.size == len(left)):
        return left
    return arrange_like(left, right, freedoms)


def _layouts(rules: Rules) -> Iterator[tuple[str, Callable[[Any, Any], Any]]]:
    """Yield rearrangements that may turn the left result into the right, the most specific first.

    Each is a description, such as "transposed", and a function of the left and the right array.
    """
    moves: dict[str, Callable[[Any, Any], Any]] = {
        "transposed": lambda left, right: left.T.reshape(
            right.shape if 1 in left.shape else left.T.shape
        ),
        "in another shape": lambda left, right: left.reshape(right.shape, order="F"),
        "filled in the other order (by rows, where R fills by columns)": lambda left, right: (
            left.reshape(right.shape, order="C")
            if left.ndim == 1
            else left.ravel().reshape(right.shape, order="F")
        ),
        "filled in the other order": lambda left, right: left.ravel("F").reshape(right.shape),
        "in reverse order": lambda left, right: left[::-1],
        "with its columns in reverse order": lambda left, right: left[:, ::-1],
    }
    yield from moves.items()
    signs = {
        "sign": "up to its sign",
        "column sign": "up to a sign per column",
        "row sign": "up to a sign per row",
    }
    for freedom, words in signs.items():
        hint = f"if that is arbitrary, pass {rules.spell_up_to(freedom)}"
        yield f"{words} ({hint})", partial(_free, (freedom,))
    hint = f"{rules.spell_up_to('column sign')} allows for the signs"
    for text in ("transposed", "with its columns in reverse order"):
        yield (
            f"{text}, up to a sign per column ({hint})",
            partial(
                lambda move, left, right: _free(("column sign",), move(left, right), right),
                moves[text],
            ),
        )


def _reorderings() -> Iterator[tuple[str, Callable[[Any, Any], Any]]]:
    """Yield rearrangements that put a result's rows, columns or cells in any order.

    Each is a description and a function. They are tried last, since they are the least specific.
    """
    yield "with its columns reordered", partial(_free, ("column order",))
    yield "reordered", partial(_free, ("row order",))
    yield (
        "with its columns reordered, up to a sign per column",
        partial(_free, ("column order", "column sign")),
    )
    yield "with its cells reordered", partial(_free, ("order",))


def layout_of(leaves: Sequence[Leaf], rules: Rules) -> str | None:
    """Name one rearrangement, such as "transposed", that turns the left results into the right.

    `leaves` holds the same result field from several trials. Return None if none fits them all.
    """
    if sum(not leaf.agrees for leaf in leaves) < 3 and not all(leaf.numeric for leaf in leaves):
        return None
    # A gap that is small enough to pass for noise would "agree" in any layout that leaves it in
    # place.
    if sum(not equal(leaf.left, leaf.right, leaf) for leaf in leaves) < 2:
        return None
    # Any two rankings hold the same numbers, so that one is the other reordered says nothing.
    rankings = all(leaf.numeric and _is_ranking(leaf.right) for leaf in leaves)
    for text, move in chain(_layouts(rules), () if rankings else _reorderings()):
        try:
            if all(equal(move(leaf.left, leaf.right), leaf.right, leaf) for leaf in leaves):
                return text
        except (ValueError, IndexError):
            continue
    return None


def _is_ranking(cells: Any) -> bool:
    ordered = np.sort(cells.real, axis=0)
    return bool(len(cells) > 1 and (np.diff(ordered, axis=0) == 1).all())
