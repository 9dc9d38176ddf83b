"""Write a handout: a notebook and an R Markdown file that check each task, and the data."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from crossfoot.commands.exercise_option import BUILT_IN, add_exercise_option, load_exercise
from crossfoot.core.errors import CrossfootError
from crossfoot.core.text import printable
from crossfoot.languages.registry import PYTHON, R
from crossfoot.processes import shell

PRACTICE = "practice.json"


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="the folder to write, such as week1")
    add_exercise_option(parser)
    add("--hints", choices=("verdict", "where", "fix"), default="fix", help="how much to give away")


def run(options: Namespace) -> bool:
    from crossfoot.exercises.practice import practice_text
    from crossfoot.report.templates import notebook, page

    exercise, stem = load_exercise(options.exercise), Path(options.exercise).stem
    if exercise.is_practice:
        raise CrossfootError("A handout is made from the exercise's own file, not a practice file.")
    built_in = options.exercise if options.exercise in BUILT_IN else None
    texts = {
        f"{stem}.ipynb": notebook(exercise, PYTHON, PRACTICE),
        f"{stem}.Rmd": page(exercise, R, PRACTICE),
        R.check_file.name: R.check_file.read_text("utf-8"),
        PRACTICE: practice_text(exercise, built_in, options.hints),
    }
    if taken := sorted(texts.keys() & exercise.data_files().keys()):
        raise CrossfootError(f"The handout needs the name of the data file {taken[0]}. Rename it.")
    contents = {name: text.encode() for name, text in texts.items()} | exercise.data_files()
    files = {options.folder / name: content for name, content in contents.items()}
    for path, content in files.items():
        if path.is_symlink() or (path.exists() and path.read_bytes() != content):
            raise CrossfootError(f"{path} exists already, so nothing was written.")
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    command = shell.join(["crossfoot", "check", "--exercise", options.exercise])
    print(printable(f"Wrote {options.folder}: {', '.join(contents)}.\nGrade with: {command} PATH"))
    return True
