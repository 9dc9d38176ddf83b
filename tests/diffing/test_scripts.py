import os
from pathlib import Path

import numpy as np
import pytest

RANDOM = np.random.default_rng(0)
DATA = "g,x\n" + "".join(
    f"{'abc'[at % 3]},{x:.2f}\n" for at, x in enumerate(RANDOM.normal(size=50))
)
PYTHON = 'import os, pandas as pd\nd = pd.read_csv("data.csv")\n'
R = 'd <- read.csv("data.csv")\n'


@pytest.fixture
def scripts(diff):
    def run(python, r, *arguments, seconds=0, files=()):
        sources = {"data.csv": DATA, "s.py": PYTHON + python, "s.R": R + r, **dict(files)}
        return diff(sources, "s.py", "s.R", "--explain-seconds", seconds, *arguments)

    return run


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_the_option_is_found_and_reruns_change_no_file(scripts, tmp_path):
    log, out = tmp_path / "logs" / "log.txt", tmp_path / "logs" / "out.csv"
    log.parent.mkdir()
    log.write_text("mine\n")
    python = f"""open("{log}", "a").write("ran")
q = d.groupby("g").x.agg(lambda x: x.quantile(0.25))
q.to_csv("{out}")
"""
    r = f"""cat("ran", file = "{log}", append = TRUE)
s <- aggregate(x ~ g, d, function(x) quantile(x, 0.25, type = 2))
write.csv(s[3:1, ], "{out}")
"""
    result = scripts(python, r, "--key", "g", "--json", seconds=300)
    assert result.status == 1
    assert "quantile in R gets type = 7 (s.R:3), on all 9" in result.data["cause"]["sentence"]
    assert [place["line"] for place in result.data["divergence"]["places"]] == [4, 3]
    assert contents(log.parent) == {log: b"mine\n"}


def test_the_line_is_proved_where_names_differ(scripts):
    python = """import numpy as np
centre = d.x.mean()
scale = np.std(d.x.to_numpy())
scores = (d.x - centre) / scale
scores.to_frame("z").to_csv("z.csv", index=False)
"""
    r = 'm <- mean(d$x)\ns <- sd(d$x)\nz <- (d$x - m) / s\nwrite.csv(data.frame(z), "z.csv")\n'
    text = scripts(python, r, seconds=300).text
    assert "They first part at scale" in text
    assert "s.py:5: scale = np.std(d.x.to_numpy()) s.R:3: s <- sd(d$x)" in text
    assert "np.std gets ddof=1 (s.py:5)" in text


def test_an_option_without_other_inputs_says_so(diff):
    files = {"a.py": "import numpy as np\nv = np.var([1, 2, 7.5])", "a.R": "v <- var(c(1, 2, 7.5))"}
    text = diff(files, "a.R", "a.py", "--explain-seconds", 300).text
    assert "ddof=1 (a.py:2), on the scripts' own data" in text


def test_an_option_that_takes_a_result_away_is_no_cause(scripts):
    python = 'import numpy as np\nv = np.sum(np.ones((2, 3)), axis=0)\nd.to_csv("t.csv")'
    text = scripts(python, 'v <- c(7, 8, 9)\nwrite.csv(d, "t.csv")', seconds=300).text
    assert "Cause not identified" in text


def test_random_results_get_no_cause(scripts):
    result = scripts("import random\nu = random.SystemRandom().random()", "u <- 2", seconds=300)
    assert "gives other results each time" in result.text


@pytest.mark.parametrize(
    "path", ["out.csv", "data.csv", "sub/out.csv", "../out.csv", "../far/out.csv", "{}/out.csv"]
)
def test_each_sides_version_of_one_path_is_compared(scripts, tmp_path, path):
    path = path.format(Path.cwd())
    old = dict.fromkeys(["out.csv", "sub/out.csv", "../far/out.csv"], "g,x\nold,1\n")
    python, r = f'd.to_csv("{path}")\ndel d', f'write.csv(d, "{path}")'
    assert scripts(python, r, files=old).status == 0
    before = contents(tmp_path)
    assert "x 1 of 50" in scripts(python, "d$x[2] <- 9\n" + r).text
    Path("s.R").write_text(R + r)
    assert contents(tmp_path) == before


def test_moving_and_removing_stay_private(scripts, tmp_path):
    far = tmp_path / "far"
    python = f"""import shutil
os.chdir("{Path.cwd()}")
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
    r = f"""setwd("{Path.cwd()}")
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
    assert contents(far) == {far / "old": False, far / "old" / "keep.txt": b"mine"}
    assert sorted(os.listdir()) == ["data.csv", "s.R", "s.py"]


def test_another_program_is_run_only_once(scripts, tmp_path):
    python = f'os.system("echo ran >> {tmp_path}/log")\nv = d.x.std(ddof=0)'
    assert "ddof=1" in scripts(python, "v <- sd(d$x)", seconds=300).text
    assert (tmp_path / "log").read_text() == "ran\n"


def test_files_too_large_to_copy_are_not_changed(scripts, monkeypatch):
    monkeypatch.setattr("crossfoot.diffing.workspace._MOST_BYTES", 0)
    python = 'open("data.csv", "a").write("z,1\\n")\nn = len(pd.read_csv("data.csv"))'
    r = 'cat("z,1\\n", file = "data.csv", append = TRUE)\nn <- nrow(read.csv("data.csv"))'
    assert "agree: 203 cells in 1 table and 2 variables" in scripts(python, r).text
    assert Path("data.csv").read_text() == DATA


