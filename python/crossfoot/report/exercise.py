"""The results of `crossfoot ex1`, as sentences, terminal text and data."""

from dataclasses import asdict
from typing import Any

from crossfoot.exercises.ex1.pitfalls.diagnosis import Diagnosis
from crossfoot.exercises.ex1.pitfalls.probes import FUNCTIONS
from crossfoot.exercises.ex1.run import Convention, Exercise
from crossfoot.exercises.ex1.sides import LANGUAGE_NAMES
from crossfoot.report import terminal
from crossfoot.report.pitfalls import demonstration_data, figures
from crossfoot.report.steps import print_steps, step_data
from crossfoot.report.text import show_numbers
from crossfoot.runtimes.versions import describe_versions


def verdict_sentence(exercise: Exercise) -> str:
    steps, shown = exercise.steps, exercise.demonstrations
    caught = f"{sum(d.caught for d in shown)} of {len(shown)} pitfalls were caught."
    if exercise.agrees:
        return f"Python and R agree with the exact referee on all {len(steps)} steps. {caught}"
    counts = {name: sum(side in s.guilty for s in steps) for side, name in LANGUAGE_NAMES.items()}
    blamed = [f"{name} is wrong on {n} of {len(steps)} steps." for name, n in counts.items() if n]
    return " ".join([*blamed, caught])


def diagnosis_sentence(diagnosis: Diagnosis) -> str:
    function = f"{LANGUAGE_NAMES[diagnosis.language]}'s {FUNCTIONS[diagnosis.role][0]}() is wrong"
    if diagnosis.explanation is None:
        return f"{function} ({diagnosis.failing.label}). The cause was not identified."
    named = " ".join(f"{p.name}. {p.summary} Fix: {p.fix}" for p in diagnosis.pitfalls)
    return f"{function}: {named} That reproduces it on {diagnosis.explanation.inputs} inputs."


def convention_sentence(convention: Convention) -> str:
    return (
        "np.std against scale() is a convention, not a mistake. scale()'s standard deviations are "
        f"{show_numbers(convention.factors)} times np.std's, and sqrt(m / (m - 1)) is "
        f"{convention.expected_factor:.10g}. The converged price is the same: "
        f"{convention.price_with_np_std:.6f} with np.std, {convention.price_with_scale:.6f} with "
        "scale()."
    )


def print_exercise(exercise: Exercise) -> None:
    print_steps(exercise.steps)
    if exercise.convention:
        terminal.say(convention_sentence(exercise.convention) + "\n")
    for shown in exercise.demonstrations:
        pitfall, (wrong, right) = shown.pitfall, figures(shown)
        result, style = ("caught", terminal.GOOD) if shown.caught else ("MISSED", terminal.BAD)
        terminal.say(f"{result} {pitfall.name}: {shown.step.verdict}", style)
        terminal.say(f"{shown.step.name}: {wrong} for {right}\nFix: {pitfall.fix}", indent=2)
    terminal.say()
    for diagnosis in exercise.diagnoses:
        terminal.say(diagnosis_sentence(diagnosis) + "\n", terminal.BAD)
    terminal.say(describe_versions(exercise.versions))
    terminal.say(verdict_sentence(exercise), terminal.GOOD if exercise.all_well else terminal.BAD)


def exercise_data(exercise: Exercise) -> dict[str, Any]:
    return {
        "agrees": exercise.agrees,
        "versions": exercise.versions,
        "steps": [step_data(step) for step in exercise.steps],
        "causes": [
            {"side": d.language, "role": d.role, "pitfalls": [p.name for p in d.pitfalls]}
            for d in exercise.diagnoses
        ],
        "convention": exercise.convention and asdict(exercise.convention),
        "pitfalls": [demonstration_data(shown) for shown in exercise.demonstrations],
    }
