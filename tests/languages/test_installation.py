import base64
import contextlib
import hashlib
import http.server
import io
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tarfile
import threading
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from crossfoot import SetupError
from crossfoot.course.bundled import FIXTURES, R_SOURCES
from crossfoot.languages import host
from crossfoot.languages.r.definition import RDefinition
from crossfoot.languages.r.installing import own_r
from crossfoot.languages.r.installing.conda_config import find_mirrors
from crossfoot.languages.r.installing.install_marker import MARKER, NO_BUILD, uses_own_r
from crossfoot.languages.r.installing.installation import locate
from crossfoot.languages.r.installing.package_advice import missing_package
from crossfoot.languages.r.session import RSession
from crossfoot.languages.settings import DEFAULT_R, Settings, load_settings

PUBLIC = "https://public.example/conda-forge"
MIRROR = "https://mirror.example"


@pytest.fixture
def offline():
    """Variables that send every request to a closed port."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{closed.getsockname()[1]}"
        proxies = dict.fromkeys(["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"], proxy)
        yield proxies | {"NO_PROXY": "", "no_proxy": ""}


@pytest.fixture
def home(tmp_path, monkeypatch, offline):
    """A new user, who has no conda settings and reaches only this machine."""
    for name in list(os.environ):
        if name.startswith(("CONDA", "MAMBA", "XDG_")):
            monkeypatch.delenv(name)
    for name, value in (offline | {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}).items():
        monkeypatch.setenv(name, value)
    # Or the installer's output would pass capfd by.
    monkeypatch.setattr(host, "visible_output", contextlib.nullcontext)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


def write_package(folder, name, version, depends):
    """A conda package of one file, which holds the path that it is installed for."""
    record = {"name": name, "version": version, "build": "0", "build_number": 0}
    record |= {"depends": depends, "subdir": "noarch"}
    path = {"_path": f"bin/{name}", "path_type": "hardlink"}
    path |= {"prefix_placeholder": "/placeholder", "file_mode": "text"}
    files = {
        "info/index.json": json.dumps(record),
        "info/paths.json": json.dumps({"paths_version": 1, "paths": [path]}),
        f"bin/{name}": "/placeholder",
    }
    file = folder / f"{name}-{version}-0.tar.bz2"
    with tarfile.open(file, "w:bz2") as archive:
        for member, text in files.items():
            entry = tarfile.TarInfo(member)
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return file.name, record | {"sha256": hashlib.sha256(file.read_bytes()).hexdigest()}


@pytest.fixture
def mirror(tmp_path, home):
    """A small conda-forge on this machine, which the user's .condarc names."""
    root = tmp_path / "mirror"
    folder = root / "conda-forge" / "noarch"
    folder.mkdir(parents=True)
    packages = dict(
        write_package(folder, *package)
        for package in [
            ("r-base", "4.5.0", ["__unix"]),
            ("r-mass", "1", []),
            ("rpy2", "3.6", []),
            ("python", "3.12.0", []),
            ("r-r6", "1", []),
            ("r-dated", "1", ["r-base <4"]),
            ("r-sandwich", "3.0_2", ["r-base >=4.2,<4.3.0a0", "r-r6"]),
            ("r-sandwich", "3.1_0", ["r-base >=4.5,<4.6.0a0"]),
            ("r-sandwich", "3.1_1", ["r-base >=4.5,<4.6.0a0"]),
            ("r-sandwich", "4.0_0", ["r-base >=4.6,<4.7.0a0"]),
        ]
    )
    info = {"subdir": "noarch", "channel_relations": {"base": "../other"}}
    (folder / "repodata.json").write_text(json.dumps({"info": info, "packages": packages}))
    state = SimpleNamespace(root=root, asked=[], login=None, token="")

    class Handler(http.server.SimpleHTTPRequestHandler):
        def send_head(self):
            state.asked.append(self.path)
            login = state.login and f"Basic {base64.b64encode(state.login.encode()).decode()}"
            if self.headers["Authorization"] != login or not self.path.startswith(state.token):
                return self.send_error(401)
            self.path, self.directory = self.path.removeprefix(state.token), str(root)
            return super().send_head()

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        state.host = f"127.0.0.1:{server.server_port}"
        (home / ".condarc").write_text(f"channel_alias: http://{state.host}\nchannels: [other]")
        yield state
        server.shutdown()


