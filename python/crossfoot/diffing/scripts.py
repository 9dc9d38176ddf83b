"""A script as a function: each call runs it afresh in its workspace, and gives its results."""

import os
import pickle
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from crossfoot.core.errors import SetupError, TableError
from crossfoot.core.experiment import Adjustment, Option, SourceFile, TracedRun
from crossfoot.core.function import Call
from crossfoot.core.outcome import Outcome
from crossfoot.core.trace import Trace
from crossfoot.diffing.reading.files import TableReader
from crossfoot.diffing.result import Results
from crossfoot.diffing.table import Table, variable_of
from crossfoot.diffing.worker.python_main import PRELOADED
from crossfoot.diffing.worker.redirection import TEMPORARY, TEXT_SUFFIXES
from crossfoot.diffing.workspace import Workspace
from crossfoot.fitting.reading.workbooks import WORKBOOK_SUFFIXES
from crossfoot.parity.divergence.search import TRACED_RUNS
from crossfoot.runtimes.experiments.python_patches import Patch
from crossfoot.runtimes.experiments.r_side import changes_in, read_options
from crossfoot.runtimes.from_r import decode
from crossfoot.runtimes.installation import locate
from crossfoot.runtimes.package_advice import missing_package
from crossfoot.runtimes.processes import Launcher
from crossfoot.runtimes.r_session import encode_arguments
from crossfoot.runtimes.settings import load_settings
from crossfoot.runtimes.to_r import r_list
from crossfoot.runtimes.tracing.reading import TraceReader
from crossfoot.runtimes.worker.wire import Block, Message
from crossfoot.runtimes.workers import Worker, WorkerLost

_TABLES = (".csv", ".tsv", *WORKBOOK_SUFFIXES)
# A file of these may as well be a log or a model.
_PERHAPS_TABLES = (*TEXT_SUFFIXES, ".rds")
# Slow to import, and safe to fork.
_WORTH_PRELOADING = ("scipy", "sklearn", "statsmodels", "matplotlib", "openpyxl", "patsy")
_QUOTED = re.compile(r"""["']([^"'\n\0]{1,200}\.\w{1,8})["']""")


class Script(ABC):
    """A call's arguments are files to read in the place of others, by the paths of those."""

    label: str

    def __init__(
        self, path: Path, arguments: Sequence[str], reader: TableReader, named: Collection[str]
    ) -> None:
        """The `named` files are tables whatever their suffix."""
        self.path, self._file, self._arguments = path, path.resolve(), list(arguments)
        self.text = path.read_text("utf-8-sig", "replace")
        self.folder = self._starting_folder()
        self._reader, self._named = reader, {self.name_of(name) for name in named}
        # The variables to fetch.
        self.wanted: list[str] = []
        self._launcher = self._start_launcher()
        self._workspace = Workspace([self.folder, self._file.parent])

    def close(self) -> None:
        self._launcher.close()
        self._workspace.close()

    def name_of(self, file: str | Path) -> str:
        return os.path.relpath(os.path.realpath(self.folder / file), self.folder)

    def first_run(self, seconds: float | None) -> Outcome:
        return self._run(Call({}), seconds, confined=False)[0]

    def prepare_reruns(self) -> None:  # noqa: B027 (R needs nothing)
        """Call it before the script is run many times."""

    def __call__(self, call: Call) -> Outcome:
        return self._run(call, None)[0]

    def adjusted(self, call: Call, adjustment: Adjustment, seconds: float) -> Outcome:
        return self._run(call, seconds, **self._changes(adjustment))[0]

    def options(self, call: Call, seconds: float) -> list[Option]:
        outcome, reply = self._run(call, seconds, task="options")
        return self._options_in(reply) if outcome.ok else []

    def swallowed_keywords(self, call: Call, seconds: float) -> list[str]:
        """A script is given no keywords."""
        return []

    def traced(self, seconds: float, patch: Patch | None = None) -> TracedRun:
        patching: Message = {"patch": patch} if patch else {}
        outcome, reply = self._run(Call({}), seconds, task="trace", runs=TRACED_RUNS, **patching)
        events = TraceReader().read(reply["notes"]) if outcome.ok else []
        return TracedRun(outcome, Trace(events), [SourceFile(str(self.path), self.lines)])

    @property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def _starting_folder(self) -> Path:
        """The current one, unless the files that the script names are only beside it."""
        names = _QUOTED.findall(self.text)
        here, beside = (
            sum(os.path.isfile(folder / name) for name in names)
            for folder in (Path.cwd(), self._file.parent)
        )
        return self._file.parent if beside > here else Path.cwd().resolve()

    def _run(
        self, call: Call, seconds: float | None, confined: bool = True, **task: Any
    ) -> tuple[Outcome, Message]:
        workspace = self._workspace
        workspace.reset()
        terms = {
            "root": str(workspace.root),
            "folder": str(workspace.twin(self.folder)),
            "substitutes": call.kwargs,
            "confined": confined,
        }
        file = str(workspace.twin(self._file))
        request = {"file": file, "arguments": self._arguments, "wanted": self.wanted, **task}
        worker = Worker(self._launcher)
        try:
            reply = worker.request(terms, seconds)
            if "error" not in reply:
                reply = self._ask(worker, request, seconds)
        except WorkerLost as lost:
            return Outcome(lost.status, message=str(lost)), {}
        finally:
            worker.close()
        if "error" in reply:
            return Outcome("error", message=workspace.without_root(reply["error"])), {}
        return Outcome("value", self._results(reply["value"], reply["files"])), reply["value"]

    def _results(self, value: Message, files: Message) -> Results:
        escaped = {Path(path): Path(path) for path in files["escaped"] if os.path.isfile(path)}
        lines = {self.name_of(path): line for path, line in files["lines"].items()}
        results = Results({}, value["variables"], lines=lines | value["lines"])
        others = []
        for real, private in sorted((escaped | self._workspace.written()).items()):
            name, suffix = self.name_of(real), real.suffix.lower()
            is_table = suffix in _TABLES or name in self._named
            try:
                if is_table or suffix in _PERHAPS_TABLES:
                    sheets = self._reader.read(private)
                    if is_table or _has_numbers(sheets[""]):
                        results.tables[name] = sheets
                        continue
            except TableError as error:
                if is_table:
                    results.unreadable[name] = self._workspace.without_root(str(error))
                    continue
            others.append(name)
        return replace(
            results,
            other_files=tuple(others),
            calls=value.get("calls", {}),
            given=tuple(value.get("given", ())),
            inputs=tuple(files["seen"]),
            escaped=tuple(map(self.name_of, escaped)),
        )

    @abstractmethod
    def _start_launcher(self) -> Launcher: ...

    @abstractmethod
    def _ask(self, worker: Worker, request: Message, seconds: float | None) -> Message:
        """The reply, with a dict for its value."""

    @abstractmethod
    def _changes(self, adjustment: Adjustment) -> Message: ...

    @abstractmethod
    def _options_in(self, value: Message) -> list[Option]: ...


