"""How the inputs of an exploration came out."""

from dataclasses import dataclass, field

from crossfoot.parity.causes.excuses import agrees_once_converged
from crossfoot.parity.causes.rounding import rounding
from crossfoot.parity.exploring.coverage import Coverage
from crossfoot.parity.runner import Runner
from crossfoot.parity.trial import Trial


@dataclass
class Exploration:
    agreed: int = 0
    both_raised: int = 0
    # The gap was within rounding.
    set_aside: int = 0
    # Both gave only missing values, or none.
    empty: int = 0
    # The sides agreed, and the referee raised.
    not_judged: int = 0
    # An example of each kind of input that proved nothing.
    raised_example: str = ""
    set_aside_example: str = ""
    # Of those that agreed: R had stopped iterating early, and was run on until nothing changed.
    converged: int = 0
    covered: Coverage = field(default_factory=Coverage)

    @property
    def inputs(self) -> int:
        return self.agreed + self.both_raised + self.set_aside + self.empty + self.not_judged

    @property
    def convincing(self) -> bool:
        return 2 * self.agreed >= self.inputs > 0

    def count(self, runner: Runner, trial: Trial) -> bool:
        """False, and not counted, if the sides really differ."""
        if trial.both_raised:
            self.both_raised += 1
            said = f"Python: {trial.left.message}; R: {trial.right.message}"
            self.raised_example = self.raised_example or " ".join(said.split())[:400]
        elif trial.exact and trial.referee_refused:
            self.not_judged += 1
            self.raised_example = self.raised_example or f"The referee: {trial.exact.message[:400]}"
        elif trial.agrees:
            self.agreed += trial.has_values
            self.empty += not trial.has_values
        elif agrees_once_converged(runner, trial):
            self.agreed += 1
            self.converged += 1
        elif cause := rounding(runner, trial):
            self.set_aside += 1
            self.set_aside_example = self.set_aside_example or cause.sentence
        else:
            return False
        return True

    def __str__(self) -> str:
        counts = {
            "agree": self.agreed - self.converged,
            "agree once R iterates to the end": self.converged,
            "raised on both sides": self.both_raised,
            "set aside as rounding": self.set_aside,
            "gave only missing values or none": self.empty,
            "refused by the referee": self.not_judged,
        }
        outcomes = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
        told, covered = f"{self.inputs} inputs: {outcomes}.", str(self.covered)
        return f"{told} Covered: {covered}." if covered else told
