"""Which R to use, from the environment and from `[tool.crossfoot]` in pyproject.toml."""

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


@dataclass(frozen=True)
class Settings:
    r: str
    packages: tuple[str, ...]
    cache: Path


def load_settings(start: Path | None = None) -> Settings:
    """Those of the project that holds `start`, or else the working directory."""
    file, table = _project_table([*filter(None, [start]), Path.cwd()])
    where = f"[tool.crossfoot] in {file}"
    if unknown := sorted(set(table) - {"r", "packages"}):
        raise SetupError(f"{where} has no setting {unknown[0]!r}. It takes r and packages.")

    override = os.environ.get("CROSSFOOT_R", "").strip().lower()
    version = override or table.get("r", DEFAULT_R)
    if not (isinstance(version, str) and re.fullmatch(r"\d+\.\d+(\.\d+)?|system", version)):
        source = "CROSSFOOT_R" if override else f"r of {where}"
        raise SetupError(
            f'{source} is {version!r}. Give an R version such as "{DEFAULT_R}", or "{SYSTEM}".'
        )

    packages = table.get("packages", [])
    if not isinstance(packages, list) or not all(
        isinstance(name, str) and re.fullmatch(r"[A-Za-z][A-Za-z0-9.]*", name) for name in packages
    ):
        raise SetupError(f'packages of {where} must list R package names, such as ["survival"].')

    cache = os.environ.get("CROSSFOOT_CACHE") or platformdirs.user_cache_dir("crossfoot")
    return Settings(version, tuple(sorted(set(packages))), Path(cache).expanduser().resolve())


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