def install(cache, *packages):
    """Install from the small conda-forge, check the result, and return its folder."""
    python = locate(Settings("4.5", packages, cache)).python
    assert python.read_text() == str(python.parents[1])
    return python.parents[1].resolve()


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.mark.unix
@pytest.mark.slow
def test_an_install_is_interrupted_run_twice_at_once_and_moved(tmp_path, eventually, offline):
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

    moved = cache.rename(tmp_path / "another place")
    environment |= offline | {"CROSSFOOT_CACHE": str(moved)}
    printed, log = start().communicate()
    assert printed, log
    assert json.loads(printed)["agrees"]
    shutil.rmtree(moved)


@pytest.mark.unix
def test_offline_with_an_empty_cache_is_a_clear_error(crossfoot, tmp_path, home):
    result = crossfoot("ex1", CROSSFOOT_CACHE=tmp_path, CROSSFOOT_R=DEFAULT_R)
    assert result.returncode == 2
    assert "needs a network connection" in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        ({"CROSSFOOT_R": "newest"}, "CROSSFOOT_R is 'newest'"),
        ({"CROSSFOOT_R": "9.9"}, "R 9.9"),
        ({"CROSSFOOT_R": "system", "R_HOME": os.devnull}, "found no R"),
        pytest.param(
            {"CROSSFOOT_R": DEFAULT_R, "CROSSFOOT_CACHE": f"{os.devnull}/x"},
            "Set CROSSFOOT_CACHE",
            marks=pytest.mark.unix,
        ),
    ],
)
def test_no_r_is_exit_2_with_the_reason(crossfoot, environment, message):
    result = crossfoot("ex1", "--json", **environment)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_the_r_that_runs_is_the_one_asked_for(session):
    settings = load_settings()
    is_any = settings.r == "system" or (uses_own_r(settings) and not settings.is_r_named)
    assert session.describe()["R"].startswith("4." if is_any else settings.r)


def test_the_project_file_names_r_and_its_packages(tmp_path, monkeypatch):
    monkeypatch.delenv("CROSSFOOT_R", raising=False)
    (tmp_path / "pyproject.toml").write_text('[tool.crossfoot]\nr = "4.4"\npackages = ["zoo"]')
    settings = load_settings(tmp_path / "tests")
    assert (settings.r, settings.packages) == ("4.4", ("zoo",))
    monkeypatch.setenv("CROSSFOOT_R", "4.3")
    assert load_settings(tmp_path).r == "4.3"


@pytest.mark.parametrize(
    "line",
    [
        "r = 4.4",
        'packages = "zoo"',
        'package = ["zoo"]',
        "r =",
        "packages = [1]",
        'packages = ["zoo>=1.8"]',
        'packages = ["zoo==1.8", "zoo==1.9"]',
    ],
)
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


@pytest.mark.unix
@pytest.mark.parametrize("name", ["elsewhere", "with a space"])
def test_a_moved_cache_needs_no_network_and_can_move_back(tmp_path, home, mirror, name):
    first = install(tmp_path / "cache", "R6")
    before = contents(first)
    (home / ".condarc").unlink()
    moved = (tmp_path / "cache").rename(tmp_path / name)
    rebuilt = install(moved, "R6")
    assert rebuilt.parent == moved
    (rebuilt / "seen").touch()
    assert (install(moved, "R6") / "seen").exists()
    install(moved.rename(tmp_path / "third"), "R6")
    assert install((tmp_path / "third").rename(tmp_path / "cache"), "R6") == first
    assert contents(first) == before


@pytest.mark.unix
def test_a_read_only_copy_is_used_and_left_as_it_is(tmp_path, home, mirror):
    install(tmp_path / "cache")
    (home / ".condarc").unlink()
    copy = shutil.copytree(tmp_path / "cache", tmp_path / "copy")
    shutil.rmtree(tmp_path / "cache")
    before = contents(copy)
    subprocess.run(["chmod", "-R", "a-w", copy], check=True)
    assert install(copy).is_relative_to(home)
    assert contents(copy) == before
    subprocess.run(["chmod", "-R", "u+w", copy], check=True)


@pytest.mark.unix
@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("downloads/packages/r-base-*/bin/r-base", None, None),
        ("r-4.5/conda-meta/r-base-*", '"noarch"', '"win-64"'),
        ("r-4.5/conda-meta/r-base-*", "__unix", "__win"),
        ("r-4.5/conda-meta/r-base-*", "{", ""),
    ],
)
def test_a_copy_that_cannot_be_used_is_kept_and_mended_online(tmp_path, mirror, file, old, new):
    install(tmp_path / "cache")
    moved = (tmp_path / "cache").rename(tmp_path / "moved")
    (damaged,) = moved.glob(file)
    if old:
        damaged.write_text(damaged.read_text().replace(old, new))
    else:
        damaged.unlink()
    before = contents(moved / "r-4.5")
    mirror.login = "nobody:knows"
    with pytest.raises(SetupError, match="Copy the whole cache again"):
        install(moved)
    assert contents(moved / "r-4.5") == before
    mirror.login = None
    install(moved)


