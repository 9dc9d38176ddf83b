import datetime
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays

from crossfoot import Pair, RError
from crossfoot.core.errors import RecordingError
from crossfoot.languages import host
from crossfoot.languages.r.recording.player import RPlayer
from crossfoot.languages.r.recording.recorder import RRecorder
from crossfoot.languages.settings import DEFAULT_R
from crossfoot.languages.values import text

TESTS = """
import numpy as np, pytest
from hypothesis import strategies as st
from crossfoot import Pair, RWarning, data_frame, vector

AT_IMPORT = Pair(abs, "function() c(a = NA, b = NaN, c = 0.1 + 0.2)").r()

@pytest.fixture(scope="module")
def shared():
    return Pair(abs, "function() iris").r()

@pytest.mark.parametrize("x", [1, "a/b"])
def test_one(shared, x):
    assert (AT_IMPORT["c"], shared.Species[0]) == (0.1 + 0.2, "setosa")
    with pytest.warns(RWarning):
        assert Pair(abs, "function(x) { warning('w'); x }").r(x) == x

def test_explore():
    pair = Pair(lambda x, k: x * k * 2, "reference.R::scaled", explain_seconds=0)
    assert pair.explore(vector("n"), k=st.integers(1, 9), max_examples=15).inputs == 15

def test_frames():
    Pair(lambda d: d.g.cat.codes.eq(0).sum(), "function(d) sum(d$g %in% 'a')").explore(data_frame(), max_examples=16)
"""


@pytest.fixture
def with_tests(project):
    project.write("test_port.py", TESTS)
    project.write("reference.R", "source('two.R')\nscaled <- function(x, k) x * k * two\n")
    project.write("two.R", "two <- 2\n")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def recordings(project):
    return {path.name: path.read_text() for path in project.path.glob("r-recordings/*/*")}


CHANGED = (
    "crossfoot: test_port.py::test_explore: * answers of reference.R::scaled changed: *was*now*"
)


@pytest.mark.usefixtures("with_tests")
def test_record_then_replay_and_all_that_makes_it_stale(project):
    project.run("-k", "test_one").assert_outcomes(passed=2)
    assert not recordings(project)
    project.record().assert_outcomes(passed=4)
    assert str(project.path) not in "".join(recordings(project).values())
    project.replay().assert_outcomes(passed=4)
    project.replay("-k", "test_one and b").assert_outcomes(passed=1)

    recording = project.path / "r-recordings" / "test_port" / "test_explore.json"
    for path, old, new, told in [
        (project.path / "two.R", "2", "3", "*stale: two.R has changed*--r-record*"),
        (
            project.path / "test_port.py",
            'vector("n")',
            'vector("n", ties=False)',
            "*stale: it explored other*",
        ),
        (project.path / "test_port.py", "(1, 9)", "(1, 99)", "*stale: it explored other*"),
        (project.path / "test_port.py", "x * k * 2", "x * k * 3", "*differ on * recorded inputs*"),
        (recording, '"crossfoot_recording": 2', '"crossfoot_recording": 99', "*newer crossfoot*"),
        (recording, '"double"', '"pickle"', "*damaged*--r-record*"),
    ]:
        before = path.read_text()
        edit(path, old, new)
        result = project.replay("-k", "test_explore")
        result.assert_outcomes(failed=1)
        result.stdout.fnmatch_lines([told])
        path.write_text(before)


def test_a_missing_recording_fails_even_where_failure_is_expected(project):
    project.write(
        "test_port.py",
        """
        import pytest, crossfoot
        def test_plain(): crossfoot.Pair(abs, "abs").check(1)
        @pytest.mark.xfail
        def test_expected(): crossfoot.Pair(abs, "abs").check(1)
    """,
    )
    result = project.replay()
    result.assert_outcomes(failed=2)
    result.stdout.fnmatch_lines(["*no recording*pytest --r-record*"])


def test_a_recording_of_format_1_still_opens(project):
    shutil.copytree(Path(__file__).parent / "format_1", project.path, dirs_exist_ok=True)
    project.replay("recorded.py").assert_outcomes(passed=2)


def test_a_recording_of_format_2_with_fewer_edge_cases_still_replays(pytester, replay):
    shutil.copytree(Path(__file__).parent / "format_2", pytester.path, dirs_exist_ok=True)
    replay("recorded.py").assert_outcomes(passed=3)


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_a_recording_from_windows_replays_with_either_line_ending(pytester, replay, ending):
    shutil.copytree(Path(__file__).parent / "format_2_windows", pytester.path, dirs_exist_ok=True)
    for file in pytester.path.rglob("*.*"):
        if file.suffix in (".R", ".txt", ".json"):
            file.write_bytes(file.read_bytes().replace(b"\n", ending))
    replay("recorded.py").assert_outcomes(passed=3)


