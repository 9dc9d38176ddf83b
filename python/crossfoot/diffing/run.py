"""Run a Python script and an R script, and compare their results."""

import contextlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from crossfoot.core.errors import CrossfootError
from crossfoot.core.function import Call
from crossfoot.core.outcome import Outcome
from crossfoot.core.rules import Rules
from crossfoot.diffing.comparing import check_names, compare_results
from crossfoot.diffing.explaining import ScriptTrial, explain
from crossfoot.diffing.reading.files import TableReader
from crossfoot.diffing.result import Diff, Results
from crossfoot.diffing.scripts import PythonScript, RScript, Script

_NAME = re.compile(r"(?!\d)[\w.]+")


@dataclass(frozen=True)
class ScriptSettings:
    # Pairs of files, Python's and R's.
    tables: Sequence[Sequence[str]]
    python_arguments: Sequence[str]
    r_arguments: Sequence[str]
    sheet: str | None
    timeout: float | None
    explain_seconds: float


def diff_scripts(
    python: Path,
    r: Path,
    rules: Rules,
    settings: ScriptSettings,
    progress: Callable[[str, float], None],
) -> Diff:
    """Raises CrossfootError if a script fails."""
    reader = TableReader(settings.sheet, tidy=False)
    files = [[names[side] for names in settings.tables] for side in range(2)]
    with contextlib.ExitStack() as stack:
        left = PythonScript(python, settings.python_arguments, reader, files[0])
        stack.callback(left.close)
        right = RScript(r, settings.r_arguments, reader, files[1])
        stack.callback(right.close)
        left.wanted, right.wanted = _shared_names(left, right, rules)
        named = [(left.name_of(ours), right.name_of(theirs)) for ours, theirs in settings.tables]

        outcomes: list[Outcome] = []
        for script in (left, right):
            progress(f"running {script.path.name}", len(outcomes) / 3)
            outcomes.append(outcome := script.first_run(settings.timeout))
            if not outcome.ok:
                raise CrossfootError(f"{script.path} failed. {outcome.message}")

        def comparing(ours: Results, theirs: Results) -> Diff:
            return compare_results((str(python), str(r)), ours, theirs, rules, named)

        trial = ScriptTrial(Call({}), outcomes[0], outcomes[1], rules, comparing=comparing)
        diff = trial.diff
        check_names(rules, [outcome.value for outcome in outcomes], diff)
        diff.notes.extend(
            f"{script.path.name} was run from its own folder, where the files that it names are."
            for script in (left, right)
            if script.folder != Path.cwd().resolve()
        )
        if not diff.differs:
            return diff
        progress("looking for the cause", 2 / 3)
        return replace(diff, explanation=explain((left, right), trial, settings.explain_seconds))


def _shared_names(python: Script, r: Script, rules: Rules) -> tuple[list[str], list[str]]:
    """Each script's words that the other has too, so that no other variable is fetched."""
    ours = {name: rules.rename.get(name, name) for name in re.findall(r"\w+", python.text)}
    theirs = {name: name.replace(".", "_") for name in _NAME.findall(r.text)}
    ours = {name: new.replace(".", "_") for name, new in ours.items()}
    shared = {*ours.values()} & {*theirs.values()}
    return [n for n in ours if ours[n] in shared], [n for n in theirs if theirs[n] in shared]
