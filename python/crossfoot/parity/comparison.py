"""The result of comparing the two sides on one input."""

from crossfoot.core.differences import Difference
from crossfoot.parity.trial import Trial
from crossfoot.runtimes.versions import describe_versions


class Comparison:
    def __init__(self, trial: Trial, versions: dict[str, str]) -> None:
        self._trial, self._versions = trial, versions

    @property
    def agrees(self) -> bool:
        return self._trial.agrees

    @property
    def differences(self) -> list[Difference]:
        return self._trial.findings.differences

    def __bool__(self) -> bool:
        return self.agrees

    def __str__(self) -> str:
        heading = "Python and R agree" if self.agrees else "Python and R differ"
        lines = [f"  {difference}" for difference in self.differences]
        return "\n".join([heading, *lines, describe_versions(self._versions)])
