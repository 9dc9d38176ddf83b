"""Write a starter file for an exercise."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from crossfoot.commands.exercise_option import BUILT_IN, add_exercise_option, load_exercise
from crossfoot.core.errors import CrossfootError
from crossfoot.core.text import printable
from crossfoot.languages.registry import BY_SUFFIX, LANGUAGES
from crossfoot.processes import shell


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("language", type=str.lower, choices=LANGUAGES)
    parser.add_argument(
        "file", nargs="?", type=Path, help='such as ex1.py, ex1.ipynb or ex1.Rmd; "-" prints it'
    )
    add_exercise_option(parser)


def run(options: Namespace) -> bool:
    from crossfoot.report.templates import notebook, page, template

    language, suffix = LANGUAGES[options.language], options.file and options.file.suffix.lower()
    if suffix in BY_SUFFIX and BY_SUFFIX[suffix] is not language:
        raise CrossfootError(f"{options.file} is no name for a file of {language.name}.")
    write = notebook if suffix == ".ipynb" else page if suffix in (".rmd", ".qmd") else template
    text = write(load_exercise(options.exercise), language)
    is_built_in = options.exercise in BUILT_IN
    stem = options.exercise if is_built_in else f"{Path(options.exercise).stem}_solution"
    path = options.file or Path(stem + language.suffix)
    if str(path) == "-":
        print(text, end="")
        return True
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise CrossfootError(f"{path} exists already, and was left as it is.") from None
    chosen = [] if options.exercise == "ex1" else ["--exercise", options.exercise]
    command = shell.join(["crossfoot", "check", *chosen, str(path)])
    print(printable(f"Wrote {path}. Fill it in, and run: {command}"))
    return True
