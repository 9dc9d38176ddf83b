"""Load an exercise by its name or from its file, and check that it can judge anything."""

import importlib
import runpy
import sys
import traceback
from pathlib import Path

from crossfoot.core.errors import CrossfootError, ExerciseError
from crossfoot.exercises.exercise import Exercise
from crossfoot.exercises.validation import validate

BUILT_IN = ("ex1", "ex2")


def load_exercise(name_or_file: str) -> Exercise:
    """The built-in ones are validated by the tests, so that they load at once."""
    if name_or_file in BUILT_IN:
        module = importlib.import_module(f"crossfoot.exercises.{name_or_file}.exercise")
        exercise: Exercise = module.exercise
        return exercise
    path = Path(name_or_file)
    if not path.is_file() or path.suffix.lower() != ".py":
        choices = ", ".join(BUILT_IN)
        raise ExerciseError(f"An exercise is {choices} or a .py file, and {path} is none of them.")
    try:
        exercise = _run_file(path.resolve())
        validate(exercise)
    except CrossfootError as error:
        raise ExerciseError(f"{path}{_line_in(path, error)}: {error}") from None
    except (Exception, SystemExit) as error:
        told = f"{type(error).__name__}: {error}"
        raise ExerciseError(f"{path}{_line_in(path, error)} cannot be loaded: {told}") from None
    return exercise


def _run_file(path: Path) -> Exercise:
    """As Python would run it, with the modules beside it importable."""
    before = set(sys.modules)
    sys.path.insert(0, str(path.parent))
    try:
        names = runpy.run_path(str(path), run_name="exercise")
    finally:
        sys.path.remove(str(path.parent))
    found = list({id(x): x for x in names.values() if isinstance(x, Exercise)}.values())
    if len(found) != 1:
        raise ExerciseError(f"The file must make one Exercise, and makes {len(found)}.")
    files = (getattr(sys.modules[name], "__file__", None) for name in sys.modules.keys() - before)
    beside = [Path(file) for file in files if file and Path(file).parent == path.parent]
    found[0].private_files[:0] = [path, *sorted(beside)]
    return found[0]


def _line_in(path: Path, error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(path.resolve())]
    return f":{lines[-1]}" if lines else ""
