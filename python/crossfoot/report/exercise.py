"""Write the results of `crossfoot ex1` as sentences, as terminal text and as data."""

from dataclasses import asdict
from typing import Any

from crossfoot.exercises.demonstration import Demonstration
from crossfoot.exercises.implementations import Diagnosis
from crossfoot.languages.registry import LANGUAGES
from crossfoot.languages.sessions import describe_versions
from crossfoot.report import terminal
from crossfoot.report.pitfalls import demonstration_data, figures, verdict
from crossfoot.report.steps import print_steps, step_data
from crossfoot.report.text import show_numbers
from crossfoot.showcase.run import FUNCTIONS, ExerciseRun, SpreadConventions

HEADLINE_HEADINGS = ("", "Python", "R")
# Each of the course's two best-known figures has a label, a step, and the decimals to print.
_HEADLINES = (
    ("cost at theta = 0", "profit: cost at theta = 0", 2),
    ("price of 1650 sq ft, 3 bedrooms", "housing: price, normal equation", 1),
)


def headline_rows(exercise: ExerciseRun) -> list[list[str]]:
    rows = []
    for label, name, decimals in _HEADLINES:
        values = (answer.value for answer in exercise.step(name).answers.values())
        texts = ("none" if x is None or x.size != 1 else f"{x.item():.{decimals}f}" for x in values)
        rows.append([label, *texts])
    return rows


def pitfall_line(shown: Demonstration) -> str:
    wrong, right = figures(shown, digits=7)
    result = "caught" if shown.caught else "MISSED"
    return f"{result} {shown.pitfall.name}: {verdict(shown)}, {wrong} for {right}"


def verdict_sentence(exercise: ExerciseRun) -> str:
    steps, shown = exercise.steps, exercise.demonstrations
    caught = f"{sum(d.caught for d in shown)} of {len(shown)} pitfalls were caught."
    if exercise.agrees:
        return f"Python and R agree with the exact referee on all {len(steps)} steps. {caught}"
    counts = {each.name: sum(key in s.guilty for s in steps) for key, each in LANGUAGES.items()}
    blamed = [f"{name} is wrong on {n} of {len(steps)} steps." for name, n in counts.items() if n]
    return " ".join([*blamed, caught])


def diagnosis_sentence(diagnosis: Diagnosis) -> str:
    function = f"{LANGUAGES[diagnosis.language].name}'s {FUNCTIONS[diagnosis.task.name]}() is wrong"
    if diagnosis.explanation is None:
        return f"{function} ({diagnosis.failing.label}). The cause was not identified."
    named = " ".join(
        f"{p.name}. {p.summary} Fix: {p.fix_in(diagnosis.language)}" for p in diagnosis.pitfalls
    )
    return f"{function}: {named} That reproduces it on {diagnosis.explanation.inputs} inputs."


def convention_sentence(convention: SpreadConventions) -> str:
    return (
        "np.std against scale() is a convention, not a mistake. scale()'s standard deviations are "
        f"{show_numbers(convention.factors)} times np.std's, and sqrt(m / (m - 1)) is "
        f"{convention.expected_factor:.10g}. The converged price is the same: "
        f"{convention.price_with_np_std:.6f} with np.std, {convention.price_with_scale:.6f} with "
        "scale()."
    )


def print_exercise(exercise: ExerciseRun, details: bool = False) -> None:
    terminal.say(
        verdict_sentence(exercise) + "\n", terminal.GOOD if exercise.all_well else terminal.BAD
    )
    for diagnosis in exercise.diagnoses:
        terminal.say(diagnosis_sentence(diagnosis) + "\n", terminal.BAD)
    terminal.table(HEADLINE_HEADINGS, headline_rows(exercise), right=(1, 2))
    for shown in exercise.demonstrations:
        terminal.say(pitfall_line(shown), terminal.GOOD if shown.caught else terminal.BAD)
        if details:
            terminal.say(f"{shown.quantity}. Fix: {shown.pitfall.fix_in(None)}", indent=2)
    terminal.say()
    if steps := [step for step in exercise.steps if details or step.guilty]:
        print_steps(steps)
    if details and exercise.convention:
        terminal.say(convention_sentence(exercise.convention) + "\n")
    terminal.say(describe_versions(exercise.versions))
    if not details:
        terminal.say(
            "For every step and each fix, add --details. For pictures, --html report.html."
        )


def exercise_data(exercise: ExerciseRun) -> dict[str, Any]:
    return {
        "agrees": exercise.agrees,
        "versions": exercise.versions,
        "steps": [step_data(step) for step in exercise.steps],
        "causes": [
            {"side": d.language, "role": d.task.name, "pitfalls": [p.name for p in d.pitfalls]}
            for d in exercise.diagnoses
        ],
        "convention": exercise.convention and asdict(exercise.convention),
        "pitfalls": [demonstration_data(shown) for shown in exercise.demonstrations],
    }
