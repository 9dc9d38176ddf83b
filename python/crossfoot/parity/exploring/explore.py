"""Run an exploration, or replay a recorded one."""

from collections.abc import Sequence

from crossfoot.core.function import Call
from crossfoot.core.text import printable
from crossfoot.parity.comparison import Comparison, Disagreement, Discovery
from crossfoot.parity.exploring.failure import Failure, FailureReport, input_size
from crossfoot.parity.exploring.search import hypothesis_files_in_cache
from crossfoot.parity.exploring.space import Kind, Space
from crossfoot.parity.exploring.stages import phrase, stages
from crossfoot.parity.exploring.tally import Exploration
from crossfoot.parity.recording.player import Player
from crossfoot.parity.recording.recorder import Recorder
from crossfoot.parity.recording.text import python_to_text
from crossfoot.parity.runner import PairRunner
from crossfoot.runtimes import host


def explore(
    runner: PairRunner, space: Space, count: int, seed: int, explain_seconds: float
) -> Exploration:
    __tracebackhide__ = True
    explorer = _Explorer(runner, space, count, seed, explain_seconds)
    if isinstance(host.interceptor, Player):
        failure = explorer.replay(host.interceptor)
    else:
        with hypothesis_files_in_cache():
            failure = explorer.run()
        if isinstance(host.interceptor, Recorder):
            host.interceptor.note_exploration(
                space, count, seed, explorer.seen, whole=failure is None
            )
    if failure is not None:
        raise Disagreement(failure)
    tally = explorer.tally
    if not tally.convincing:
        examples = filter(None, [tally.raised_example, tally.set_aside_example])
        lines = [f"{runner} were compared on too few of {tally}", *examples]
        raise AssertionError(printable("\n".join(lines)))
    host.announce(printable(f"{runner}: {tally}"))
    return tally


class _Explorer:
    def __init__(
        self, runner: PairRunner, space: Space, count: int, seed: int, explain_seconds: float
    ) -> None:
        self._runner, self._space, self._count, self._seed = runner, space, count, seed
        self._explain_seconds = explain_seconds
        self.tally = Exploration()
        # The inputs that a recording must hold, each with its edge cases.
        self.seen: list[tuple[Call, str]] = []

    def run(self) -> Comparison | None:
        planned = stages(self._space, self._count, self._seed)
        for index, kinds in enumerate(planned):
            if first := self._first_failure(kinds):
                report = FailureReport(self._runner, self._space, self._seed, self._explain_seconds)
                comparison = report.comparison(first, planned[index + 1 :])
                if comparison.call is not first.trial.call:
                    self.seen.append((comparison.call, _words(first.kind)))
                return comparison
        return None

    def _first_failure(self, kinds: Sequence[Kind]) -> Failure | None:
        found: list[Failure] = []

        def differs(call: Call, kind: Kind) -> bool:
            if not found:
                trial = self._runner.trial(call)
                self._note(call, _words(kind))
                if not self.tally.count(self._runner, trial):
                    found.append(Failure(trial, kind))
            return bool(found)

        self._space.offer(kinds, self._seed, differs)
        return found[0] if found else None

    def _note(self, call: Call, edges: str) -> None:
        self.seen.append((call, edges))
        varying = Call({key: call.values[key] for key in self._space.varying})
        self.tally.covered.add(varying, self._space.sizes_of(call), edges)

    def replay(self, player: Player) -> Comparison | None:
        recorded = player.exploration(self._space, self._count, self._seed)
        trials = [(self._runner.trial(call), edges) for call, edges in recorded.inputs]
        for call, edges in recorded.inputs:
            self._note(call, edges)
        differing = [pair for pair in trials if not self.tally.count(self._runner, pair[0])]
        if not differing:
            calls = [call for call, _ in recorded.inputs]
            if not (self._exhausted_by(calls) if recorded.whole is None else recorded.whole):
                raise player.stale("a failure cut its exploration short, so inputs are missing")
            return None
        trial, edges = min(differing, key=lambda pair: (bool(pair[1]), input_size(pair[0])))
        context = f" on {len(differing)} of {len(trials)} recorded inputs. The smallest"
        remark = ""
        if edges:
            context += f", with {edges}"
            remark = f"It differs with: {', '.join(dict.fromkeys(e for _, e in differing))}."
        discovery = Discovery(context, remark=remark)
        return Comparison(self._runner, trial, self._explain_seconds, discovery)

    def _exhausted_by(self, calls: Sequence[Call]) -> bool:
        """Whether a live run would have no more inputs, as with `st.integers(1, 9)`."""
        live: list[Call] = []

        def collect(call: Call, kind: Kind) -> bool:
            live.append(call)
            return False

        with hypothesis_files_in_cache():
            for kinds in stages(self._space, self._count, self._seed):
                self._space.offer(kinds, self._seed, collect)

        def distinct(inputs: Sequence[Call]) -> int:
            varying = ([call.values[key] for key in self._space.varying] for call in inputs)
            return len({str(python_to_text(values)) for values in varying})

        return distinct(calls) >= distinct(live)


def _words(kind: Kind) -> str:
    return "two edge cases" if len(kind.edges) > 1 else phrase(kind.edges)
