"""The result of comparing the two sides on one input."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from crossfoot.core.differences import Difference
from crossfoot.core.errors import CrossfootError
from crossfoot.core.text import printable
from crossfoot.parity.causes.cause import Cause
from crossfoot.parity.causes.search import find_causes
from crossfoot.parity.reproduction import reproduction
from crossfoot.parity.runner import Runner
from crossfoot.parity.trial import Call, Key, Trial
from crossfoot.runtimes.versions import describe_versions, versions

# With the other lines, a failure stays within 25.
_MOST_DIFFERENCES, _MOST_CAUSES, _MOST_FIELDS = 5, 3, 12


class PairDifference(Difference):
    """A difference whose sides are Python and R."""

    @property
    def python(self) -> str:
        return self.left

    @property
    def r(self) -> str:
        return self.right

    def __str__(self) -> str:
        return _one_line(self.describe("Python", "R"))


class Comparison:
    def __init__(
        self,
        runner: Runner,
        trial: Trial,
        known_causes: Sequence[Cause] = (),
        model: Call | None = None,
        context: str = "",
    ) -> None:
        self._runner, self._trial = runner, trial
        self._known_causes, self._model, self._context = known_causes, model, context
        self._search_failure = ""

    @property
    def agrees(self) -> bool:
        return self._trial.agrees

    @property
    def call(self) -> Call:
        return self._trial.call

    @property
    def arguments(self) -> dict[Key, Any]:
        """By name, or by position from 0."""
        return dict(self._trial.call.values)

    @property
    def python(self) -> Any:
        return self._trial.python.value

    @property
    def r(self) -> Any:
        return self._trial.r.value

    @property
    def differences(self) -> list[PairDifference]:
        return [PairDifference(**vars(each)) for each in self._trial.findings.differences]

    @cached_property
    def causes(self) -> list[Cause]:
        """Proved on first use, by calling both functions on further inputs. It may be empty."""
        try:
            return list(self._known_causes) or find_causes(self._runner, self._trial, self._model)
        except CrossfootError as error:
            # As in a replay, which has no answers for further inputs.
            self._search_failure = type(error).__name__
            return []

    def __bool__(self) -> bool:
        return self.agrees

    def __repr__(self) -> str:
        return f"<Comparison: {'agrees' if self.agrees else self.differences[0]}>"

    def __str__(self) -> str:
        lines = [self._heading()]
        if not self.agrees:
            lines += [*self._difference_lines(), *self._cause_lines()]
            lines += reproduction(self._runner, self._trial.call)
        try:
            lines.append(describe_versions(versions(self._runner.session)))
        except CrossfootError:
            lines.append(describe_versions(versions(None)))
        return printable("\n".join(lines))

    def _heading(self) -> str:
        if self.agrees:
            count = sum(leaf.right.size for leaf in self._trial.findings.leaves)
            return f"{self._runner} agree ({count} compared)."
        state = "both raised, so nothing was compared" if self._trial.both_raised else "differ"
        return f"{self._runner} {state}{self._context}:"

    def _difference_lines(self) -> list[str]:
        trial, differences = self._trial, self.differences
        if not (trial.python.ok and trial.r.ok):
            return [
                _one_line(f"  Python {differences[0].left}"),
                _one_line(f"  R {differences[0].right}"),
            ]
        lines = [f"  {each}" for each in differences[:_MOST_DIFFERENCES]]
        if len(differences) > _MOST_DIFFERENCES:
            lines.append(f"  and {len(differences) - _MOST_DIFFERENCES} more, in .differences")
        if same := [leaf.path for leaf in trial.findings.leaves if leaf.agrees and leaf.path]:
            more = f" and {len(same) - _MOST_FIELDS} more" * (len(same) > _MOST_FIELDS)
            lines.append(_one_line(f"These agree: {', '.join(same[:_MOST_FIELDS])}{more}"))
        return lines

    def _cause_lines(self) -> list[str]:
        if self.causes:
            return [
                f"Cause ({c.kind}): {_one_line(c.sentence)}" for c in self.causes[:_MOST_CAUSES]
            ]
        if self._search_failure == "RecordingError":
            return ["To look for the cause, run this test with live R."]
        return ["Cause not identified."] * (not self._trial.both_raised)


class Disagreement(AssertionError):
    """What `check` and `explore` raise when the two sides differ."""

    def __init__(self, comparison: Comparison) -> None:
        super().__init__(str(comparison))
        self.comparison = comparison

    def __reduce__(self) -> Any:
        return AssertionError, (str(self),)


def _one_line(text: str) -> str:
    joined = " ".join(
        line.strip() if index else line for index, line in enumerate(text.splitlines())
    )
    return joined if len(joined) <= 400 else f"{joined[:397]}..."
