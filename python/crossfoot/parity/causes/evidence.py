"""The fresh inputs that a cause must hold on. Each kind is run once, when it is first needed."""

from collections.abc import Iterable
from functools import cached_property
from itertools import islice

import numpy as np

from crossfoot.core.function import Call
from crossfoot.parity.causes.inputs import conditions_in, inputs_with
from crossfoot.parity.causes.variations import other_kinds, variations
from crossfoot.parity.runner import Runner
from crossfoot.parity.trial import Trial

_FURTHER, FEWEST_FURTHER = 8, 4


class Evidence:
    """Ordinary inputs are like `model`, and alike ones have the edge cases of `given`."""

    def __init__(self, runner: Runner, given: Call, model: Call) -> None:
        self._runner, self._given, self._model = runner, given, model

    @property
    def ordinary(self) -> list[Trial]:
        """Of other values and sizes. It is empty if the right side refuses most of them."""
        return self._ordinary[0]

    @property
    def scalars_vary(self) -> bool:
        return self._ordinary[1]

    @cached_property
    def _ordinary(self) -> tuple[list[Trial], bool]:
        # Scalars are varied too, unless the functions then refuse: a ratio may depend on one.
        for scalars in (True, False):
            # A function of a fixed size gets that size.
            for keep_sizes in (False, True):
                found = self._answered(variations(self._model, scalars, keep_sizes))
                if len(found) >= FEWEST_FURTHER:
                    return found, scalars
        return [], False

    @cached_property
    def alike(self) -> list[Trial]:
        """Inputs with the given one's edge cases and, if other sizes tend to agree, its size."""
        found = []
        if conditions := conditions_in(self._given):
            pairs = inputs_with(conditions, self._given, self.scalars_vary)
            found += self._run(call for _, call in pairs)
        for condition, keys in conditions.items():
            pairs = inputs_with({condition: keys}, self._given, self.scalars_vary, larger=True)
            found += self._answered((call for _, call in pairs), most=2)
        if 2 * sum(trial.differs for trial in self.ordinary) < len(self.ordinary):
            found += self._run(variations(self._given, False, True, self._given.rows))
        return [trial for trial in found if not trial.both_raised]

    @property
    def features(self) -> str:
        """The given input's edge cases, in words."""
        return " and ".join(condition.phrase for condition in conditions_in(self._given))

    @cached_property
    def agreeing(self) -> list[Trial]:
        """Inputs of other kinds on which the sides agree as they are. No fix may spoil those."""
        trials = self._answered(other_kinds(self._model, self.scalars_vary), most=20)
        return [trial for trial in trials if trial.agrees and _has_numbers(trial)]

    def _answered(self, calls: Iterable[Call], most: int = _FURTHER) -> list[Trial]:
        return [trial for trial in self._run(calls, most) if trial.right.ok]

    def _run(self, calls: Iterable[Call], most: int = _FURTHER) -> list[Trial]:
        found = []
        for call in islice(calls, most):
            trial = self._runner.trial(call)
            if trial.right.status in ("timeout", "crash"):
                break
            found.append(trial)
        return found


def _has_numbers(trial: Trial) -> bool:
    """Other than 0 and those that are not finite, which are the same under any factor."""
    cells = (leaf.right for leaf in trial.findings.leaves if leaf.numeric)
    return any((np.isfinite(x) & (np.abs(x) > 1e-9)).any() for x in cells)
