"""The results that a whole script should reach, and what is known of its run."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from crossfoot.core.language import Language
from crossfoot.core.parts import parts_of
from crossfoot.core.trace import Event, Site, Trace
from crossfoot.core.values import Floats
from crossfoot.exercises.pitfalls import Pitfall
from crossfoot.exercises.steps import Step, replacing
from crossfoot.exercises.task import DEFAULT_RTOL, Task


@dataclass(frozen=True)
class Failure:
    """A statement of the script that raised, was stopped, or needed what such a one would give."""

    # What is written in it, and in the functions that it calls.
    site: Site
    message: str
    # False if it comes from how we run it, as with a package that is not installed.
    is_the_learners: bool
    # The file and the line of the error that is behind it.
    origin: tuple[int, int]
    # Whether it assigns or prints anything, and whether it has a loop that subtracts a product.
    computes: bool
    iterates: bool
    # The tasks of the functions that it calls.
    tasks: tuple[str, ...] = ()


@dataclass(frozen=True)
class ScriptRun:
    language: Language
    trace: Trace
    failures: Sequence[Failure]
    # It asked for a file that it did not bring, and we had to guess which table that is.
    data_is_guessed: bool = False


@dataclass(frozen=True)
class Result:
    name: str
    verdict: Literal["correct", "wrong", "unchecked"]
    # None if the script does not reach it.
    site: Site | None
    pitfalls: tuple[Pitfall, ...] = ()
    evidence: tuple[str, ...] = ()
    # The task whose work the verdict is on, and those whose work it shows to be right if it is.
    task: str = ""
    vouches_for: tuple[str, ...] = ()
    # Where the mistake was made, if that is an earlier statement.
    cause: Site | None = None


Finder = Callable[[ScriptRun], Iterable[Result]]


@dataclass(frozen=True, eq=False)
class ExpectedValue:
    """A value that a script must compute somewhere, under any name."""

    name: str
    compute: Callable[[], Any]
    tasks: Iterable[Task]

    def __call__(self, run: ScriptRun) -> Iterator[Result]:
        exact = self.numbers()
        if event := _event_with(run.trace, exact):
            yield Result(self.name, "correct", event.site)
            return
        for variant in (each for task in self.tasks for each in task.wrong_variants):
            if variant.pitfall and run.language in variant.languages:
                wrong = self._numbers_with(variant.replacements)
                if event := _event_with(run.trace, wrong):
                    evidence = f"yours {show(wrong)}", f"exact {show(exact)}"
                    yield Result(self.name, "wrong", event.site, (variant.pitfall,), evidence)
                    return
        if blocking := [failure for failure in run.failures if not failure.is_the_learners]:
            yield Result(self.name, "unchecked", blocking[0].site, (), (blocking[0].message,))
        else:
            told = f"No statement of the script gives {show(exact)}."
            yield Result(self.name, "wrong", None, (), (told,))

    def numbers(self) -> Floats:
        return np.concatenate(
            [part.cells.ravel() for part in parts_of(self.compute())], dtype=float
        )

    def _numbers_with(self, replacements: Any) -> Floats:
        try:
            with replacing(Step(self.compute, {}), replacements), np.errstate(all="ignore"):
                return self.numbers()
        except (ArithmeticError, LookupError, ValueError):
            return np.array([np.nan])


def _event_with(trace: Trace, expected: Floats) -> Event | None:
    """The first that gives these numbers. Of a call and a line inside it, that is the call."""
    giving = [event for event in trace if _gives(event, expected)]
    inside = {each for event in giving if event.site.kind != "loop" for each in event.inner}
    return next((event for event in giving if event not in inside), None)


def _gives(event: Event, expected: Floats) -> bool:
    """In one value, or in all of its outputs together."""
    floor = DEFAULT_RTOL * np.abs(expected).max() / 20
    apart = [value.numbers.ravel() for value in event.outputs.values()]
    return any(
        numbers.size == expected.size and np.allclose(numbers, expected, DEFAULT_RTOL, floor)
        for numbers in [*apart, np.concatenate([np.empty(0), *apart])]
    )


def show(values: Any, digits: int = 8) -> str:
    """Up to six numbers or texts in full, and more by their first ones and their shape."""
    cells = np.asarray(values)
    shown = [repr(cell) if cells.dtype == object else f"{cell:.{digits}g}" for cell in cells.flat]
    if len(shown) <= 6:
        return ", ".join(shown) or "no number"
    size = " x ".join(map(str, cells.shape))
    return f"{', '.join(shown[:3])}, ..., {shown[-1]} ({size} values)"
