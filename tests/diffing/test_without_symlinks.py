"""With no symlinks and no report from the kernel, as on Windows, scripts still run in private."""

import os
import stat
import tempfile
from pathlib import Path

import pytest

from crossfoot.processes import private_copy

BESIDE = {
    "../data/a.csv": "x\n1\n2\n",
    "../data/deep/b.csv": "x\n4\n",
    "../out/t.csv": "x\n0\n",
    "../src/helper.py": "K = 3\n",
    "../src/helper.R": "K <- 3\n",
    "../src/tools/__init__.py": "from .inner import L\n",
    "../src/tools/inner.py": "L = 5\n",
}


@pytest.fixture(autouse=True)
def _as_on_windows(monkeypatch):
    monkeypatch.setattr(private_copy, "HAS_SYMLINKS", False)
    monkeypatch.setattr(private_copy, "has_seccomp", lambda: False)


def unchanged(project):
    return all((project / name).read_bytes() == text.encode() for name, text in BESIDE.items())


def test_what_lies_beside_the_folder_is_read_listed_and_imported(scripts):
    python = """import glob, pathlib, shutil, sys, polars as pl
sys.path.append(str(pathlib.Path(__file__).parents[1] / "src"))
import helper, tools
shutil.copy2("../data/deep/b.csv", "copied.txt")
total = sum(pd.read_csv(f).x.sum() for f in glob.glob("../data/**/*.csv", recursive=True))
total += pl.read_csv("../data/a.csv")["x"].sum() * helper.K + tools.L + pd.read_csv("copied.txt").x[0]
os.remove("copied.txt")
assert os.path.isfile("../data/deep/b.csv") and os.path.isdir("../data/deep")
assert len(list(pathlib.Path("../data").rglob("*.csv"))) == 2
assert sorted(os.listdir("..")) == ["data", "out", "project", "src"]
"""
    r = """source("../src/helper.R")
stopifnot(length(Sys.glob("../data/*.csv")) == 1)
setwd("../data")
total <- sum(sapply(list.files(recursive = TRUE), function(f) sum(read.csv(f)$x))) + 3 * K + 5 + 4
stopifnot(total == 25)
"""
    result = scripts(python, r, files=BESIDE)
    assert (result.status, "agree: d, total" in result.text) == (0, True), result.text


@pytest.mark.parametrize("start", ["..", "{}"])
def test_what_compiled_code_writes_is_private_and_compared(scripts, tmp_path, start):
    path = f"{start.format(tmp_path.as_posix())}/out/t.csv"
    python = f'import polars as pl\npl.DataFrame({{"x": [1]}}).write_csv("{path}")'
    # data.table and readr expand the path, and then open it in C.
    r = f'con <- .Internal(file(path.expand("{path}"), "w", TRUE, "", "default", FALSE))\n'
    result = scripts(python, r + 'writeLines(c("x", "2"), con); close(con)', files=BESIDE)
    assert (result.status, "../out/t.csv differs" in result.text) == (1, True), result.text
    assert unchanged(Path.cwd())


def test_removing_stays_private_and_leaves_no_folder_behind(scripts, monkeypatch, tmp_path_factory):
    monkeypatch.setattr(tempfile, "tempdir", str(temporary := tmp_path_factory.mktemp("temporary")))
    Path("locked.csv").write_text("x\n1\n")
    Path("locked.csv").chmod(stat.S_IREAD)
    python = 'import shutil\nshutil.rmtree("../data")\ngone = not os.path.exists("../data/a.csv")'
    r = 'unlink("../data", recursive = TRUE)\ngone <- !file.exists("../data/a.csv")'
    assert "agree: d, gone" in scripts(python + "\nassert gone", r, files=BESIDE).text
    assert unchanged(Path.cwd())
    assert not list(temporary.glob("crossfoot-*"))


def test_threads_and_copied_trees_write_in_private(scripts, tmp_path):
    python = f"""import shutil
from concurrent.futures import ThreadPoolExecutor
out = {str(tmp_path / "out")!r}
with ThreadPoolExecutor(8) as pool:
    list(pool.map(lambda at: open(f"{{out}}/{{at}}.log", "w").close(), range(200)))
os.mkdir("new"); d.to_csv("new/t.csv")
shutil.copytree("new", out, dirs_exist_ok=True)
count = len(os.listdir(out)) * len(pd.read_csv(out + "/t.csv"))
"""
    assert scripts(python, "count <- 201 * 50", "--only", "count", files=BESIDE).status == 0
    assert (os.listdir("../out"), unchanged(Path.cwd())) == (["t.csv"], True)


def test_an_allowed_write_is_real_and_compared(scripts, tmp_path):
    file = (tmp_path / "out" / "t.csv").as_posix()
    python, r = (
        f'd.to_csv("{file}", index=False)',
        f'write.csv(d[-1, ], "{file}", row.names = FALSE)',
    )
    text = scripts(python, r, "--allow-write", "../out", files=BESIDE).text
    assert "Python has 50, R has 49" in text
    assert len(Path(file).read_text().splitlines()) == 50


def test_a_library_that_opens_a_placeholder_fails(scripts):
    python = 'import sqlite3\nx = sqlite3.connect("../a.db").execute("select * from sqlite_master")'
    result = scripts(python, "", files={"../a.db": ""})
    assert (result.status, os.path.getsize("../a.db")) == (2, 0)
