"""Judge a call's outcome against a referee, which is a function that gives the exact answer."""

from dataclasses import dataclass

import numpy as np

from crossfoot.core.comparator import compare
from crossfoot.core.differences import Difference, Findings, Leaf
from crossfoot.core.forms import as_form, describe
from crossfoot.core.outcome import Outcome
from crossfoot.core.rules import Rules
from crossfoot.core.tolerance import ALL_DIGITS, correct_digits, gaps_between


@dataclass(frozen=True)
class Judgement:
    """A judgement tells whether a call's value matches a referee's exact value, and how closely.

    In `findings`, the judged value is the left side and the referee's is the right.
    """

    findings: Findings

    @property
    def right(self) -> bool:
        return self.findings.agrees

    @property
    def digits(self) -> float:
        """Return how many digits the worst element has right, from 0 to 16."""
        if self.findings.mismatches:
            return 0.0
        return min(map(_digits, self.findings.leaves))


def judge(outcome: Outcome, exact: Outcome, rules: Rules, input_rows: int = 0) -> Judgement:
    return Judgement(compare_outcomes(outcome, exact, rules, input_rows))


def compare_outcomes(left: Outcome, right: Outcome, rules: Rules, input_rows: int = 0) -> Findings:
    """Compare the values of two outcomes. If either call failed, report one mismatch."""
    if left.ok and right.ok:
        return compare(left.value, right.value, rules, input_rows)
    return Findings((), (Difference("", _describe(left), _describe(right)),))


def _describe(outcome: Outcome) -> str:
    if outcome.ok:
        return f"gave {describe(as_form(outcome.value))}"
    return f"failed: {outcome.message}"


def _digits(leaf: Leaf) -> float:
    if not (leaf.numeric and leaf.same_shape):
        return ALL_DIGITS if leaf.agrees else 0.0
    if leaf.exact and leaf.integers and not leaf.agrees:
        return float(np.clip(-np.log10(gaps_between(*leaf.exact)[1].max()), 0, ALL_DIGITS)) + 0.0
    # A NaN or an infinity is right if the referee has it too.
    counted = np.isfinite(leaf.right) | leaf.wrong
    if not counted.any():
        return ALL_DIGITS
    rtol, atol = leaf.tolerance.rtol, leaf.tolerance.atol
    return correct_digits(leaf.left[counted], leaf.right[counted], atol / rtol if rtol else 0.0)