def _has_numbers(table: Table) -> bool:
    kinds = (getattr(column, "kind", "") for column in table.columns.items)
    return table.rows > 0 and "numbers" in kinds


class PythonScript(Script):
    label = "Python"
    # The modules that its latest run had imported.
    _modules: Sequence[str] = ()

    def prepare_reruns(self) -> None:
        """They are forked from a process that has imported the script's slow libraries."""
        if any(name in _WORTH_PRELOADING for name in self._modules):
            self._launcher.close()
            self._launcher = self._start_launcher()

    def _start_launcher(self) -> Launcher:
        slow = (name for name in self._modules if name.partition(".")[0] in _WORTH_PRELOADING)
        environment = os.environ | {
            PRELOADED: " ".join(name for name in slow if "._" not in name),
            "MPLBACKEND": "Agg",
            # pyarrow, which pandas imports, would start a thread before the process is confined.
            "JE_ARROW_MALLOC_CONF": "background_thread:false",
        }
        module = "crossfoot.diffing.worker.python_main"
        return Launcher(self.label, Path(sys.executable), module, environment)

    def _ask(self, worker: Worker, request: Message, seconds: float | None) -> Message:
        pickled = pickle.dumps(request)
        reply = worker.request({"request": Block(len(pickled), [pickled])}, seconds)
        if "error" in reply:
            return reply
        self._modules = reply["modules"]
        return reply | {"value": pickle.loads(reply["value"])}

    def _changes(self, adjustment: Adjustment) -> Message:
        return {"changes": [tuple(change.values()) for change in changes_in(adjustment)]}

    def _options_in(self, value: Message) -> list[Option]:
        return list(value["options"])


class RScript(Script):
    label = "R"

    def _start_launcher(self) -> Launcher:
        self._settings, self._sites = load_settings(self._file.parent), b""
        found = locate(self._settings)
        module = "crossfoot.diffing.worker.r_main"
        return Launcher(self.label, found.python, module, found.environment())

    def _ask(self, worker: Worker, request: Message, seconds: float | None) -> Message:
        settings, workspace = self._settings, self._workspace
        folders = str(workspace.twin(self.folder)), str(workspace.root / TEMPORARY)
        start = r_list([*folders, settings.collation, settings.seed])
        reply = worker.request({"call": "enter", "arguments": start}, seconds)
        if "error" not in reply:
            call = {"call": "run_script", "arguments": encode_arguments((), request)}
            reply = worker.request(call, seconds)
        if reply.get("missing_packages"):
            raise SetupError(missing_package(reply["missing_packages"][0], settings))
        if "error" in reply:
            # Only the warning says which file could not be opened.
            warned = [f"R last warned: {text}" for text in reply.get("warnings", ())]
            return {"error": "\n".join([reply["error"], *warned[-1:]])}
        value = dict(decode(reply["value"]))
        variables, lines, calls = (dict(value[part]) for part in ("variables", "lines", "calls"))
        value["variables"] = {name: variable_of(each) for name, each in variables.items()}
        value["lines"] = lines
        value["calls"] = {name: names.split() for name, names in calls.items()}
        return reply | {"value": value}

    def _changes(self, adjustment: Adjustment) -> Message:
        changes = changes_in(adjustment)
        return {"changes": changes, "sites": self._sites} if changes else {}

    def _options_in(self, value: Message) -> list[Option]:
        self._sites = value["sites"]
        return read_options(value["options"])
