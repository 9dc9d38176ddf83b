"""The pytest plugin. It imports nothing heavy until a test uses R."""

import pytest

from crossfoot.runtimes import host


def pytest_configure(config: pytest.Config) -> None:
    capture = config.pluginmanager.getplugin("capturemanager")
    if capture is not None:
        usual = host.visible_output
        host.visible_output = capture.global_and_fixture_disabled
        config.add_cleanup(lambda: setattr(host, "visible_output", usual))
