"""Say how to get an R package that is missing. It never uses the network."""

from collections.abc import Sequence
from pathlib import Path

from crossfoot.runtimes.settings import SYSTEM, Settings

# The R packages that conda-forge had at the last installation, one a line.
_LIST = "conda-forge-packages.txt"
_SETTING = "packages under [tool.crossfoot] in pyproject.toml"


def conda_name(package: str) -> str:
    return f"r-{package.lower()}"


def remember(cache: Path, conda_names: list[str]) -> None:
    unfinished = cache / f"{_LIST}.new"
    unfinished.write_text("\n".join(sorted(n for n in conda_names if n.startswith("r-"))), "utf-8")
    unfinished.replace(cache / _LIST)


def missing_package(name: str, settings: Settings) -> str:
    """For a package that R code asked for."""
    if settings.r == SYSTEM:
        return (
            f"The R package {name} is not in your own R, which does not use {_SETTING}. "
            f"For a package from CRAN or Bioconductor, run in R: {_install_command([name])}"
        )
    missing = f"The R package {name} is not installed."
    for listed in settings.packages:
        if listed != name and listed.lower() == name.lower():
            return f"{missing} Check its capitals: {_SETTING} has {listed}."
    offered = _on_conda_forge(name, settings.cache)
    if offered is None:
        return (
            f"{missing} If it is from CRAN, add it to {_SETTING}. If it is from Bioconductor, or "
            f"conda-forge lacks it, {_use_own_r([name])}"
        )
    if offered:
        return (
            f'{missing} To install it, put packages = ["{name}"] under [tool.crossfoot] in '
            "pyproject.toml."
        )
    return (
        f"{missing} conda-forge does not have it, so [tool.crossfoot] cannot add it. "
        f"If the name is right, {_use_own_r([name])}"
    )


def cannot_install(lacking: list[str], packages: list[str], version: str, cache: Path) -> str:
    """For a project's packages, of which those in `lacking` cannot be had even alone."""
    if not lacking:
        return (
            f"conda-forge cannot install {', '.join(packages)} together with R {version}. "
            f"Shorten {_SETTING}, or {_use_own_r(packages)}"
        )
    reasons = [
        f"conda-forge has the R package {name}, but not for R {version} on this system."
        if _on_conda_forge(name, cache)
        else f"conda-forge does not have the R package {name}."
        for name in lacking
    ]
    return (
        f"{' '.join(reasons)} Take {', '.join(lacking)} out of {_SETTING}, or {_use_own_r(lacking)}"
    )


def _on_conda_forge(name: str, cache: Path) -> bool | None:
    """None if the cache has no list."""
    try:
        return conda_name(name) in (cache / _LIST).read_text("utf-8").split()
    except (OSError, ValueError):
        return None


def _use_own_r(names: Sequence[str]) -> str:
    return f"set CROSSFOOT_R=system to use your own R, and run there: {_install_command(names)}"


def _install_command(names: Sequence[str]) -> str:
    """BiocManager installs from CRAN too, so nobody needs to know where a package lives."""
    quoted = ", ".join(f'"{name}"' for name in names)
    argument = quoted if len(names) == 1 else f"c({quoted})"
    return f'install.packages("BiocManager"); BiocManager::install({argument})'
