"""R behaves as the user's own R does, and the same everywhere."""

import datetime
import os
import subprocess
import sys
import threading
import warnings
import zoneinfo
from concurrent.futures import ThreadPoolExecutor

import dateutil.tz
import numpy as np
import pandas as pd
import pytest
import pytz

from crossfoot import Pair, RError, RWarning, SetupError, vector
from crossfoot.languages.r.definition import RDefinition
from crossfoot.languages.r.session import RSession

ZONES = [
    datetime.timezone(datetime.timedelta(hours=9)),
    datetime.timezone(-datetime.timedelta(hours=3, minutes=30)),
    pytz.timezone("America/New_York"),
    pytz.FixedOffset(345),
    dateutil.tz.gettz("Europe/Berlin"),
    zoneinfo.ZoneInfo("Australia/Sydney"),
]


@pytest.mark.parametrize("zone", ZONES, ids=str)
def test_a_time_keeps_its_zone_there_and_back(r, zone):
    times = pd.Series(pd.to_datetime(["2020-06-01 23:30", "2020-12-02 01:15"])).dt.tz_localize(zone)
    clock = "function(t) format(t, '%H:%M')"
    assert list(r(clock, times)) == ["23:30", "01:15"]
    assert r(clock, times[0].to_pydatetime()) == "23:30"
    assert list(r(clock, r("identity", times))) == ["23:30", "01:15"]
    assert list(r("identity", times.to_frame("t")).t.dt.strftime("%H:%M")) == ["23:30", "01:15"]


def test_r_knows_its_own_folders_and_not_those_of_another_r(tmp_path):
    code = """from crossfoot import Pair
print(Pair(len, "function() dir.exists(file.path(Sys.getenv('R_SHARE_DIR'), 'licenses'))").r())"""
    foreign = {} if os.environ.get("CROSSFOOT_R") == "system" else {"R_SHARE_DIR": str(tmp_path)}
    command = [sys.executable, "-c", code]
    assert subprocess.check_output(command, env=os.environ | foreign, text=True) == "True\n"


def test_the_warn_option_holds():
    pair = Pair(abs, "function(level) { options(warn = level); sqrt(-1); 1 }")
    with pytest.raises(RError, match="converted from warning"):
        pair.r(2)
    with warnings.catch_warnings(action="error"):
        assert pair.r(-1) == 1


def run_python(code, folder, **environment):
    script = f"from crossfoot import *\n{code}"
    return subprocess.check_output(
        [sys.executable, "-c", script],
        env=os.environ | environment,
        text=True,
        cwd=folder,
        timeout=200,
    ).strip()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("environment", "order"),
    [
        ({"LANG": "C", "LC_ALL": "C"}, "abBz"),
        ({"LANG": "C.UTF-8", "LC_COLLATE": "POSIX"}, "abBz"),
        ({"CROSSFOOT_COLLATION": "C"}, "Babz"),
    ],
)
def test_sort_order_follows_the_setting_and_not_the_shell(tmp_path, environment, order):
    code = "print(Pair(lambda x: 0, 'function(x) paste(sort(x), collapse = \"\")').compare(list('zBba')))"
    printed = run_python(code, tmp_path, **environment)
    assert f"R '{order}'" in printed
    assert f"collation {environment.get('CROSSFOOT_COLLATION', 'en_US')}" in printed


def test_the_collation_comes_back_after_r_code_changes_it(r):
    code = """function() {
      old <- Sys.getlocale("LC_COLLATE"); Sys.setlocale("LC_COLLATE", "C"); in_c <- "a" < "B"
      Sys.setlocale("LC_COLLATE", old); c(in_c, "a" < "B")
    }"""
    assert list(r(code)) == [False, True]


def test_random_numbers_start_from_the_seed(monkeypatch):
    assert Pair(abs, "runif").r(1) == Pair(abs, "function() { set.seed(0); runif(1) }").r()
    monkeypatch.setenv("CROSSFOOT_SEED", "42")
    assert Pair(abs, "runif").r(1) == pytest.approx(0.914806043)
    monkeypatch.setenv("CROSSFOOT_SEED", "x")
    with pytest.raises(SetupError, match="CROSSFOOT_SEED"):
        Pair(abs, "runif")


@pytest.mark.parametrize("edited", ["ref.R", "helper.R"])
def test_an_edited_file_is_read_again(tmp_path, edited):
    (tmp_path / "helper.R").write_text("k <- 2 * 1")
    (tmp_path / "ref.R").write_text("source('helper.R'); f <- function() k * 1")
    pair = Pair(abs, f"{tmp_path}/ref.R::f")
    assert pair.r() == 2
    (tmp_path / edited).write_text((tmp_path / edited).read_text().replace("* 1", "* 5"))
    with pytest.warns(RWarning, match=f"starts afresh.*{edited} has changed"):
        assert pair.r() == 10


