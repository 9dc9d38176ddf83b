"""Have the exercise judge a script's run, and square its results with the functions' verdicts."""

from collections.abc import Sequence
from dataclasses import replace

from crossfoot.core.trace import Site, Trace
from crossfoot.exercises.exercise import Exercise
from crossfoot.exercises.results import Failure, Result, ScriptRun
from crossfoot.grading.examination import Examined
from crossfoot.grading.locating import mistake
from crossfoot.grading.outline import code_of
from crossfoot.grading.script import Script
from crossfoot.grading.verdicts import Finding, Place


def judge_script(
    exercise: Exercise, script: Script, examined: Sequence[Examined]
) -> tuple[list[Finding], list[Finding]]:
    """The findings on the functions, and on the results."""
    failures = [
        Failure(
            each.site,
            each.message,
            each.blame == "learner",
            (script.sources.index(each.error_source), each.error_line),
            each.computes,
            each.iterates,
            tuple(x.learner.task.name for x in examined if x.learner.definition in each.functions),
        )
        for each in script.failures
        if not exercise.course.foreign_calls & each.uses
    ]
    run = ScriptRun(
        script.sources[0].language, Trace(script.events), failures, script.data_is_guessed
    )
    results = [result for find in exercise.finders for result in find(run)]
    results = [each for each in results if not _is_told_of_a_function(each, script, examined)]
    results.sort(key=lambda each: (each.site.source, each.site.line) if each.site else (0, 0))
    vouched = {task for each in results if each.verdict == "correct" for task in each.vouches_for}
    functions = [
        _vouched(each) if each.finding.role in vouched else each.finding for each in examined
    ]
    return functions, list(dict.fromkeys(_finding(each, script) for each in results))


def _is_told_of_a_function(result: Result, script: Script, examined: Sequence[Examined]) -> bool:
    """A right function settles a doubt about its steps, and a wrong cost is told where it is."""
    for each in examined:
        if each.finding.role != result.task or result.site is None:
            continue
        source = script.sources[result.site.source]
        is_inside = any(f.holds(source, result.site.line) for f in each.learner.reached)
        if result.verdict == "unchecked" and is_inside and not each.is_faulty:
            return True
        is_its_work = is_inside or bool(each.learner.script_calls)
        if not result.vouches_for and result.verdict == "wrong" and is_its_work and each.is_faulty:
            return True
    return False


def _vouched(each: Examined) -> Finding:
    """A function that only its script knows how to call is judged by what it gave there."""
    if each.finding.verdict != "unchecked" or not each.learner.script_calls:
        return each.finding
    note = "It was judged only by what it gave in the script's own run."
    return replace(each.finding, verdict="correct", evidence=(), notes=(note,))


def _finding(result: Result, script: Script) -> Finding:
    role = result.vouches_for[0] if result.vouches_for else result.task
    if result.site is None:
        return Finding(result.name, role, None, result.verdict, result.evidence)
    language, mistakes = script.sources[0].language, []
    site = result.cause or result.site
    source = script.sources[site.source]
    for pitfall in result.pitfalls:
        lines = code_of(source, site.line, site.last_line)
        place = Place.of(source, site.line + (pitfall.find_line(lines) or 0))
        mistakes.append(mistake(pitfall, place, language, {}))
    return Finding(
        result.name,
        role,
        _place(result.site, script),
        result.verdict,
        result.evidence,
        (*mistakes,),
    )


def _place(site: Site, script: Script) -> Place:
    return Place.of(script.sources[site.source], site.line)