def test_a_table_written_in_its_real_place_is_compared_and_ends_the_reruns(scripts, tmp_path):
    python = f'os.path.exists("{tmp_path}/t.csv") or os.system("cp data.csv {tmp_path}/t.csv")'
    text = scripts(python, 'write.csv(d[-1, ], "t.csv")', seconds=300).text
    assert "Python has 50, R has 49" in text
    assert "running the scripts again could change your files" in text


def test_a_stale_output_is_not_this_runs(scripts):
    result = scripts('d.to_csv("out.csv")', "", files={"out.csv": DATA})
    assert result.status == 1
    assert "R has no table to go with it" in result.text
    named = scripts('d.to_csv("out.csv")', "", "--tables", "out.csv", "out.csv")
    assert (named.status, "R did not write out.csv" in named.text) == (1, True)


def test_tables_are_paired_by_name_or_as_told(scripts):
    python = 'd.to_csv("py/all.csv"); d[:3].to_csv("top_py.csv"); d[:1].to_csv("one.csv")'
    r = 'saveRDS(d, "all.rds"); write.csv(d[1:3, ], "top-R.csv"); write.table(d[1, ], "first.txt")'
    result = scripts(python, r, "--json", files={"py/keep": ""})
    assert result.status == 0
    assert sorted(table["names"] for table in result.data["tables"]) == [
        ["one.csv", "first.txt"],
        ["py/all.csv", "all.rds"],
        ["top_py.csv", "top-R.csv"],
    ]
    assert scripts(python, r, "--tables", "one.csv", "top-R.csv").status == 1


@pytest.mark.parametrize(
    ("python", "r", "told"),
    [
        ("1 / 0", "", "ZeroDivisionError (s.py:3)"),
        ("raise SystemExit(3)", "", "SystemExit (s.py:3): 3"),
        ("os._exit(0)", "", "s.py failed"),
        ("def (", "", "SyntaxError"),
        ("", "\nnothing + 1", "(s.R:3): object 'nothing' not found"),
        ("", "quit(status = 3)", "quit with status 3"),
        ("", 'read.csv("gone.csv")', "cannot open file 'gone.csv'"),
        ("", "f(", "unexpected end of input"),
        ("", "repeat {}", "timed out"),
    ],
)
def test_a_script_that_fails_is_never_agreement(scripts, python, r, told):
    result = scripts(python, r, *(["--timeout", 5] if "repeat" in r else []))
    assert result.status == 2
    assert told in result.text


def test_nothing_compared_is_never_agreement(scripts):
    assert "Nothing was compared" in scripts("del d", "").text
    only_input = scripts("print(d.x.mean())", "median(d$x)")
    assert (only_input.status, "only the data that they read" in only_input.text) == (1, True)
    assert scripts("level = 0.05", "level <- 0.05").status == 1
    assert scripts("n, x = len(d), d.x.to_numpy()", "n <- nrow(d); x <- d$x").status == 1
    assert scripts("x = d.x.to_numpy(); m = x.mean()", "x <- d$x; m <- mean(x)").status == 0
    assert scripts('d[:0].to_csv("t.csv")', 'write.csv(d[0, ], "t.csv")').status == 1
    assert scripts('d.to_json("t.json")', 'save(d, file = "t.RData")').status == 1


def test_only_results_among_the_shared_variables_count(scripts):
    python = """from scipy import stats
out, fit = "py.csv", stats.ttest_1samp(d.x, 0)
best, max_x = int(d.x.argmax()), d.x.max()
d["helper"] = 1
for i in range(3):
    last = i
d[["g", "x"]].to_csv(out)
d = d.sort_values("x")
"""
    r = """out <- "r.csv"; fit <- t.test(d$x)
best <- which.max(d$x); max.x <- max(d$x)
for (i in 1:3) last <- i
write.csv(d, out)
"""
    result = scripts(python, r, "--json")
    assert result.status == 0
    assert {each["names"][1] for each in result.data["variables"]} == {"d", "best", "max.x"}
    wrong = scripts(python, r + "max.x <- 0")
    assert (wrong.status, "s.R:6: max.x <- 0" in wrong.text) == (1, True)


def test_scripts_run_as_from_a_shell(diff):
    python = """import sys
from helper import twice
def main():
    global file
    file = open(sys.argv[1], "w")
    file.write(f"x\\n{twice(int(open('n.txt').read()))}\\n")
if __name__ == "__main__":
    main()
    sys.exit(0)
"""
    r = """source("helper.R")
main <- function() {
  connection <<- file(commandArgs(TRUE)[1], "w")
  writeLines(c("x", twice(scan("n.txt"))), connection)
}
if (sys.nframe() == 0) main()
quit(save = "no")
"""
    files = {"code/a.py": python, "code/a.R": r, "code/n.txt": "21\n"}
    files |= {"code/helper.py": "twice = lambda x: 2 * x", "code/helper.R": "twice <- \\(x) x + x"}
    result = diff(files, "code/a.py", "code/a.R", "--python-args", "p.csv", "--r-args", "q.csv")
    assert "agree: 1 cell in 1 table" in result.text
