"""Where no private R can be had, the user's own is found, or the error says how to get one."""

import os
from pathlib import Path

import pytest

from crossfoot import SetupError
from crossfoot.languages.r.installing import install_marker, installation, own_r
from crossfoot.languages.r.installing.package_advice import missing_package
from crossfoot.languages.settings import load_settings


@pytest.fixture
def locate_among(tmp_path, monkeypatch):
    """On Windows with these versions of R installed, return the version that is chosen."""
    for module in (install_marker, installation, own_r):
        monkeypatch.setattr(module, "IS_WINDOWS", True)
    monkeypatch.setattr(own_r, "find_spec", lambda name: name)
    monkeypatch.delenv("CROSSFOOT_R", raising=False)
    monkeypatch.setenv("CROSSFOOT_CACHE", str(tmp_path / "cache"))

    def locate(*versions):
        for version in filter(str.strip, versions):
            (base := tmp_path / version / "library" / "base").mkdir(parents=True, exist_ok=True)
            (base / "DESCRIPTION").write_text(f"Package: base\nVersion: {version}\n")
        monkeypatch.setattr(own_r, "_homes", lambda: (tmp_path / each for each in versions))
        return installation.locate(load_settings()).r_home.name

    return locate


def test_the_first_r_that_is_new_enough_is_used_unless_a_version_is_named(
    locate_among, monkeypatch
):
    installed = "", "4.4.3", "4.10.0", "4.5.2"
    assert locate_among(*installed) == "4.10.0"
    monkeypatch.setenv("CROSSFOOT_R", "4.5")
    assert locate_among(*installed) == "4.5.2"
    monkeypatch.setenv("CROSSFOOT_R", "system")
    assert locate_among(*installed) == "4.10.0"


@pytest.mark.parametrize(
    ("named", "installed", "message"),
    [
        ("", [], "found no R. .* run: winget install --exact --id RProject.R$"),
        ("", ["4.4.3"], r"needs R 4.5 or newer, and found only R 4.4.3 in .* run: winget install"),
        ("4.5", ["4.6.0"], "name R 4.5, and it found only R 4.6.0 .* CROSSFOOT_R=system"),
        ("4.4", ["4.4.3"], "name R 4.4, but rpy2 needs R 4.5 or newer"),
    ],
)
def test_no_r_that_will_do(locate_among, monkeypatch, named, installed, message):
    monkeypatch.setenv("CROSSFOOT_R", named)
    with pytest.raises(SetupError, match=message):
        locate_among(*installed)


@pytest.mark.usefixtures("locate_among")
def test_a_missing_package_gets_install_packages():
    assert 'Run in R: install.packages("zoo")\n' in missing_package("zoo", load_settings())


def test_r_home_is_the_only_place_if_it_is_set(tmp_path, monkeypatch):
    monkeypatch.setenv("R_HOME", str(tmp_path))
    with pytest.raises(SetupError, match=r"found no R"):
        own_r.find_own_r(None, "")


@pytest.mark.windows
def test_the_registry_leads_to_r(session, monkeypatch):
    home = Path(session.value(session.function("R.home").definition))
    for name in ("R_HOME", "PATH", "LOCALAPPDATA", "ProgramFiles"):
        monkeypatch.setenv(name, "" if name == "R_HOME" else os.devnull)
    assert any(map(home.samefile, filter(Path.exists, own_r._homes())))
