"""Stand-ins for what a script reaches for: plots, prompts, pauses, absent packages, its files."""

import builtins
import importlib
import os
import re
import sys
from collections.abc import Callable, Iterator
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from crossfoot.grading.worker.python_legacy import note

DATA_FOLDER = "data"
_DISPLAY = {"matplotlib", "mpl_toolkits", "seaborn", "plotly", "bokeh", "IPython", "ipywidgets"}
_PLOTTING = (
    "plot scatter show figure xlabel ylabel title legend contour subplot subplots hist grid xlim "
    "ylim axis draw pause savefig ion clf display get_ipython"
)
# These only wrap a loop or a function, to show progress or to compile it.
_WRAPPERS = {"tqdm", "tqdm_notebook", "jit", "njit"}


class Inert:
    """Takes any call, attribute or index, and does nothing."""

    def __init__(self, name: str = "") -> None:
        self._name = name

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return _PLOTTING.split()
        if name.startswith("__"):
            raise AttributeError(name)
        return Inert(name)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self._name == "trange":
            return range(*args)
        if self._name in _WRAPPERS:
            return args[0] if args and not isinstance(args[0], str) else self
        return self

    def __getitem__(self, key: Any) -> Any:
        return self

    def __setitem__(self, key: Any, value: Any) -> None:
        pass

    def __iter__(self) -> Iterator[Any]:
        return iter((self, self))

    def __float__(self) -> float:
        return float("nan")

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *_: object) -> None:
        pass


class Deferred:
    """A package that is imported when first used: most are slow, and only the script needs them."""

    def __init__(self, module: str, path: tuple[str, ...]) -> None:
        self._module, self._path = module, path

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return Deferred(self._module, (*self._path, name))

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        try:
            importlib.import_module(self._module)
            found: Any = importlib.import_module(self._path[0])
            for depth, name in enumerate(self._path[1:], 2):
                dotted = ".".join(self._path[:depth])
                found = getattr(found, name, None) or importlib.import_module(dotted)
        except Exception:
            note(f"{self._module} is neither installed nor part of the solution", "absent")
            return Inert()
        return found(*args, **kwargs)


def importer(local: Callable[[str], ModuleType | None]) -> Callable[..., Any]:
    """An `__import__` that looks among the solution's files with `local`."""

    def learner_import(name: str, _globals: Any, _locals: Any, wanted: Any, level: int) -> Any:
        parts = name.split(".")
        top = parts[0]
        if top == "pylab":
            return SimpleNamespace(**pylab_names())
        if not level and (top in ("numpy", "pandas") or top in sys.stdlib_module_names):
            return builtins.__import__(name, {}, {}, wanted)
        if (module := local(parts[-1])) is not None:
            found: Any = module
            for part in () if wanted else reversed(parts[1:]):
                found = SimpleNamespace(**{part: found})
            return found
        members = {member: local(member) for member in wanted or ()}
        if members and all(members.values()):
            return SimpleNamespace(**members)
        if top in _DISPLAY or top in ("tqdm", "numba"):
            return Inert()
        if wanted and "*" in wanted:
            return builtins.__import__(name, {}, {}, wanted)
        return Deferred(name, tuple(parts) if wanted else (top,))

    return learner_import


def pylab_names() -> dict[str, Any]:
    numeric = {name: getattr(module, name) for module in (np, np.linalg) for name in vars(module)}
    public = {name: value for name, value in numeric.items() if not name.startswith("_")}
    for shadowing in ("max", "min", "round", "abs", "bool", "pow"):
        public.pop(shadowing, None)
    return public | dict.fromkeys([*_PLOTTING.split(), "plt"], Inert()) | {"np": np}


def quiet_builtins() -> dict[str, Any]:
    def nothing(*args: Any, **kwargs: Any) -> str:
        return ""

    def learner_open(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        return open(_data_file(file) if "r" in mode else file, mode, *args, **kwargs)

    quiet = dict.fromkeys(("print", "input", "raw_input", "help", "breakpoint"), nothing)
    return quiet | {"open": learner_open, "display": Inert(), "get_ipython": Inert()}


def install() -> None:
    for module, names in ((np, ("loadtxt", "genfromtxt")), (pd, ("read_csv", "read_table"))):
        for name in names:
            setattr(module, name, _reading(getattr(module, name)))
    sys.argv = ["script.py", "ex1data1.txt"]
    modules: Any = sys.modules
    modules["time"].sleep = modules["os"].chdir = lambda _: None
    for kind in (pd.DataFrame, pd.Series):
        setattr(kind, "plot", Inert())  # noqa: B010


def _reading(read: Callable[..., Any]) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        source = args[0] if args else kwargs.pop("fname", None) or kwargs.pop("filepath_or_buffer")
        return read(_data_file(source), *args[1:], **kwargs)

    return call


def _data_file(source: Any) -> Any:
    """The solution's own file of that name, or else the course's table that the name suggests."""
    if not isinstance(source, str | os.PathLike):
        return source
    name = re.split(r"[\\/]", os.fspath(source))[-1]
    if os.path.isfile(own := os.path.join(DATA_FOLDER, name)):
        return own
    if not re.search(r"(?i)\.(txt|csv|dat)$", name) or os.path.isfile(source):
        return source
    return os.path.join(DATA_FOLDER, f"ex1data{2 if re.search('(?i)2|hous', name) else 1}.txt")