@pytest.mark.unix
def test_only_conda_forge_is_asked_of_the_mirror(tmp_path, mirror):
    install(tmp_path / "cache")
    assert {path.split("/")[1] for path in mirror.asked} == {"conda-forge"}


@pytest.mark.unix
def test_the_next_mirror_is_tried_and_may_be_a_folder(tmp_path, home, mirror):
    urls = [f"http://{mirror.host}/absent", (mirror.root / "conda-forge").as_uri()]
    (home / ".mambarc").write_text(json.dumps({"mirrored_channels": {"conda-forge": urls}}))
    install(tmp_path / "cache")
    assert {path.split("/")[1] for path in mirror.asked} == {"absent"}
    shutil.rmtree(mirror.root)
    install((tmp_path / "cache").rename(tmp_path / "moved"))


@pytest.mark.unix
@pytest.mark.parametrize(
    ("url", "login", "token"),
    [
        ("http://me:s3cret%40@{}", "me:s3cret@", ""),
        ("http://{}/t/s3cret", None, "/t/s3cret"),
        ("http://{}/s3cret/team", None, "/s3cret/team"),
        ("http://{}", "filed:s3cret", ""),
    ],
    ids=["password", "token", "path", "netrc"],
)
def test_a_mirror_gets_its_secret_and_nothing_else_does(
    tmp_path, home, mirror, capfd, url, login, token
):
    (home / ".condarc").write_text(f"channel_alias: {url.format(mirror.host)}")
    if login:
        (home / ".netrc").write_text("machine 127.0.0.1 login filed password s3cret")
        (home / ".netrc").chmod(0o600)
    mirror.login = "nobody:knows"
    with pytest.raises(SetupError, match=rf"{mirror.host} \(channel_alias in .*condarc") as refused:
        install(tmp_path / "cache")
    mirror.login, mirror.token = login, token
    install(tmp_path / "cache")
    printed = "".join(capfd.readouterr())
    assert f"conda-forge is at http://{mirror.host} " in printed
    assert "s3cret" not in printed + str(refused.value)
    assert not any(b"s3cret" in data for data in contents(tmp_path / "cache").values())


@pytest.mark.unix
@pytest.mark.parametrize(
    "settings",
    [
        {".condarc": f"channel_alias: {MIRROR}/"},
        {".conda/condarc.d/a.yml": f"custom_channels:\n  conda-forge: {MIRROR}"},
        {".config/conda/.condarc": f"channels: [{MIRROR}/other, {MIRROR}/conda-forge/linux-64/]"},
        {".condarc": f"default_channels: [{MIRROR}/main, {MIRROR}/conda-forge]"},
        {".condarc": f"custom_multichannels: {{conda-forge: [{MIRROR}/conda-forge, other]}}"},
        {".mambarc": f"mirrored_channels: {{conda-forge: [{MIRROR}/conda-forge]}}"},
        {"CONDARC": "~/own.yml", "own.yml": "channel_alias: ${PLACE}", "PLACE": MIRROR},
        {"CONDA_EXE": "~/base/bin/conda", "base/.condarc": f"channel_alias: {MIRROR}"},
        {"CONDA_CHANNELS": f"other,{MIRROR}/conda-forge"},
        {"MAMBA_CUSTOM_CHANNELS": f"{{conda-forge: {MIRROR}}}"},
        {"CONDA_CHANNEL_ALIAS": MIRROR, ".condarc": "channel_alias: https://no.example"},
        {".condarc": f"channel_alias: {MIRROR}", ".conda/condarc": "channel_alias: file:///no"},
        {".condarc": f"channel_alias: file:///no\ncustom_channels: {{conda-forge: {MIRROR}}}"},
        {".condarc": f"channel_alias: {MIRROR}\nmirrored_channels: {{conda-forge: [{PUBLIC}]}}"},
    ],
)
def test_the_ways_to_name_a_mirror(home, monkeypatch, settings):
    for name, text in settings.items():
        if name.isupper():
            monkeypatch.setenv(name, text)
        else:
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(text)
    assert [found.url for found in find_mirrors(PUBLIC)] == [f"{MIRROR}/conda-forge"]


