import json
import os
import shutil
import signal
import socket
import subprocess
import sys

import pytest

from crossfoot import SetupError
from crossfoot.runtimes.bundled import FIXTURES, R_SOURCES
from crossfoot.runtimes.installation import MARKER, locate
from crossfoot.runtimes.settings import DEFAULT_R, load_settings


def test_an_interrupted_install_and_two_at_once_in_a_path_with_spaces(tmp_path, eventually):
    cache = tmp_path / "my home" / "caché"
    version = load_settings().r.replace("system", DEFAULT_R)
    environment = os.environ | {"CROSSFOOT_CACHE": str(cache), "CROSSFOOT_R": version}

    def start():
        return subprocess.Popen(
            [sys.executable, "-m", "crossfoot", "ex1", "--json"],
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    first = start()
    assert eventually(lambda: (cache / f"r-{version}" / "lib").exists(), seconds=900)
    os.killpg(first.pid, signal.SIGKILL)
    first.communicate()
    assert not (cache / f"r-{version}" / MARKER).exists()

    outputs = [process.communicate() for process in [start(), start()]]
    assert [json.loads(printed)["agrees"] for printed, _ in outputs] == [True, True]
    assert sum(f"installing R {version}" in log for _, log in outputs) == 1
    shutil.rmtree(cache)


def test_offline_with_an_empty_cache_is_a_clear_error(crossfoot, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{closed.getsockname()[1]}"
        cut_off = {"HTTPS_PROXY": proxy, "https_proxy": proxy, "NO_PROXY": "", "no_proxy": ""}
        result = crossfoot("ex1", CROSSFOOT_CACHE=tmp_path, CROSSFOOT_R=DEFAULT_R, **cut_off)
    assert result.returncode == 2
    assert "needs a network connection" in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        ({"CROSSFOOT_R": "newest"}, "CROSSFOOT_R is 'newest'"),
        ({"CROSSFOOT_R": "9.9"}, "conda-forge has no R 9.9"),
        ({"CROSSFOOT_R": "system", "PATH": "", "R_HOME": ""}, "needs R on PATH"),
        ({"CROSSFOOT_R": DEFAULT_R, "CROSSFOOT_CACHE": f"{os.devnull}/x"}, "Set CROSSFOOT_CACHE"),
    ],
)
def test_no_r_is_exit_2_with_the_reason(crossfoot, environment, message):
    result = crossfoot("ex1", "--json", **environment)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_the_r_that_runs_is_the_one_asked_for(session):
    asked = load_settings().r
    assert session.describe()["R"].startswith("4." if asked == "system" else asked)


def test_the_project_file_names_r_and_its_packages(tmp_path, monkeypatch):
    monkeypatch.delenv("CROSSFOOT_R", raising=False)
    (tmp_path / "pyproject.toml").write_text('[tool.crossfoot]\nr = "4.4"\npackages = ["zoo"]')
    settings = load_settings(tmp_path / "tests")
    assert (settings.r, settings.packages) == ("4.4", ("zoo",))
    monkeypatch.setenv("CROSSFOOT_R", "4.3")
    assert load_settings(tmp_path).r == "4.3"


@pytest.mark.parametrize("line", ["r = 4.4", 'packages = "zoo"', 'package = ["zoo"]', "r ="])
def test_a_bad_project_file_is_named(tmp_path, monkeypatch, line):
    monkeypatch.delenv("CROSSFOOT_R", raising=False)
    (tmp_path / "pyproject.toml").write_text(f"[tool.crossfoot]\n{line}")
    with pytest.raises(SetupError, match=r"pyproject\.toml"):
        load_settings(tmp_path)


def test_the_r_script_runs_alone_from_any_folder(tmp_path):
    for folder in (R_SOURCES, FIXTURES):
        shutil.copytree(folder, tmp_path / "a checkout" / folder.name)
    found = locate(load_settings())
    command = [found.rscript, tmp_path / "a checkout" / "r" / "ex1.R"]
    printed = subprocess.check_output(command, cwd="/", env=found.environment(), text=True)
    assert "32.0727338775" in printed
    assert "293400.675146" in printed
    assert "293081.4643" in printed.splitlines()[-1]
