import os
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.slow
def test_the_option_is_found_and_reruns_change_no_file(scripts, tmp_path):
    log, out = tmp_path / "logs" / "log.txt", tmp_path / "logs" / "out.csv"
    log.parent.mkdir()
    log.write_bytes(b"mine\n")
    python = f"""open("{log.as_posix()}", "a").write("ran")
q = d.groupby("g").x.agg(lambda x: x.quantile(0.25))
q.to_csv("{out.as_posix()}")
"""
    r = f"""cat("ran", file = "{log.as_posix()}", append = TRUE)
s <- aggregate(x ~ g, d, function(x) quantile(x, 0.25, type = 2))
write.csv(s[3:1, ], "{out.as_posix()}")
"""
    result = scripts(python, r, "--key", "g", "--json", seconds=300)
    assert result.status == 1
    assert "quantile in R gets type = 7 (s.R:3), on all 9" in result.data["cause"]["sentence"]
    assert [place["line"] for place in result.data["divergence"]["places"]] == [4, 3]
    assert contents(log.parent) == {log: b"mine\n"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "path", ["out.csv", "data.csv", "sub/out.csv", "../out.csv", "../far/out.csv", "{}/out.csv"]
)
def test_each_sides_version_of_one_path_is_compared(scripts, tmp_path, path):
    path = path.format(Path.cwd().as_posix())
    old = dict.fromkeys(["out.csv", "sub/out.csv", "../far/out.csv"], "g,x\nold,1\n")
    python, r = f'd.to_csv("{path}")', f'write.csv(d, "{path}")'
    assert scripts(python, r, files=old).status == 0
    before = contents(tmp_path)
    assert "x 1 of 50" in scripts(python, "d$x[2] <- 9\n" + r, "--ignore", "d").text
    Path("s.R").write_bytes(before[Path("s.R").resolve()])
    assert contents(tmp_path) == before


def test_moving_and_removing_stay_private(scripts, tmp_path):
    far = (tmp_path / "far").as_posix()
    python = f"""import shutil
os.chdir("{Path.cwd().as_posix()}")
os.remove("data.csv")
shutil.rmtree("{far}/old")
os.makedirs("{far}/new/deep")
d.to_csv("{far}/new/deep/tmp")
os.replace("{far}/new/deep/tmp", "{far}/new/deep/t.csv")
import numpy
numpy.savetxt("{far}/ones.log", [1])
assert numpy.loadtxt("{far}/ones.log") == 1
assert os.path.exists("{far}/new/deep/t.csv") and not os.path.exists("data.csv")
"""
    r = f"""setwd("{Path.cwd().as_posix()}")
file.remove("data.csv")
unlink("{far}/old", recursive = TRUE)
dir.create("{far}/new/deep", recursive = TRUE)
setwd("{far}")
write.csv(d, "tmp")
file.rename("tmp", "new/deep/t.csv")
stopifnot(file.exists("new/deep/t.csv"))
pdf("plot.pdf"); plot(1); dev.off()
"""
    result = scripts(python, r, files={"../far/old/keep.txt": "mine"})
    assert "Table ../far/new/deep/t.csv agrees" in result.text
    assert contents(Path(far)) == {Path(far, "old"): False, Path(far, "old/keep.txt"): b"mine"}
    assert sorted(os.listdir()) == ["data.csv", "s.R", "s.py"]


@pytest.mark.linux
def test_compiled_code_and_programs_write_beside_the_folder_in_private(scripts, tmp_path):
    python = """import polars as pl, subprocess
pl.read_csv("data.csv").write_csv("../results/s.csv")
subprocess.run("head -3 data.csv > ../results/deep/top.csv; rm ../log.txt", shell=True, check=True)
assert len(pd.read_csv("../results/deep/top.csv")) == 2 and not os.path.exists("../log.txt")
os.truncate("linked/notes.txt", 0)
"""
    r = """write.csv(d, "../results/s.csv", row.names = FALSE)
system("head -3 data.csv > ../results/deep/top.csv; : > linked/notes.txt")
postscript("../fig.ps"); plot(1); dev.off()
Sys.chmod("../log.txt", "600")
"""
    names = ["results/s.csv", "results/deep/top.csv", "log.txt", "fig.ps", "far/notes.txt"]
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("mine\n")
    Path("linked").symlink_to(tmp_path / "far")
    mode = (tmp_path / "log.txt").stat().st_mode
    result = scripts(python, r)
    assert "Results: 4 agreeing, 0 differing, 0 not compared" in result.text
    assert {(tmp_path / name).read_text() for name in names} == {"mine\n"}
    assert (tmp_path / "log.txt").stat().st_mode == mode


@pytest.mark.linux
@pytest.mark.parametrize(
    ("python", "r"),
    [
        ('import polars as pl; pl.DataFrame({"x": [1]}).write_csv("FILE")', ""),
        ('os.system("echo ran >> FILE")', ""),
        ("", 'postscript("FILE"); plot(1); dev.off()'),
        ("", 'Sys.chmod("FILE", "600")'),
    ],
)
def test_a_write_that_cannot_be_redirected_is_refused_and_named(scripts, tmp_path, python, r):
    (file := tmp_path / "mine.csv").write_text("mine\n")
    before = file.stat().st_ctime_ns
    result = scripts(python.replace("FILE", str(file)), r.replace("FILE", str(file)))
    assert (result.status, file.stat().st_ctime_ns) == (2, before)
    assert f"kept from changing {file}" in result.text
    assert result.text.endswith(f"--allow-write {tmp_path}")