@pytest.mark.unix
@pytest.mark.parametrize(
    "text",
    [
        "",
        f"channels: [conda-forge, {MIRROR}/other, {MIRROR}/conda-forge/label/dev]",
        f"custom_channels: {{other: {MIRROR}}}",
        f"channels: [{PUBLIC}]\nchannel_alias: {MIRROR}",
    ],
)
def test_settings_that_name_no_mirror(home, text):
    (home / ".condarc").write_text(text)
    assert find_mirrors(PUBLIC) == []


@pytest.mark.unix
@pytest.mark.parametrize(
    "text",
    [
        b"channels: [https://me:s3cret@mirror.example",
        b"- s3cret",
        b"\xff s3cret",
        b"channels: s3cret",
        b"channels: [{s3cret: 1}]",
        b"channel_alias: me:s3cret@mirror.example",
        b"channel_alias: https://me:s3cret/x@mirror.example",
    ],
)
def test_a_broken_condarc_is_named_and_not_quoted(tmp_path, home, capfd, text):
    (home / ".condarc").write_bytes(text)
    with pytest.raises(SetupError, match=r"\.condarc") as broken:
        install(tmp_path / "cache")
    assert "s3cret" not in str(broken.value) + "".join(capfd.readouterr())


def publish(mirror, packages):
    """Make the small conda-forge list only `packages`, each a name, a version and its needs."""
    folder = mirror.root / "conda-forge" / "noarch"
    listed = dict(write_package(folder, *package) for package in packages)
    (folder / "repodata.json").write_text(json.dumps({"packages": listed}))


@pytest.mark.unix
def test_the_exit_status_tells_a_system_with_no_r_from_other_failures(tmp_path, home, mirror):
    def status(version):
        installer = [sys.executable, "-m", "crossfoot.languages.r.installing.installer"]
        places = [tmp_path, tmp_path / "r", tmp_path / "r", ""]
        return subprocess.run([*installer, *places, version], capture_output=True).returncode

    assert status("9.9") == 1
    publish(mirror, [("r-base", "4.5.0", []), ("r-mass", "1", []), ("python", "3.12.0", [])])
    assert status("4.5") == NO_BUILD
    urls = [f"http://{mirror.host}/absent", f"http://{mirror.host}/conda-forge"]
    (home / ".mambarc").write_text(json.dumps({"mirrored_channels": {"conda-forge": urls}}))
    assert status("4.5") == 1


@pytest.mark.unix
def test_an_installed_r_is_used_where_conda_forge_has_none(tmp_path, mirror, monkeypatch):
    publish(mirror, [("python", "3.12.0", [])])
    (base := tmp_path / "R" / "library" / "base").mkdir(parents=True)
    (base / "DESCRIPTION").write_text("Version: 4.6.1")
    monkeypatch.setenv("R_HOME", str(tmp_path / "R"))
    settings = Settings("4.5", (), tmp_path / "cache", is_r_named=False)
    monkeypatch.setattr(own_r, "find_spec", lambda name: None)
    with pytest.raises(SetupError, match=r'conda-forge has no R .* pip install ".\[system-r\]"'):
        locate(settings)
    mirror.asked.clear()
    monkeypatch.setattr(own_r, "find_spec", lambda name: name)
    assert (locate(settings).r_home, mirror.asked) == (tmp_path / "R", [])
    assert "install.packages" in missing_package("R6", settings)
    with pytest.raises(SetupError, match=r"name R 4\.5, and it found only R 4\.6\.1"):
        locate(replace(settings, is_r_named=True))


def names_in(folder):
    return {record.stem.rsplit("-", 2)[0] for record in (folder / "conda-meta").glob("*.json")}


@pytest.mark.unix
@pytest.mark.parametrize(
    ("needs_of_r", "compilers", "libraries"),
    [
        (
            ["clang_osx-arm64 >=1", "clangxx_osx-arm64>=1", "gfortran_osx-arm64", "llvm-openmp"],
            {
                "clang_osx-arm64": ["clang 1.*", "cctools_osx-arm64"],
                "clangxx_osx-arm64": ["clang_osx-arm64", "libcxx-devel"],
                "gfortran_osx-arm64": ["clang", "libgfortran"],
                "clang": ["libllvm19", "llvm-openmp"],
                "cctools_osx-arm64": ["libllvm19"],
                "libllvm19": ["libcxx"],
                "libcxx-devel": ["libcxx"],
            },
            {"llvm-openmp": [], "libgfortran": ["libcxx >=1"], "libcxx": []},
        ),
        (
            ["gcc_linux-aarch64", "gxx_impl_linux-aarch64", "gfortran_impl_linux-aarch64"],
            {
                "gcc_linux-aarch64": ["sysroot_linux-aarch64"],
                "gxx_impl_linux-aarch64": ["libgcc"],
                "gfortran_impl_linux-aarch64": ["libgfortran"],
                "sysroot_linux-aarch64": [],
            },
            {"libgfortran": ["libgcc"], "libgcc": []},
        ),
    ],
    ids=["macOS", "Linux"],
)
def test_compilers_are_left_out_and_the_libraries_that_r_needs_stay(
    tmp_path, mirror, needs_of_r, compilers, libraries
):
    others = {"r-mass": ["libgfortran"]} | compilers | libraries
    publish(
        mirror,
        [("r-base", "4.5.0", needs_of_r), ("rpy2", "3.6", []), ("python", "3.12.0", [])]
        + [(name, "1", needs) for name, needs in others.items()],
    )
    assert names_in(install(tmp_path / "cache")) == {
        "r-base",
        "r-mass",
        "rpy2",
        "python",
        *libraries,
    }


