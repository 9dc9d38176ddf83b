"""Whatever R does, the caller gets a clear failure and can carry on. With fork, and without."""

import io
import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from crossfoot import Pair, RError, RWarning, SetupError
from crossfoot.languages.r.syntax import r_text
from crossfoot.processes.launcher import Launcher, can_fork
from crossfoot.processes.polling import Poller
from crossfoot.processes.wire import Channel, ProtocolError
from crossfoot.processes.workers import Worker


@pytest.fixture(params=[pytest.param("fork", marks=pytest.mark.linux), "no fork"])
def mode(request, monkeypatch):
    if request.param == "no fork":
        monkeypatch.setenv("CROSSFOOT_NO_FORK", "1")


def misbehaving(code, **options):
    return Pair(abs, f"function(bad) if (bad) {{ {code} }} else Sys.getpid()", **options)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("try(quit(status = 0)); 1", "quit with status 0"),
        pytest.param(
            "tools::pskill(Sys.getpid(), 11)", "Segmentation fault", marks=pytest.mark.unix
        ),
        ("repeat try(repeat {})", "timed out"),
        ("readline('name? ')", "keyboard input"),
        ("browser()", "keyboard input"),
        ("g <- function() g(); options(expressions = 5e5); g()", "stack|recursion"),
    ],
)
def test_misbehaviour_fails_clearly_and_the_next_call_works(mode, code, message):
    pair = misbehaving(code, timeout=1 if "repeat" in code else 60)
    with pytest.raises(RError, match=message):
        pair.r(True)
    assert pair.r(False) > 0


@pytest.fixture
def starting(tmp_path):
    """R code that starts a program and waits for it, and the file that gets that program's id."""
    program, file = tmp_path / "wait.py", tmp_path / "pid"
    program.write_text(
        f"import os, time\nos.write(os.open({str(file)!r}, os.O_CREAT | os.O_WRONLY), b'%d' % os.getpid())\ntime.sleep(100)"
    )
    return f"system2({r_text(sys.executable)}, shQuote({r_text(str(program))}))", file


@pytest.mark.slow
def test_a_time_out_ends_what_r_started(mode, starting, eventually, running):
    code, file = starting
    pair = misbehaving(code, timeout=4)
    worker = pair.r(False)
    with pytest.raises(RError, match="timed out"):
        pair.r(True)
    assert eventually(lambda: not running(worker) and not running(int(file.read_text())))


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["Ctrl-C", "kill"])
def test_no_orphan_outlives_its_host(mode, starting, eventually, running, ending):
    code, file = starting
    script = """if True:
        import os, signal, sys, threading
        from crossfoot import Pair
        signal.signal(signal.SIGINT, signal.default_int_handler)
        pair = Pair(abs, "function(x) if (x) %s else 7" % sys.argv[1])

        def interrupt():
            sys.stdin.readline()
            # Ctrl-C reaches Python on Windows in a new thread, as this does.
            signal.raise_signal(2) if os.name == "nt" else os.kill(os.getpid(), 2)

        threading.Thread(target=interrupt, daemon=True).start()
        try:
            pair.r(True)
        except KeyboardInterrupt:
            raise SystemExit(int(pair.r(False)))
    """
    with subprocess.Popen([sys.executable, "-c", script, code], stdin=subprocess.PIPE) as host:
        assert eventually(lambda: file.exists() and file.read_text())
        started = [child.pid for child in psutil.Process(host.pid).children(recursive=True)]
        assert int(file.read_text()) in started
        if ending == "kill":
            host.kill()
        else:
            host.stdin.close()
            assert host.wait(60) == 7
        assert eventually(lambda: not any(map(running, started)))


def test_one_pairs_state_does_not_reach_another(mode):
    folder = Path.cwd()
    leak = "setwd('/'); options(digits = 3); leaked <<- 1; library(MASS); unlink(tempdir(), TRUE)"
    Pair(abs, f"function() {{ {leak} }}").r()
    look = "getwd(), getOption('digits'), exists('leaked'), exists('ginv'), dir.exists(tempdir())"
    assert Pair(abs, f"function() list({look})").r() == [folder.as_posix(), 7, False, False, True]
    assert Path.cwd() == folder