@pytest.mark.linux
@pytest.mark.slow
def test_an_allowed_write_is_made_once_and_compared(scripts, tmp_path):
    (out := tmp_path / "out").mkdir()
    python = f'os.system("cat data.csv >> {out}/t.csv")'
    r = 'write.csv(d[-1, ], "t.csv", row.names = FALSE)'
    text = scripts(python, r, "--allow-write", out, seconds=300).text
    assert "Python has 50, R has 49" in text
    assert (out / "t.csv").read_text() == Path("data.csv").read_text()
    assert scripts(python, r, "--allow-write", "absent").status == 2


def test_files_too_large_to_copy_are_not_changed(scripts, monkeypatch):
    monkeypatch.setattr("crossfoot.processes.private_copy._MOST_BYTES", 0)
    python = 'open("data.csv", "a").write("z,1\\n")\nn = len(pd.read_csv("data.csv"))'
    r = 'cat("z,1\\n", file = "data.csv", append = TRUE)\nn <- nrow(read.csv("data.csv"))'
    assert "agree: 203 cells in 1 table and 2 variables" in scripts(python, r).text
    assert "z" not in Path("data.csv").read_text()


@pytest.mark.linux
def test_a_database_beyond_the_copy_can_be_read_and_not_changed(scripts, tmp_path):
    with closing(sqlite3.connect(tmp_path / "study.db")) as database:
        database.executescript("create table t(x); insert into t values (1.5), (2);")
    before = (tmp_path / "study.db").read_bytes()
    python = 'import sqlite3\nbase = sqlite3.connect("../study.db")\n'
    total = '(total,) = base.execute("select sum(x) from t").fetchone()'
    assert scripts(python + total, "total <- sum(1.5, 2)").status == 0
    emptying = scripts(python + 'base.execute("delete from t"); base.commit()', "")
    assert (emptying.status, "study.db" in emptying.text) == (2, True)
    assert (tmp_path / "study.db").read_bytes() == before


@pytest.mark.linux
def test_landlock_alone_keeps_the_files(scripts, tmp_path, monkeypatch):
    """Nothing reports the writes if another listener has taken seccomp's one place."""
    (file := tmp_path / "mine.txt").write_text("mine")
    program = f"""import sys
from crossfoot.cli import main
from crossfoot.processes import confinement, seccomp
import os
os.set_inheritable(confinement.install_filter(seccomp.notifying_program([], {{}}, 0), True), True)
open("s.py", "w").write("import os; os.truncate('{file}', 0)")
open("s.R", "w").close()
sys.exit(main(["diff", "s.py", "s.R"]))
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (result.returncode, file.read_text()) == (2, "mine")
    assert f"Permission denied: '{file}'" in result.stderr


@pytest.mark.linux
@pytest.mark.slow
@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
def test_only_the_first_run_opens_a_socket(scripts, kind):
    with tempfile.TemporaryDirectory() as short, socket.socket(socket.AF_UNIX, kind) as server:
        server.bind(f"{short}/db")
        server.setblocking(False)
        if kind == socket.SOCK_STREAM:
            server.listen(100)
        receive = server.accept if kind == socket.SOCK_STREAM else lambda: server.recv(10)
        python = f"""import socket
try:
    line = socket.socket(socket.AF_UNIX, {int(kind)})
    line.connect("{short}/db")
    line.send(b"INSERT")
except OSError:
    pass
v = d.x.std(ddof=0)
"""
        assert "ddof=1" in scripts(python, "v <- sd(d$x)", seconds=300).text
        receive()
        with pytest.raises(BlockingIOError):
            receive()


def test_a_system_that_cannot_confine_explains_only_on_request(scripts, monkeypatch):
    monkeypatch.delenv("CROSSFOOT_UNCONFINED", raising=False)
    monkeypatch.setattr("crossfoot.diffing.explaining.gaps", lambda: ["Landlock is missing."])
    sources = "v = d.x.std(ddof=0)", "v <- sd(d$x)"
    text = scripts(*sources, seconds=300).text
    assert ("add --unconfined" in text, "ddof=1" in text) == (True, False)
    assert "ddof=1" in scripts(*sources, "--unconfined", seconds=300).text
    monkeypatch.setenv("CROSSFOOT_UNCONFINED", "1")
    assert "add --unconfined" not in scripts(*sources, seconds=0.001).text


@pytest.mark.unix
@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        (["-m", "crossfoot", "diff", "s.py", "s.R"], "SIGTERM"),
        (["-c", "import crossfoot; crossfoot.Pair(abs, 'abs').examples('s.R')"], "SIGHUP"),
    ],
)
def test_a_signal_leaves_no_copy_of_the_data(tmp_path, eventually, arguments, name):
    number = getattr(signal, name)
    project, temporary = tmp_path / "project", tmp_path / "temporary"
    for folder in (project, temporary):
        folder.mkdir()
    (project / "patients.csv").write_text("a\n1\n")
    (project / "s.py").write_text("x = 1")
    (project / "s.R").write_text('read.csv("patients.csv"); file.create("started"); Sys.sleep(600)')
    environment = os.environ | {"TMPDIR": str(temporary)}
    with subprocess.Popen([sys.executable, *arguments], cwd=project, env=environment) as run:
        try:
            assert eventually(lambda: any("started" in x for _, _, x in os.walk(temporary)), 300)
        finally:
            run.send_signal(number)
    assert (run.returncode, os.listdir(temporary)) == (-number, [])
