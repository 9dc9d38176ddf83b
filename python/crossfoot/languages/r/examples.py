"""Run a help page's examples, an R script or a testthat file, and catch one function's calls."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from crossfoot.core.errors import SetupError
from crossfoot.core.values import RFormula
from crossfoot.languages.examples import CaughtCalls, ExampleArgument, ExampleCall
from crossfoot.languages.functions import ReferenceFunction
from crossfoot.languages.interface import DEFAULT_TIMEOUT
from crossfoot.languages.r.definition import RDefinition, find_r_file
from crossfoot.languages.r.function import RFunction
from crossfoot.languages.r.installing.installation import with_package
from crossfoot.languages.r.launcher import r_launcher
from crossfoot.languages.r.process import RProcess
from crossfoot.languages.settings import Settings
from crossfoot.processes.private_copy import PrivateCopy
from crossfoot.processes.system import relative_path
from crossfoot.processes.workers import Worker

_TESTTHAT_NAME = re.compile(r"test[-_]")
_TESTTHAT_CODE = re.compile(rb"(?m)^[^#\n]*\b(test_that\(|expect_\w+\(|testthat(::|[\"']?\)))")


class RExamples:
    """This class runs example R code for `Pair.examples`, and collects the calls of one function.

    The code is an R script or a testthat file, or else the examples on that function's help page.
    """

    def __init__(
        self,
        function: ReferenceFunction,
        of: str | None,
        script: str | os.PathLike[str] | None,
        folders: Sequence[Path],
    ) -> None:
        """Prepare to catch the calls of the R function `of`, or of `function` if `of` is None.

        `of` is a name such as "mad" or "file.R::name". That file and `script` are looked for in
        `folders`. Raise ValueError if the function is anonymous.
        """
        assert isinstance(function, RFunction)
        own = function.definition
        self._subject = own if of is None else RDefinition.parse(of, folders)
        if not self._subject.is_name:
            raise ValueError(
                'Only the calls of a function with a name can be caught. Say whose, as in of="mad".'
            )
        self._script = None if script is None else find_r_file(Path(script), folders)
        self._settings, self._timeout = function.process.settings, function.timeout
        topic = self._subject.code.rpartition(":")[2]
        self.name = self._script.name if self._script else f"?{topic}"
        self.folders = [self._script.parent] if self._script else []
        # A recording's paths start from the user's own folder, and not from its copy.
        anchored = replace(function, definition=replace(own, folder=own.home))
        self.function: ReferenceFunction = anchored

    def catch_calls(self, copy: PrivateCopy, most: int) -> CaughtCalls:
        script = self._script
        # Users' recordings have the answer under this task and these arguments, so they must stay.
        task = replace(self._subject, task="example_calls", folder=script and script.parent)
        path = script and relative_path(script, task.home)
        with _ExampleProcess(self._settings, copy, _is_testthat_file(script)) as process:
            outcome = process.call(task, [path, most], timeout=self._timeout)
        if not outcome.ok:
            reason = copy.without_root(outcome.message.removeprefix("Error: ")).rstrip(".")
            if outcome.status == "timeout":
                reason = (
                    f"R timed out after {self._timeout} seconds. For more, set the Pair's timeout"
                )
            raise SetupError(f"Cannot run the examples of {self._subject}: {reason}.")
        return CaughtCalls(
            [_example_call(caught) for caught in outcome.value["calls"]],
            [copy.without_root(error) for error in outcome.value["errors"]],
            int(outcome.value["passed_over"]),
        )


class _ExampleProcess(RProcess):
    """This R session runs example code in a private copy of the user's folders.

    The packages that the examples attach and the options that they set reach no other session.
    """

    def __init__(self, settings: Settings, copy: PrivateCopy, uses_testthat: bool) -> None:
        super().__init__(settings)
        self._copy, self._uses_testthat = copy, uses_testthat

    def _new_worker(self) -> Worker:
        if self._uses_testthat:
            launcher = r_launcher(with_package(self.settings, "testthat"), "examples.testthat")
        else:
            launcher = r_launcher(self.settings, "examples.main")
        worker = Worker(launcher)
        place = self._copy.terms(Path.cwd().resolve())
        rights = {"allowed": [str(worker.scratch)], "isolated": False}
        worker.set_up(place | rights, DEFAULT_TIMEOUT, "R could not start in a private copy")
        return worker


def _is_testthat_file(script: Path | None) -> bool:
    """Tell whether `script` is a testthat file, by a name such as test-mad.R or by its code."""
    if script is None:
        return False
    try:
        return bool(_TESTTHAT_NAME.match(script.name) or _TESTTHAT_CODE.search(script.read_bytes()))
    except OSError as error:
        raise SetupError(f"Cannot read {script}: {error.strerror}.") from None


def _example_argument(
    name: str, was_named: bool, value: Any, is_formula: bool = False
) -> ExampleArgument:
    return ExampleArgument(name, was_named, RFormula(value) if is_formula else value)


def _example_call(caught: Mapping[str, Any]) -> ExampleCall:
    return ExampleCall(
        text=caught["text"],
        arguments=[_example_argument(**argument) for argument in caught.get("arguments", ())],
        parameters=list(caught.get("parameters", ())),
        gave_value=caught["gave_value"],
        obstacle=caught["obstacle"],
        files=caught.get("files", {}),
    )
