"""Supply further inputs on which to test a suspected cause. Each set is run when first needed."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial

from crossfoot.core.function import Call
from crossfoot.parity.arrays import numeric_arguments
from crossfoot.parity.causes.movement import movable_arguments
from crossfoot.parity.causes.precision import Shift, shifted
from crossfoot.parity.edge_cases import EdgeCase
from crossfoot.parity.trial import Trial

# A cause must hold on this many trials besides the one that is being explained.
FEWEST_FURTHER = 4


class Evidence:
    """Evidence holds the further trials on which a suspected cause must hold before it is reported.

    This base class has only `ordinary`, the trials that `run_ordinary` returns, such as those of a
    task's inputs in `check`. `FreshEvidence` fills the other sets of trials too.
    """

    def __init__(self, run_ordinary: Callable[[], list[Trial]]) -> None:
        self._run_ordinary = run_ordinary

    @cached_property
    def ordinary(self) -> list[Trial]:
        return self._run_ordinary()

    def shifts(self, call: Call) -> list[Shift]:
        """List the ways to move the numbers of `call` a little, in a test for lost digits."""
        choices = dict.fromkeys([*movable_arguments(call), frozenset(numeric_arguments(call))])
        return [partial(shifted, call, keys) for keys in choices]

    @cached_property
    def alike(self) -> list[Trial]:
        return []

    @cached_property
    def further(self) -> list[Trial]:
        return []

    @cached_property
    def by_edge_case(self) -> dict[EdgeCase, list[Trial]]:
        return {}

    @cached_property
    def unusual(self) -> list[Trial]:
        return []

    @cached_property
    def protected(self) -> list[Trial]:
        return []

    @cached_property
    def deciding(self) -> list[Trial]:
        return []

    def sets_like_the_given(self) -> Iterator[list[Trial]]:
        """Yield `alike` and then `further`, for a difference that ordinary inputs seldom show."""
        yield self.alike
        yield self.further

    def is_doubtful(self, trial: Trial) -> bool:
        """Tell whether the input of `trial` may be one that the functions are not meant for."""
        return False