def test_what_needed_more_answers_of_r_to_pass_replays_too(project):
    project.write(
        "test_port.py",
        """
        import numpy as np, statsmodels.api as sm
        from crossfoot import Pair, regression, vector

        def test_converged():
            pair = Pair(lambda X, y: sm.Logit(y, X).fit(disp=0).params, "function(X, y) unname(coef(glm(y ~ X - 1, binomial)))")
            assert pair.explore(*regression(), max_examples=20).converged > 0

        def test_set_aside():
            assert Pair(np.fft.fft, "fft").explore(vector(missing=False), max_examples=60).set_aside > 0
    """,
    )
    project.record().assert_outcomes(passed=2)
    project.replay().assert_outcomes(passed=2)


def passes(result):
    return result.ret == 0


RANK = """
import numpy as np, pytest
from crossfoot import Disagreement, Pair, vector
from scipy.stats import rankdata
def explore(): Pair(lambda x: {}, "function(x) rank(x)", explain_seconds=0).explore(vector("n", missing=False), max_examples=15)
def test_rank(): {}
"""
FROM_ZERO, IGNORING_TIES = "np.argsort(np.argsort(x))", "np.argsort(np.argsort(x)) + 1"
EXPECTING_FAILURE = "pytest.raises(Disagreement, explore)"


@pytest.fixture
def port(project):
    return lambda code, test="explore()": project.write("test_port.py", RANK.format(code, test))


def test_an_exploration_that_was_cut_short_never_passes(project, port):
    port(FROM_ZERO)
    assert not passes(project.record())
    port(FROM_ZERO, EXPECTING_FAILURE)
    assert passes(project.replay())
    port(IGNORING_TIES)
    project.replay().stdout.fnmatch_lines(["*It differs with: *ties*"])
    port("rankdata(x)")
    project.replay().stdout.fnmatch_lines(["*stale: a failure cut its exploration short*"])


@pytest.mark.parametrize("test", ["explore()", EXPECTING_FAILURE])
def test_one_that_was_cut_short_does_not_replace_a_whole_one(project, port, test):
    port("rankdata(x)")
    assert passes(project.record())
    port(FROM_ZERO, test)
    project.record()
    port(IGNORING_TIES)
    project.replay().stdout.fnmatch_lines(["*differ on * of 15 recorded inputs*"])
    port("rankdata(x)")
    assert passes(project.replay())


def test_format_1_tells_an_exploration_that_was_cut_short_from_one_that_ran_out(project):
    shutil.copytree(Path(__file__).parent / "format_1", project.path, dirs_exist_ok=True)
    result = project.replay("short.py")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*test_cut_short.json is stale: a failure cut*"])


@pytest.mark.parametrize(
    ("loading", "changed", "content"),
    [
        ('sys.source("R/k.R", environment())', "R/k.R", "k <- 3"),
        ('eval(parse("R/k.R"))', "R/k.R", "k <- 3"),
        ('for (p in list.files("R", full.names = TRUE)) source(p)', "R/later.R", "k <- 3"),
        ('for (p in Sys.glob("R/*.R")) source(p)', "R/later.R", "k <- 3"),
        ('delayedAssign("k", read.csv("k.csv")$k)', "k.csv", "k\n3"),
        ('k <- if (file.exists("local.txt")) 3 else 2', "local.txt", ""),
        ("k <- 2", "pyproject.toml", '[tool.crossfoot]\nr = "4.1"'),
        ("k <- 2", "pyproject.toml", '[tool.crossfoot]\npackages = ["zoo"]'),
        ("k <- 2", "pyproject.toml", "[tool.crossfoot]\nseed = 7"),
    ],
)
def test_whatever_r_depended_on_makes_it_stale(project, loading, changed, content):
    project.write("R/k.R", "k <- 2\n")
    project.write("k.csv", "k\n2\n")
    log = 'writeLines("x", "log.txt"); stopifnot(file.exists("log.txt"))'
    project.write("ref.R", f"{loading}\nf <- function(x) {{ {log}; x * k }}\n")
    project.write(
        "test_port.py",
        'import crossfoot\ndef test_f(): crossfoot.Pair(lambda x: x * 2, "ref.R::f").check(3)',
    )
    assert passes(project.record())
    (project.path / "log.txt").unlink()
    assert passes(project.replay())
    (project.path / changed).write_text(content + "\n")
    project.replay().stdout.fnmatch_lines(["*is stale*"])


def test_an_answer_is_replayed_only_as_often_as_r_gave_it(project):
    test = 'import crossfoot\npair = crossfoot.Pair(abs, "function() runif(1)")\ndef test_f(): assert {}'
    project.write("test_f.py", test.format("pair.r() < 1"))
    assert passes(project.record())
    project.write("test_f.py", test.format("pair.r() == pair.r()"))
    project.replay().stdout.fnmatch_lines(["*stale*not as often*"])


