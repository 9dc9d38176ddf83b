"""Run pytest on Windows, under Wine. The arguments go to pytest.

The first run sets up Wine, a Windows Python and R in the user's cache. It needs root on Debian or
Ubuntu for x86-64. Each step is done again only if it did not finish; to start afresh, delete the
folder.
"""

import asyncio
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import platformdirs
import rattler

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parents[1]
# Debian 12's Wine cannot import some of crossfoot's dependencies, so this folder has Debian 13.
ROOT = platformdirs.user_cache_path("crossfoot-windows") / "debian"
DEBIAN_PACKAGES = [
    *(f"{compiler}-mingw-w64-ucrt64" for compiler in ("gcc", "g++", "gfortran")),
    *("ca-certificates", "dpkg-dev", "make", "patch", "unzip", "wine", "wine64", "xz-utils"),
]
R_LIBRARIES = ["bzip2", "icu", "liblzma-devel", "libpng", "pcre2", "zlib"]

# The clone and the temporary files are on different drives, in paths with spaces and accents.
CLONE = "Études de cas/crossfoot"
TEMPORARY = "Données temporaires"
VARIABLES = [
    "WINEPATH=C:\\Python;C:\\Python\\Library\\bin",
    "PIP_CERT=Z:/etc/ssl/certs/ca-certificates.crt",
    *(f"{name}={value}" for name, value in os.environ.items() if name.startswith("OPENBLAS_")),
]


def install_debian() -> None:
    if not shutil.which("mmdebstrap"):
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        subprocess.run(["apt-get", "install", "-qq", "mmdebstrap"], check=True)
    shutil.rmtree(ROOT, ignore_errors=True)
    options = ["--variant=apt", f"--include={','.join(DEBIAN_PACKAGES)}"]
    subprocess.run(["mmdebstrap", *options, "trixie", ROOT], check=True)


def install_from_conda_forge(specs: list[str], folder: Path) -> None:
    async def install() -> None:
        name, version = rattler.PackageName("__win"), rattler.Version("10")
        windows = rattler.GenericVirtualPackage(name, version, rattler.BuildString("0"))
        records = await rattler.solve(
            ["conda-forge"],
            specs,
            platforms=["win-64", "noarch"],
            virtual_packages=[windows],
            channel_relations="disabled",
        )
        await rattler.install(
            records, folder, platform=rattler.Subdir("win-64"), show_progress=False
        )

    asyncio.run(install())


def build_r() -> None:
    install_from_conda_forge(R_LIBRARIES, ROOT / "build" / "libraries")
    in_debian("/scripts/build_r.sh")


def install_python() -> None:
    install_from_conda_forge(["python=3.12"], ROOT / "wine" / "drive_c" / "Python")
    (ROOT / "wine" / "dosdevices" / "d:").unlink(missing_ok=True)
    (ROOT / "wine" / "dosdevices" / "d:").symlink_to("../drive_d")
    for name in ("TEMP", "TMP"):
        setting = f"reg add 'HKCU\\Environment' /f /v {name} /d 'C:\\{TEMPORARY}'"
        # Wine saves its registry as its server ends.
        in_debian("sh", "-ec", f"wine {setting}; wineserver --wait")


def copy_project() -> None:
    clone = ROOT / "wine" / "drive_d" / CLONE
    clone.mkdir(parents=True, exist_ok=True)
    for entry in clone.iterdir():
        if entry.name != ".venv":
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=PROJECT, text=True).split("\0"):
        if (PROJECT / name).is_file():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(PROJECT / name, clone / name)
    shutil.rmtree(ROOT / "wine" / "drive_c" / TEMPORARY, ignore_errors=True)
    (ROOT / "wine" / "drive_c" / TEMPORARY).mkdir()


def in_debian(*command: str) -> None:
    # Wine needs a pipe for each standard stream.
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([HERE / "enter.sh", ROOT, *command], **pipes) as process:
        process.stdin.close()
        while output := process.stdout.read1():
            sys.stdout.buffer.write(output)
            sys.stdout.flush()
    if process.returncode:
        raise SystemExit(process.returncode)


def in_clone(*command: str) -> None:
    in_debian("env", "-C", f"/wine/drive_d/{CLONE}", *VARIABLES, *command)


def once(name: str, step: Callable[[], None]) -> None:
    done = ROOT / f"{name}.done"
    if not done.exists():
        ROOT.mkdir(parents=True, exist_ok=True)
        step()
        done.touch()


def main(arguments: list[str]) -> None:
    if os.geteuid():
        raise SystemExit("This needs root, to install Debian 13 in a folder and to run Wine in it.")
    once("debian", install_debian)
    once("r", build_r)
    once("r-packages", lambda: in_debian("/scripts/build_packages.sh"))
    once("python", install_python)
    copy_project()
    once("venv", lambda: in_clone("wine", "python", "-m", "venv", ".venv"))
    in_clone("wine", ".venv/Scripts/pip.exe", "install", "--quiet", ".[test]")
    in_clone("/scripts/run_tests.sh", *arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