def test_r_follows_the_working_directory_and_keeps_its_state(tmp_path, monkeypatch):
    pair = Pair(abs, "local({ total <- 0; function() total <<- total + scan('k', quiet = TRUE) })")
    for k, total in ((1, 1), (2, 3)):
        (tmp_path / str(k)).mkdir()
        (tmp_path / str(k) / "k").write_text(f"{k}\n")
        monkeypatch.chdir(tmp_path / str(k))
        assert pair.r() == total


def test_each_call_has_its_own_arguments_whatever_the_last_one_had():
    pair = Pair(abs, "function(a = 0, b = 0) c(a, b)")
    assert list(pair.r(1, 2)) == [1, 2]
    assert list(pair.r(3, 4)) == [3, 4]
    assert list(pair.r(5)) == [5, 0]
    assert list(pair.r(b=6)) == [0, 6]
    assert list(pair.r(a=7)) == [7, 0]
    assert list(pair.r()) == [0, 0]


def test_an_argument_that_is_used_late_is_still_that_of_its_own_call():
    pair = Pair(
        abs, "local({ get <- function() 0; function(x) { on.exit(get <<- \\() x); get() } })"
    )
    assert [pair.r(x) for x in (1, 2, 3)] == [0, 1, 2]


@pytest.mark.slow
def test_arguments_survive_a_garbage_collection_at_every_step():
    pair = Pair(abs, "function(on, x) { gctorture(on); x }")
    pair.r(True, None)
    back = pair.r(False, {"matrix": np.eye(2), "word": "a"})
    assert (back["matrix"].tolist(), back["word"]) == ([[1, 0], [0, 1]], "a")


def test_only_the_functions_own_file_is_watched(tmp_path):
    file = tmp_path.resolve() / "ref.R"
    file.write_text("f <- function() 1")
    with RSession() as session:
        assert session.value(RDefinition("f", file)) == 1
        assert session.accessed.files == {str(file)}


def test_many_sessions_keep_their_state():
    counters = [Pair(abs, "local({ n <- 0; function() n <<- n + 1 })") for _ in range(70)]
    assert [counter.r() for counter in counters * 2] == [1] * 70 + [2] * 70


def test_a_crash_says_that_the_state_is_lost():
    with pytest.raises(RError, match="next call starts a new one"):
        Pair(abs, "function() quit()").r()


def test_latin1_is_read_as_r_reads_it(r):
    code = "function() { x <- '\\x80 \\xe9'; Encoding(x) <- 'latin1'; list(x, enc2utf8(x)) }"
    assert r(code) == ["€ é", "€ é"]


def test_explore_in_threads_leaves_other_threads_output_and_warnings_alone():
    inside, go_on = threading.Event(), threading.Event()

    def port(x):
        inside.set()
        go_on.wait()
        warnings.warn("ignored in an exploration", stacklevel=1)
        return x.sum()

    with warnings.catch_warnings(action="error"), ThreadPoolExecutor(3) as pool:
        before = sys.stdout, list(warnings.filters)
        pairs = [Pair(port, "sum") for _ in range(3)]
        runs = [pool.submit(pair.explore, vector("n"), max_examples=30) for pair in pairs]
        inside.wait(60)
        try:
            assert sys.stdout is before[0]
            with pytest.raises(UserWarning):
                warnings.warn("still an error here", stacklevel=1)
        finally:
            go_on.set()
        assert [run.result().inputs for run in runs] == [30] * 3
        assert (sys.stdout, warnings.filters) == before


def test_explore_leaves_nothing_in_the_working_directory(tmp_path):
    (tmp_path / "port.py").write_text("def same(x, k): return x\n")
    code = """if True:
        import port
        from hypothesis import strategies as st
        Pair(port.same, "function(x, k) x").explore(st.text("ab"), st.integers(0, 9), max_examples=20)
    """
    run_python(code, tmp_path, PYTHONDONTWRITEBYTECODE="1")
    assert [path.name for path in tmp_path.iterdir()] == ["port.py"]


@pytest.mark.unix
@pytest.mark.slow
@pytest.mark.parametrize("no_fork", ["", "1"])
def test_a_fork_while_a_thread_is_in_r_does_not_hang(tmp_path, no_fork):
    code = """if True:
        import os, signal, threading, time
        wait = "file.create('in'); while (!file.exists('go')) Sys.sleep(0.01)"
        pair = Pair(abs, "function(x) { if (x) { %s }; x }" % wait)
        thread = threading.Thread(target=lambda: print("parent", pair.r(1)))
        thread.start()
        while not os.path.exists("in"):
            time.sleep(0.01)
        if not os.fork():
            signal.alarm(100)
            print("child", pair.r(0))
            raise SystemExit
        os.wait()
        open("go", "w").close()
        thread.join()
    """
    assert run_python(code, tmp_path, CROSSFOOT_NO_FORK=no_fork) == "child 0.0\nparent 1.0"