@pytest.fixture
def calls(tmp_path, monkeypatch):
    """Calls a new Pair with each argument, through a RRecorder, a RPlayer, or None for live R."""

    def run(kind, code, *arguments):
        path = tmp_path / "calls.json"
        interceptor = RRecorder(path, [tmp_path]) if kind is RRecorder else kind and RPlayer(path)
        monkeypatch.setattr(host, "recording", interceptor)
        pair, values = Pair(abs, code), []
        for argument in arguments:
            try:
                values.append(pair.r(argument))
            except RError:
                values.append("error")
        if kind is RRecorder:
            interceptor.finish(completed=True)
        return values

    return run


@pytest.mark.slow
@pytest.mark.parametrize(
    "code",
    [
        "function(n) sum(runif(n))",
        "function(n) { x <- runif(1); set.seed(n); x }",
        "function(n) if (n == 1) set.seed(5) else runif(1)",
        "function(n) if (n == 1) { runif(1); stop('no') } else runif(1)",
        "function(n) { if (n == 1) RNGkind('Wichmann-Hill'); set.seed(1); runif(1) }",
        "k <- 0; function(n) k <<- k + n",
        "function(n) if (n == 1) .k <<- 1 else exists('.k')",
        "local({ k <- 0; function(n) k <<- k + n })",
        "local({ k <- c(0, 0); local(function(n) { k[n] <<- 1; sum(k) }) })",
        "box <- list(list(new.env())); function(n) { assign(letters[n], 1, box[[1]][[1]]); length(box[[1]][[1]]) }",
        "(function(e) function(n) { assign(letters[n], 1, e); length(e) })(new.env())",
        "a <- setRefClass('A', list(k = 'numeric'), methods = list(add = function(n) k <<- k + n))(k = 0); function(n) a$add(n)",
        "function(n) if (n == 1) options(digits = 3) else format(pi)",
        "function(n) if (n == 1) { options(k = 1); splines::bs(1:9)[1] } else getOption('k', 0)",
        "function(n) if (n == 1) Sys.setenv(K = 'set') else Sys.getenv('K')",
        "function(n) if (n == 1) setwd('..') else getwd()",
        "function(n) if (n == 1) library(splines) else exists('bs')",
    ],
)
def test_an_answer_holds_only_after_the_calls_that_changed_the_session(calls, code):
    live = calls(None, code, 1, 2)
    assert calls(None, code, 2) != live[1:]
    assert repr(calls(RRecorder, code, 1, 2)) == repr(calls(RPlayer, code, 1, 2)) == repr(live)
    with pytest.raises(RecordingError, match=r"after other calls.*--r-record"):
        calls(RPlayer, code, 2)
    calls(RRecorder, code, 2, 1)
    with pytest.raises(RecordingError, match="after other calls"):
        calls(RPlayer, code, 1, 2)


@pytest.mark.parametrize(
    "code",
    [
        "g <- function(n) { for (i in 1:99) n <- n + i; n }; function(n) g(n) + g(n)",
        "function(n) { warning('w'); if (n == 1) stop('no'); n }",
        "function(n) { set.seed(n); runif(1) }",
        "function(n) { old <- options(digits = 3); on.exit(options(old)); format(pi * n) }",
        "function(n) { library(splines); bs(1:9)[n] }",
        "function(n) { require(splines); bs(1:9)[n] }",
        "function(n) { loadNamespace('parallel'); grid::is.unit(n) }",
        "delayedAssign('k', 1 + 1); delayedAssign('never', quit()); function(n) n * k",
        "(function(k, absent, never = quit(), ...) function(n) n * k)(1 + 1, z = quit())",
        "makeActiveBinding('never', function() quit(), globalenv()); function(n) n",
        "fit <- lm(dist ~ speed, cars); function(n) unname(predict(fit, list(speed = n)))",
        "setGeneric('g', function(x) standardGeneric('g')); setMethod('g', 'ANY', function(x) x); function(n) g(n)",
        "a <- setRefClass('A', list(k = 'numeric'), methods = list(add = function(n) k + n))(k = 0); function(n) a$add(n)",
        "function(n) if (n == 2) quit() else n",
    ],
)
@pytest.mark.filterwarnings("ignore::crossfoot.RWarning")
def test_answers_that_owe_nothing_to_earlier_calls_hold_in_any_order(calls, code):
    one, two, three = calls(RRecorder, code, 1, 2, 3)
    assert three != "error"
    assert calls(RPlayer, code, 3, 1, 2) == [three, one, two]


