"""Drives, code pages, locked files and the other things that only Windows has."""

import contextlib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

from crossfoot import Pair
from crossfoot.cli import main
from crossfoot.processes import shell
from crossfoot.processes.mirror import Mirror
from crossfoot.processes.utf8_python import with_utf8_manifest

windows = pytest.mark.windows


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"C:\data\é.csv", r"C:\data\é.csv"),
        ("a b,c&d", '"a b,c&d"'),
        ("it's $HOME", "'it''s $HOME'"),
        ("100%", "'100%'"),
        ('"; del x', "'\"; del x'"),
        ("C:\\my files\\", "'C:\\my files\\'"),
    ],
)
def test_a_word_to_paste_stays_one_word(monkeypatch, word, quoted):
    monkeypatch.setattr(shell, "IS_WINDOWS", True)
    assert shell.quote(word) == quoted


def test_a_scripts_arguments_keep_their_backslashes(monkeypatch):
    monkeypatch.setattr(shell, "IS_WINDOWS", True)
    assert shell.split(r'-i C:\new\a.csv "D:\my data" #1') == [
        "-i",
        r"C:\new\a.csv",
        r"D:\my data",
        "#1",
    ]


def test_text_reaches_r_whole():
    code = (
        'function(x) list(nchar(x), toupper(x), capture.output(cat(x)), nchar("é日本"), sQuote(1))'
    )
    assert Pair(abs, code).r("é日本") == [3, "É日本", "é日本", 3, "\u20181\u2019"]


def run_python(code, folder, **variables):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in variables.items():
            patch.setenv(name, str(value))
        command = [sys.executable, "-c", f"from crossfoot import Pair\n{code}"]
        return subprocess.check_output(command, cwd=folder, text=True).strip()


def test_a_saved_workspace_is_not_restored(tmp_path, r):
    r("function(file) { m <- 97; save(m, file = file) }", str(tmp_path / ".RData"))
    assert run_python("print(Pair(abs, 'exists').r('m'))", tmp_path) == "False"


@windows
@pytest.mark.parametrize("name", ["bibliothèque de R", "日本"])
def test_a_users_folders_may_have_any_name(tmp_path, r, name):
    (folder := tmp_path / name).mkdir()
    shutil.copytree(r("function() find.package('MASS')"), folder / "Local/R/win-library/MASS")
    (folder / "é.R").write_text(
        "f <- function() { library(MASS); all(dir.exists(normalizePath(c('.', '~', tempdir())))) }"
    )
    code = """pair = Pair(abs, "é.R::f")
print(pair.r(), ascii(Pair(abs, "function() { library(MASS); getLoadedDLLs()$MASS[['path']] }").r()))"""
    library = folder / "Local/R/win-library"
    worked, dll = run_python(
        code, folder, R_LIBS_USER=library, TEMP=folder, TMP=folder, HOME=folder
    ).split(" ", 1)
    assert (worked, Path(eval(dll)).samefile(library / "MASS/libs/x64/MASS.dll")) == ("True", True)


def test_a_new_manifest_moves_nothing_in_a_program():
    program = b"MZ code <assembly >" + b" " * 1200 + b"</assembly> data"
    changed = with_utf8_manifest(program)
    assert (len(changed), changed[:8], changed[-5:]) == (len(program), b"MZ code ", b" data")
    assert ElementTree.XML(changed[8:-5]).find(".//{*}activeCodePage").text == "UTF-8"
    with pytest.raises(ValueError, match="no room"):
        with_utf8_manifest(b"MZ <assembly ></assembly>")


@windows
def test_text_reaches_r_whole_where_no_copy_of_python_can_be_made(tmp_path):
    (tmp_path / "file").touch()
    code = "print(Pair(abs, 'function(x) c(nchar(x), nchar(capture.output(cat(x))))').r('é日本'))"
    assert run_python(code, tmp_path, CROSSFOOT_CACHE=tmp_path / "file") == "[3 3]"


@windows
@pytest.mark.parametrize("real", [r"D:\a\b.csv", r"\\server\data#1\a\b.csv"])
def test_a_drive_or_a_share_is_a_folder_of_the_mirror(real):
    mirror = Mirror(r"C:\t", has_symlinks=False)
    twin = mirror.twin(real)
    assert (len(Path(twin).relative_to(mirror.top).parts), mirror.real(twin)) == (3, real)
    assert mirror.without_root(f"in {twin} and") == f"in {real} and"
    assert Path(mirror.without_root(Path(twin).as_posix())) == Path(real)


@windows
def test_an_input_is_no_output_and_another_drive_stays_as_it_is(
    tmp_path, root, monkeypatch, capsys
):
    # Under Wine the clone is on drive D, and the temporary folder on drive C.
    with tempfile.TemporaryDirectory(dir=root) as far:
        monkeypatch.chdir(tmp_path)
        Path("data.csv").write_text("x\n1\n2\n")
        Path(far, "more.csv").write_text("x\n5\n")
        reading = f'read_csv("data.csv"), pd.read_csv(r"{far}\\more.csv")'
        Path("s.py").write_text(
            f'import pandas as pd\npd.concat([pd.{reading}]).to_csv(r"{far}\\out.csv", index=False)'
        )
        there = Path(far).as_posix().lower()
        Path("s.R").write_text(
            f'write.csv(rbind(read.csv("data.csv"), read.csv("{there}/more.csv") + 1), "{there}/out.csv", row.names = FALSE)'
        )
        assert main(["diff", "s.py", "s.R", "--explain-seconds", "0"]) == 1
        assert "Results: 0 agreeing, 1 differing, 0 not compared" in capsys.readouterr().out
        assert [path.name for path in Path(far).iterdir()] == ["more.csv"]


@contextlib.contextmanager
def held_open(path, shared):
    """Hold a file as Excel does, which lets others read it, or else as a database does."""
    import _winapi

    handle = _winapi.CreateFile(str(path), _winapi.GENERIC_READ, int(shared), 0, 3, 0, 0)
    yield
    _winapi.CloseHandle(handle)


@windows
def test_files_that_another_program_holds_open(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ("data.csv", "out.csv", "other.csv", "page.html"):
        Path(name).write_text("x,y\n1,2\n2,4\n3,7\n")
    Path("s.py").write_text(
        'import pandas as pd\n(pd.read_csv("data.csv") * 2).to_csv("out.csv", index=False)'
    )
    Path("s.R").write_text('write.csv(read.csv("data.csv") * 2, "out.csv", row.names = FALSE)')
    with held_open("data.csv", True), held_open("out.csv", True), held_open("other.csv", False):
        assert main(["diff", "s.py", "s.R"]) == 0
        assert main(["fit", "other.csv"]) == 2
        assert "other.csv" in capsys.readouterr().err
    with held_open("data.csv", False):
        assert main(["diff", "s.py", "s.R"]) == 2
        assert "PermissionError" in capsys.readouterr().err
    with held_open("page.html", True):
        assert main(["diff", "data.csv", "out.csv", "--html", "page.html"]) == 2
        assert "Cannot write page.html" in capsys.readouterr().err
    assert {path.read_text() for path in tmp_path.glob("*.[ch]*")} == {"x,y\n1,2\n2,4\n3,7\n"}
