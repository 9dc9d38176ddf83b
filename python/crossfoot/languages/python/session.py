"""Implement `Session` for Python. It runs in the host, since `Pair` is given live functions."""

import linecache
import platform
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from crossfoot.core.summaries import watch_summaries
from crossfoot.languages.functions import hash_of_source
from crossfoot.languages.python.function import UserPythonFunction


class PythonSession:
    def __init__(self) -> None:
        self._functions: list[Callable[..., Any]] = []

    def function(
        self,
        definition: Callable[..., Any],
        folders: Sequence[Path] = (),
        timeout: float | None = None,
    ) -> UserPythonFunction:
        """Wrap the callable `definition` as a `UserFunction`. `folders` and `timeout` are ignored.

        An ordinary call has no time limit, because only ending the host is sure to stop it.
        """
        watch_summaries()
        self._functions.append(definition)
        return UserPythonFunction(definition)

    def function_in(self, source: str, name: str) -> UserPythonFunction:
        module: dict[str, Any] = {"__name__": "source"}
        # The tracer reads a function's lines from this cache.
        file = f"<source {hash_of_source(source.encode())[:8]}>"
        linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
        exec(compile(source, file, "exec"), module)
        return UserPythonFunction(module[name])

    def versions(self) -> dict[str, str]:
        blas = np.show_config("dicts")["Build Dependencies"]["blas"]
        return {
            "python": platform.python_version(),
            "numpy": np.__version__,
            "blas": f"{blas.get('name', 'unknown')} {blas.get('version', '')}".strip(),
        }

    def packages(self) -> list[str]:
        # Only a report needs this, and it is slow to import.
        from crossfoot.languages.python.versions import libraries_used

        return libraries_used(self._functions)

    def close(self) -> None:
        """Do nothing, because a Python session runs in the host and has no worker to end."""