def launcher_of(folder, code):
    """A launcher of workers whose module has this code."""
    (folder / "trial_worker.py").write_text(code)
    environment = os.environ | {"PYTHONPATH": str(folder)}
    return Launcher("Trial", Path(sys.executable), "trial_worker", environment, "Some advice.")


@pytest.mark.parametrize(
    ("code", "message"),
    [
        (
            "print('the cause', flush=True); raise TypeError('an effect')",
            "(?s)the cause.*an effect",
        ),
        ("import os; os._exit(3)", "ended with status 3 and no message\nSome advice"),
    ],
)
def test_a_worker_that_cannot_start_shows_all_that_it_said(mode, tmp_path, code, message):
    with pytest.raises(SetupError, match=message):
        launcher_of(tmp_path, code).launch()


@pytest.mark.unix
def test_macos_never_forks(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert not can_fork()


def test_without_fork_the_next_worker_starts_ahead(tmp_path, monkeypatch, eventually, running):
    monkeypatch.setenv("CROSSFOOT_NO_FORK", "1")
    noting = f"import os\nos.mkdir(os.path.join({str(tmp_path)!r}, f'{{os.getpid()}}.pid'))\n"
    launcher = launcher_of(
        tmp_path, noting + "def start(): return lambda channel: channel.receive()"
    )

    def started():
        return {int(path.stem) for path in tmp_path.glob("*.pid")}

    with closing(Worker(launcher)) as first:
        (ahead,) = eventually(lambda: started() - {first.pid})
    with closing(Worker(launcher)) as second:
        assert second.pid == ahead
    launcher.close()
    assert eventually(lambda: not any(map(running, started())))


def test_a_dropped_pair_frees_its_process(eventually, running):
    worker = misbehaving("1").r(False)
    assert eventually(lambda: not running(worker))


def test_errors_and_warnings_carry_rs_message_and_line(tmp_path):
    file = tmp_path / "reference.R"
    file.write_text("f <- function(x) {\n  y <- log(x)\n  if (x == 0) stop('zero')\n  y\n}\n")
    pair = Pair(abs, f"{file}::f")
    with pytest.raises(RError, match=r"\(reference.R:3\): zero"):
        pair.r(0)
    with pytest.warns(RWarning, match=r"NaNs produced \(reference.R:2\)"):
        pair.r(-1)


def test_printing_is_passed_on_up_to_a_limit(capsys):
    assert Pair(abs, "function() { for (i in 1:300) cat(strrep('x', 1e3)); 1 }").r() == 1
    assert capsys.readouterr().out == "x" * 100_000


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("absent.R::f", "Cannot find the R file absent.R"),
        ("function(x", "unexpected end of input"),
        ("no_such_function", "not found"),
        ("pi", "not a function"),
        ("absentpkg::f", r"absentpkg.*\[tool.crossfoot\]"),
        ("function() library(absentpkg)", r"absentpkg.*\[tool.crossfoot\]"),
    ],
)
def test_what_cannot_be_loaded_is_a_setup_error(code, message):
    with pytest.raises(SetupError, match=message):
        Pair(abs, code).compare()


def test_a_name_must_come_from_the_file(tmp_path):
    (tmp_path / "mine.R").write_text("other <- function() 1")
    with pytest.raises(SetupError, match=r"does not define it. It has: other"):
        Pair(abs, f"{tmp_path}/mine.R::sd").r(1)


@pytest.mark.parametrize(
    "sent", [b"[]\n", b"\x80\n", b'{"a": {"bytes": 999}}\n', b"x" * 200, b"{} {}\n"]
)
def test_what_is_not_a_message_within_the_limit_is_refused(sent):
    with pytest.raises(ProtocolError):
        Channel(io.BytesIO(sent), io.BytesIO()).receive(limit=100)


def test_watching_a_pipe_neither_waits_for_its_input_nor_takes_it():
    read_end, write_end = os.pipe()
    with open(read_end, "rb") as reader:
        Poller().await_input(reader)
        os.write(write_end, b"answer")
        os.close(write_end)
        Poller().await_input(reader)
        assert reader.read() == b"answer"
