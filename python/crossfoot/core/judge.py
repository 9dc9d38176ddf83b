"""Compare the outcomes of two calls, either of which may have failed."""

from crossfoot.core.comparator import compare
from crossfoot.core.differences import Difference, Findings
from crossfoot.core.forms import as_form, describe
from crossfoot.core.outcome import Outcome
from crossfoot.core.rules import Rules


def compare_outcomes(left: Outcome, right: Outcome, rules: Rules, input_rows: int = 0) -> Findings:
    """Compare the values of two outcomes. If either call failed, report one mismatch."""
    if left.ok and right.ok:
        return compare(left.value, right.value, rules, input_rows)
    return Findings((), (Difference("", _describe(left), _describe(right)),))


def _describe(outcome: Outcome) -> str:
    if outcome.ok:
        return f"gave {describe(as_form(outcome.value))}"
    return f"failed: {outcome.message}"
