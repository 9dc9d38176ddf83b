"""Which R to use and how it starts, from the environment and from pyproject.toml."""

import os
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs

from crossfoot.core.errors import SetupError

DEFAULT_R = "4.5"
SYSTEM = "system"
# That of an R on a desktop: letters first, and their case only to break a tie.
DEFAULT_COLLATION = "en_US"
_NAMES = ("r", "packages", "collation", "seed")


@dataclass(frozen=True)
class Settings:
    r: str
    packages: tuple[str, ...]
    cache: Path
    collation: str = DEFAULT_COLLATION
    seed: int = 0
    # The R that pyproject.toml names, whichever one the environment asks for in this run.
    project_r: str | None = None


def load_settings(start: Path | None = None) -> Settings:
    """Those of the project that holds `start`, or else the working directory."""
    file, table = _project_table([*filter(None, [start]), Path.cwd()])
    where = f"[tool.crossfoot] in {file}"
    if unknown := sorted(set(table) - set(_NAMES)):
        raise SetupError(f"{where} has no setting {unknown[0]!r}. It takes {', '.join(_NAMES)}.")

    def setting(name: str, default: str | int, pattern: str, advice: str) -> str:
        variable = f"CROSSFOOT_{name.upper()}"
        override = os.environ.get(variable, "").strip()
        value = override or table.get(name, default)
        typed = override or type(value) is type(default)
        if not (typed and re.fullmatch(pattern, str(value))):
            source = variable if override else f"{name} of {where}"
            raise SetupError(f"{source} is {value!r}. Give {advice}.")
        return str(value)

    versions = f'an R version such as "{DEFAULT_R}", or "{SYSTEM}"'
    version = setting("r", DEFAULT_R, r"(?i)\d+\.\d+(\.\d+)?|system", versions).lower()
    locales = 'a locale such as "en_US" or "sv_SE", or "C"'
    collation = setting("collation", DEFAULT_COLLATION, r"C|[a-z]{2,3}(_[A-Za-z]{2,4})*", locales)
    seed = int(setting("seed", 0, r"-?\d{1,9}", "a whole number of up to nine digits"))

    packages = table.get("packages", [])
    if not isinstance(packages, list) or not all(
        isinstance(name, str) and re.fullmatch(r"[A-Za-z][A-Za-z0-9.]*", name) for name in packages
    ):
        raise SetupError(f'packages of {where} must list R package names, such as ["survival"].')

    cache = os.environ.get("CROSSFOOT_CACHE") or platformdirs.user_cache_dir("crossfoot")
    folder = Path(cache).expanduser().resolve()
    named = str(table["r"]).lower() if "r" in table else None
    return Settings(version, tuple(sorted(set(packages))), folder, collation, seed, named)


def _project_table(starts: list[Path]) -> tuple[Path | None, dict[str, Any]]:
    for folder in (folder for start in starts for folder in (start, *start.parents)):
        file = folder / "pyproject.toml"
        if not file.is_file():
            continue
        try:
            table = tomllib.loads(file.read_text("utf-8-sig")).get("tool", {}).get("crossfoot")
        except (OSError, ValueError) as error:
            raise SetupError(f"Cannot read {file}: {error}") from None
        if isinstance(table, dict):
            return file, table
    return None, {}