def test_a_call_that_had_no_answer_may_have_changed_the_session(calls, tmp_path):
    calls(RRecorder, "runif", 1)
    host.recording, pair = RPlayer(tmp_path / "calls.json"), Pair(abs, "runif")
    for argument, told in [(2, "these arguments"), (1, "after other calls")]:
        with pytest.raises(RecordingError, match=told):
            pair.r(argument)


SHARED = """
import pytest
from crossfoot import Disagreement, Pair, vector
pure, random = Pair(lambda x: x, "function(x) { set.seed(1); abs(x) }"), Pair(len, "runif")

def test_first():
    pytest.raises(Disagreement, pure.explore, vector("n"), max_examples=20)
    pure.check(1)
def test_second(): pure.check(2)
def test_draw(): random.r(1)
def test_draw_again(): assert random.r(1) < 0.5
"""


def test_a_pair_that_tests_share(project):
    project.write("test_shared.py", SHARED)
    project.record().assert_outcomes(passed=4)
    project.replay().assert_outcomes(passed=4)
    result = project.replay(
        *(f"test_shared.py::test_{name}" for name in ("second", "first", "draw_again"))
    )
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(["*test_draw_again.json is stale*the seed of its R session*"])


@pytest.mark.slow
@pytest.mark.usefixtures("with_tests")
def test_recording_again_says_which_answers_changed_and_xdist_records_the_same(project):
    project.record()
    first = recordings(project)
    assert "answers of" not in project.record("-k", "test_explore").stdout.str()
    edit(project.path / "two.R", "2", "3")
    project.record("-k", "test_explore").stdout.fnmatch_lines([CHANGED])

    edit(project.path / "two.R", "3", "2")
    for name in first.keys() - {"test_explore.json"}:
        (project.path / "r-recordings" / "test_port" / name).unlink()
    command = [sys.executable, "-m", "pytest", "--r-record", "-n", "2"]
    pytest.LineMatcher(subprocess.check_output(command, text=True).splitlines()).fnmatch_lines(
        [CHANGED]
    )
    assert recordings(project) == first


def test_the_plugin_costs_nothing_until_it_is_used(pytester):
    pytester.makepyfile("""
        import sys
        def test_light():
            assert "crossfoot.plugin" in sys.modules
            assert not {"numpy", "pandas", "rattler", "crossfoot.parity"} & set(sys.modules)
    """)
    pytester.runpytest_subprocess().assert_outcomes(passed=1)


@pytest.mark.unix
def test_the_project_file_installs_r_packages(project, monkeypatch):
    monkeypatch.delenv("CROSSFOOT_R", raising=False)
    project.write(
        "pyproject.toml", f'[tool.crossfoot]\nr = "{DEFAULT_R}"\npackages = ["R6", "stats"]'
    )
    project.write(
        "test_port.py",
        """
        import crossfoot
        def test_package(): crossfoot.Pair(lambda x: False, "R6::is.R6").check(1)
    """,
    )
    project.record().assert_outcomes(passed=1)
    (recording,) = recordings(project).values()
    assert "R6" in json.loads(recording)["versions"]["packages"]


def through_text(value):
    return text.text_to_python(json.loads(json.dumps(text.python_to_text(value), allow_nan=False)))


@given(arrays(np.uint64, array_shapes(min_side=0)))
def test_doubles_are_stored_bit_for_bit(bits):
    assert through_text(bits.view(float)).tobytes() == bits.tobytes()


def test_inputs_keep_their_python_types():
    plain = [
        1,
        1.0,
        -0.0,
        True,
        None,
        "a",
        (2,),
        {"k": 1j},
        datetime.date(2024, 2, 29),
        np.int32(3),
    ]
    assert repr(through_text(plain)) == repr(plain)
    frame = pd.DataFrame(
        {
            "n": pd.array([1, None]),
            "s": ["a", None],
            "g": pd.Categorical(["u", None], ordered=True),
        },
        index=["p", "q"],
    ).assign(t=pd.to_datetime(["2024-01-02", None]))
    pd.testing.assert_frame_equal(through_text(frame), frame)


def test_another_pin_makes_a_recording_stale(project, session):
    project.write(
        "test_port.py", "from crossfoot import Pair\ndef test_abs(): Pair(abs, 'abs').check(-1)"
    )
    version = session.describe()["R"]
    settings = project.write("pyproject.toml", f'[tool.crossfoot]\npackages = ["stats=={version}"]')
    project.record().assert_outcomes(passed=1)
    edit(settings, version, "-".join(version.rsplit(".", 1)))
    project.replay().assert_outcomes(passed=1)
    edit(settings, "==4", "==5")
    project.replay().stdout.fnmatch_lines(["*stale: the setting packages was*"])
