"""The pytest plugin: --r-record and --r-replay. It imports nothing heavy until they are used."""

import contextlib
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from crossfoot.core.errors import RecordingError
from crossfoot.runtimes import host

_PROPERTY = "crossfoot"


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("crossfoot").addoption
    add("--r-record", action="store_true", help="store R's answers beside the tests")
    add("--r-replay", action="store_true", help="use the stored answers, and no R")


def pytest_configure(config: pytest.Config) -> None:
    record, replay = config.getoption("r_record"), config.getoption("r_replay")
    if record and replay:
        raise pytest.UsageError("Give --r-record or --r-replay, not both.")
    patch = pytest.MonkeyPatch()
    config.add_cleanup(patch.undo)
    if (capture := config.pluginmanager.getplugin("capturemanager")) is not None:
        patch.setattr(host, "visible_output", capture.global_and_fixture_disabled)
    if record or replay:
        config.pluginmanager.register(_Recorder(config, replay))


def pytest_report_header(config: pytest.Config) -> list[str]:
    modes = {"r_record": "recording R's answers", "r_replay": "replaying R's answers, with no R"}
    return [f"crossfoot: {words}" for option, words in modes.items() if config.getoption(option)]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    # Properties reach the summary from xdist's workers too.
    usual, host.announce = (
        host.announce,
        lambda text: item.user_properties.append((_PROPERTY, text)),
    )
    try:
        return (yield)
    finally:
        host.announce = usual


def pytest_terminal_summary(terminalreporter: Any) -> None:
    for report in terminalreporter.stats.get("passed", ()):
        for name, text in report.user_properties:
            if name == _PROPERTY:
                terminalreporter.line(f"crossfoot: {report.nodeid}: {text}")


class _Recorder:
    """Gives each test a tape. What tests share has its own, so their order does not matter."""

    def __init__(self, config: pytest.Config, replaying: bool) -> None:
        self._root, self._replaying = config.rootpath, replaying
        self._passed = False

    @contextlib.contextmanager
    def _taping(self, module: Path, owner: str) -> Iterator[None]:
        from crossfoot.parity.recording.storage import recording_path
        from crossfoot.parity.recording.tape import Tape

        tape = Tape(recording_path(module, owner), self._replaying)
        outer, host.tape = host.tape, tape
        try:
            yield
        finally:
            host.tape = outer
            tape.finish(self._passed)

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, Any]:
        with self._taping(
            collector.path if collector.path.is_file() else collector.path / "conftest.py", "import"
        ):
            return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Generator[None, Any, Any]:
        if fixturedef.scope == "function":
            return (yield)
        # A module's or a class's fixture can differ in each. A wider one goes with its own file.
        local = fixturedef.scope in ("module", "class")
        home = self._root / fixturedef.baseid.partition("::")[0]
        module = request.node.path if local else home if home.is_file() else home / "conftest.py"
        within = request.node.nodeid.partition("::")[2] if local else ""
        variant = f"-{request.param_index}" * hasattr(request, "param")
        with self._taping(module, f"fixture-{within}{fixturedef.argname}{variant}"):
            return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, Any]:
        try:
            with self._taping(item.path, item.nodeid.partition("::")[2] or item.name):
                return (yield)
        finally:
            self._passed = False

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
        report = yield
        if call.when == "call":
            self._passed = report.passed
        if call.excinfo and isinstance(call.excinfo.value, RecordingError):
            # The message says all, and an expected failure must not hide it.
            report.longrepr, report.outcome = str(call.excinfo.value), "failed"
            vars(report).pop("wasxfail", None)
        return report
