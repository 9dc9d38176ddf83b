"""Run an exploration: ordinary inputs, then each edge case by itself, then two at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crossfoot.core.function import Call
from crossfoot.core.text import printable
from crossfoot.parity.arrays import numeric_arguments
from crossfoot.parity.causes.cause import Cause
from crossfoot.parity.causes.inputs import really_differs
from crossfoot.parity.comparison import Comparison, Disagreement
from crossfoot.parity.conditions import CONDITIONS
from crossfoot.parity.exploring.generators import SMALLEST
from crossfoot.parity.exploring.search import hypothesis_files_in_cache, search
from crossfoot.parity.exploring.space import Space
from crossfoot.parity.exploring.tally import Exploration
from crossfoot.parity.recording.player import Player
from crossfoot.parity.recording.recorder import Recorder
from crossfoot.parity.recording.text import python_to_text
from crossfoot.parity.runner import PairRunner
from crossfoot.parity.trial import Trial
from crossfoot.runtimes import host

# Before "only with ties" is said, this many ordinary inputs must agree.
_ORDINARY_PROOF = 200


@dataclass(frozen=True)
class _Stage:
    edges: tuple[str, ...]
    count: int
    mixed: bool = False


def explore(runner: PairRunner, space: Space, count: int, seed: int) -> Exploration:
    __tracebackhide__ = True
    explorer = _Explorer(runner, space, count, seed)
    if isinstance(host.tape, Player):
        failure = explorer.replay(host.tape)
    else:
        with hypothesis_files_in_cache():
            failure = explorer.run()
        if isinstance(host.tape, Recorder):
            host.tape.note_exploration(space, count, seed, explorer.seen, whole=failure is None)
    if failure is not None:
        raise Disagreement(failure)
    tally = explorer.tally
    if not tally.convincing:
        examples = filter(None, [tally.raised_example, tally.set_aside_example])
        lines = [f"{runner} were compared on too few of {tally}.", *examples]
        raise AssertionError(printable("\n".join(lines)))
    if tally.agreed < tally.inputs:
        host.announce(printable(f"{runner}: {tally}"))
    return tally


class _Explorer:
    def __init__(self, runner: PairRunner, space: Space, count: int, seed: int) -> None:
        self._runner, self._space, self._count, self._seed = runner, space, count, seed
        self.tally = Exploration()
        # The inputs that a recording must hold, each with its edge cases.
        self.seen: list[tuple[Call, str]] = []

    def run(self) -> Comparison | None:
        stages = self._stages()
        for index, stage in enumerate(stages):
            if first := self._first_difference(stage, self.tally):
                failure = self._report(stage, first, stages[index + 1 :])
                if all(call.values is not failure.call.values for call, _ in self.seen):
                    self.seen.append((failure.call, _phrase(stage)))
                return failure
        return None

    def replay(self, player: Player) -> Comparison | None:
        recorded = player.exploration(self._space, self._count, self._seed)
        trials = [(self._runner.trial(call), edges) for call, edges in recorded.inputs]
        differing = [pair for pair in trials if not self.tally.count(self._runner, pair[0])]
        if not differing:
            calls = [call for call, _ in recorded.inputs]
            if not (self._exhausted_by(calls) if recorded.whole is None else recorded.whole):
                raise player.stale("a failure cut its exploration short, so inputs are missing")
            return None
        trial, edges = min(differing, key=lambda pair: (bool(pair[1]), _size(pair[0])))
        context = f" on {len(differing)} of {len(trials)} recorded inputs. The smallest"
        return Comparison(self._runner, trial, context=context + f", with {edges}" * bool(edges))

    def _stages(self) -> list[_Stage]:
        edges, count = self._space.edges, self._count
        each = max(1, int(count * 0.6) // len(edges)) if edges and count > len(edges) else 0
        stages = [_Stage((edge,), each) for edge in edges if each]
        if len(stages) > 1 and count >= 50:
            stages.append(_Stage(tuple(edges), count // 10, mixed=True))
        return [_Stage((), count - sum(stage.count for stage in stages)), *stages]

    def _exhausted_by(self, calls: Sequence[Call]) -> bool:
        """Whether a live run would have no more inputs, as with `st.integers(1, 9)`."""
        live: list[Call] = []

        def collect(call: Call) -> bool:
            live.append(call)
            return False

        with hypothesis_files_in_cache():
            for stage in self._stages():
                inputs = self._space.inputs(stage.edges, stage.mixed)
                search(inputs, collect, stage.count, self._seed)

        def distinct(inputs: Sequence[Call]) -> int:
            varying = ([call.values[key] for key in self._space.varying] for call in inputs)
            return len({str(python_to_text(values)) for values in varying})

        return distinct(calls) >= distinct(live)

    def _first_difference(
        self, stage: _Stage, tally: Exploration, besides: Sequence[str] = ()
    ) -> Trial | None:
        """Inputs that have one of the conditions `besides` are passed over."""
        found: list[Trial] = []

        def differs(call: Call) -> bool:
            if not found and not any(_has(call, name) for name in besides):
                trial = self._runner.trial(call)
                if tally is self.tally:
                    self.seen.append((call, _phrase(stage)))
                found.extend([] if tally.count(self._runner, trial) else [trial])
            return bool(found)

        search(self._space.inputs(stage.edges, stage.mixed), differs, stage.count, self._seed)
        return found[0] if found else None

    def _smallest(self, stage: _Stage, first: Trial) -> Trial:
        """The smallest input that fails in the same way."""
        best = first

        def fails_alike(call: Call) -> bool:
            nonlocal best
            if not stage.mixed and not all(
                _has(call, edge) or not _has(first.call, edge) for edge in stage.edges
            ):
                return False
            trial = self._runner.trial(call)
            alike = _manner(trial) == _manner(first) and really_differs(self._runner, trial)
            if alike and _size(trial) <= _size(best):
                best = trial
            return alike

        if first.right.status != "timeout":
            inputs = self._space.inputs(stage.edges, stage.mixed)
            search(inputs, fails_alike, stage.count, self._seed, shrink=True)
            if self._space.generators:
                inputs = self._space.inputs(stage.edges, stage.mixed, tiny=True)
                search(inputs, fails_alike, 60, self._seed, shrink=True)
        return best

    def _report(self, stage: _Stage, first: Trial, later: Sequence[_Stage]) -> Comparison:
        ordinary = Exploration()
        if stage.edges and first.right.status != "timeout":
            proof = _Stage((), max(_ORDINARY_PROOF, self._count))
            if rare := self._first_difference(proof, ordinary):
                stage, first = proof, rare
        smallest, context = self._smallest(stage, first), ". The smallest input found"
        if not stage.edges or not ordinary.convincing:
            return Comparison(self._runner, smallest, model=first.call, context=context)

        if stage.mixed:
            present = [name for name in stage.edges if _has(smallest.call, name)]
            matters = " together with ".join(map(_edge_phrase, present)) or "two edge cases at once"
            matters += " at the smallest sizes" * (len(present) == 1)
        else:
            names = list(stage.edges)
            for other in later:
                if not other.mixed and self._first_difference(other, Exploration(), names):
                    names += other.edges
            matters = " or with ".join(map(_edge_phrase, names))
        sentence = f"It differs only with {matters}; {ordinary.agreed} ordinary inputs agree."
        return Comparison(self._runner, smallest, [Cause("input", sentence)], context=context)


def _edge_phrase(name: str) -> str:
    return "the smallest sizes" if name == SMALLEST else CONDITIONS[name].phrase


def _phrase(stage: _Stage) -> str:
    return "two edge cases" if stage.mixed else "".join(map(_edge_phrase, stage.edges))


def _has(call: Call, name: str) -> bool:
    with np.errstate(all="ignore"):
        return name in CONDITIONS and any(
            map(CONDITIONS[name].present, numeric_arguments(call).values())
        )


def _size(trial: Trial) -> int:
    return sum(array.size for array in numeric_arguments(trial.call).values())


def _manner(trial: Trial) -> tuple[object, ...]:
    """Which sides raised, which fields differ, and whether a NaN or a shape is involved."""
    fields = {
        (
            leaf.path,
            leaf.same_shape
            and leaf.numeric
            and bool(np.isfinite([leaf.left[leaf.wrong], leaf.right[leaf.wrong]]).all()),
        )
        for leaf in trial.findings.failing
    }
    return (
        trial.left.status,
        trial.right.status,
        fields,
        {m.path for m in trial.findings.mismatches},
    )