@pytest.mark.unix
def test_python_is_any_that_rpy2_was_built_for_and_that_the_worker_runs_on(tmp_path, mirror):
    packages = [("r-base", "4.5.0", []), ("r-mass", "1", [])]
    packages += [("python", version, []) for version in ("3.10.0", "3.12.0", "3.13.0")]
    packages += [("rpy2", "3.7", ["python 3.10.*"]), ("rpy2", "3.6", ["python 3.13.*"])]
    publish(mirror, packages)
    assert (install(tmp_path / "cache") / "conda-meta" / "python-3.13.0-0.json").exists()


@pytest.mark.unix
def test_the_packages_that_cannot_be_installed_are_named(tmp_path, mirror):
    with pytest.raises(SetupError) as failed:
        install(tmp_path / "cache", "DESeq2", "R6", "dated")
    message = str(failed.value)
    assert "does not have the R package DESeq2" in message
    assert "has the R package dated, but not for R 4.5" in message
    assert "CROSSFOOT_R=system" in message
    assert 'BiocManager::install(c("dated", "DESeq2"))' in message
    assert "R6" not in message


@pytest.mark.unix
def test_the_advice_for_a_missing_package_fits_where_it_can_be_had(tmp_path, mirror):
    def advice(name, r="4.5", packages=(), cache=tmp_path / "cache"):
        return missing_package(name, Settings(r, packages, cache))

    install(tmp_path / "cache")
    mirror.asked.clear()
    assert 'packages = ["R6"]' in advice("R6")
    assert "has R6" in advice("r6", packages=("R6",))
    no_list = advice("limma", cache=Path(os.devnull))
    for message in (advice("limma"), no_list, advice("limma", "system")):
        assert 'BiocManager::install("limma")' in message
        assert "packages = " not in message
    assert "CROSSFOOT_R=system" in advice("limma")
    assert "If it is from CRAN, add it" in no_list
    assert mirror.asked == []


@pytest.mark.parametrize("entry", ["sandwich==3.0.2", "sandwich==3.0-2", " sandwich == 3.0_2"])
def test_a_pin_has_one_spelling(tmp_path, entry):
    (tmp_path / "pyproject.toml").write_text(f'[tool.crossfoot]\npackages = ["{entry}"]')
    assert load_settings(tmp_path).packages == ("sandwich==3.0.2",)


@pytest.mark.unix
def test_a_pin_is_installed_also_from_a_build_for_an_older_r(tmp_path, mirror):
    def installed(entry):
        records = (install(tmp_path / "cache", entry) / "conda-meta").glob("r-[rs]*.json")
        return sorted(record.stem for record in records)

    assert installed("sandwich") == ["r-sandwich-3.1_1-0"]
    assert installed("sandwich==3.1.0") == ["r-sandwich-3.1_0-0"]
    assert installed("sandwich==3.0.2") == ["r-r6-1-0", "r-sandwich-3.0_2-0"]
    for missing in ("3.1.9", "4.0.0"):
        with pytest.raises(SetupError, match=r"For that R it has 3\.0\.2, 3\.1\.0, 3\.1\.1\. "):
            installed(f"sandwich=={missing}")


def test_each_session_checks_the_pins(session):
    version = session.describe()["R"]

    def absolute(entry):
        with RSession(replace(load_settings(), packages=(entry,))) as pinned:
            return pinned.value(RDefinition("abs"), -1)

    assert absolute(f"stats=={version}") == 1
    with pytest.raises(SetupError, match=f"pins stats==3.6.1, and .* has stats {version}"):
        absolute("stats==3.6.1")
