"""Each result of two scripts ends as agreeing, differing or not compared.

A run takes seconds, so one pair of scripts holds many independent statements.
"""

import os

import pytest

from crossfoot.processes import shell


def ledger(result):
    data = result.data
    states = dict.fromkeys(data["identical"], "agrees")
    states |= {name: "agrees" for each in data["shown"] for name in each["names"]}
    states |= {name: "not compared" for each in data["not_compared"] for name in each["names"]}
    states |= {x: "differs" for each in data["shown"] if not each["agrees"] for x in each["names"]}
    for each in data["tables"] + data["variables"]:
        states[each["names"][1]] = "agrees" if each["agrees"] else "differs"
    return states


def suggested(result):
    return shell.split(result.data["problems"][-1].partition("add: ")[2])


# The variable, Python's statement, R's statement, and the state that the variable must end in.
VARIABLES = [
    ("rows", "rows = d[d.x > 1]", "rows <- d[d$x > 0, ]", "differs"),
    ("high", "high = d.x[d.x > 1].values", "high <- d$x[d$x > 0]", "differs"),
    ("wider", "wider = d.assign(k=1)", "wider <- d", "differs"),
    ("down", 'down = d.sort_values("x")', "down <- d[order(-d$x), ]", "differs"),
    ("best", 'best = "Sepal.Length"', 'best <- "Petal.Width"', "differs"),
    ("none", "none = d.x.tolist().sort()", "none <- sort(d$x)", "differs"),
    ("cost", "for i in range(3): cost = i / 2", "for (i in 1:3) cost <- i / 2", "differs"),
    ("top", "top = int(d.x.max()) - 1", "top <- floor(d$x[which.max(d$x)])", "differs"),
    ("inner", "exec('inner = 1.5')", "try({ inner <- 2.5 })", "differs"),
    ("made", "globals()['made'] = 1.5", 'assign("made", 2.5)', "differs"),
    ("ids", "ids = [4000000001.0, None]", "ids <- c(4000000002, NA)", "differs"),
    ("rate", "rate = 3 / 99", "rate <- 3 / 100", "differs"),
    (
        "doses",
        'doses = pd.DataFrame({"m": [1.5, 4]}, index=[20, 10])',
        "doses <- data.frame(m = tapply(c(1, 2, 3, 5), c(10, 10, 20, 20), mean))",
        "differs",
    ),
    ("test", "test = stats.ttest_1samp(d.x, 0)", "test <- t.test(d$x)", "agrees"),
    ("shifted", "shifted = stats.ttest_1samp(d.x, 1)", "shifted <- t.test(d$x)", "differs"),
    ("fits", "fits = {'a': ols('x ~ g', d).fit()}", "fits <- list(a = lm(x ~ g, d))", "agrees"),
    ("told", "told = fits['a'].summary()", "told <- summary(fits$a)", "agrees"),
    ("squares", "squares = anova_lm(fits['a'])", "squares <- anova(fits$a)", "agrees"),
    ("fit", "fit = fits['a'].params", "fit <- fits$a", "not compared"),
    ("parts", "parts = {'a': 1, 'b': stats.norm()}", "parts <- list(a = 1, b = 2)", "not compared"),
    (
        "crossed",
        'crossed = pd.crosstab(d.g, d.x > 0).rename(index={"a": "z"})',
        "crossed <- table(d$g, d$x > 0)",
        "differs",
    ),
    ("outer", "outer = d.x.quantile([0.1, 0.9])", "outer <- quantile(d$x, c(0.1, 0.8))", "differs"),
    ("counts", "counts = pd.crosstab(d.g, d.x > 0)", "counts <- table(d$g, d$x > 0)", "agrees"),
    (
        "cors",
        "cors = d.assign(k=d.x**2)[['x', 'k']].corr()",
        "cors <- cor(cbind(x = d$x, k = d$x^2))",
        "agrees",
    ),
    ("q", "q = d.x.quantile([0.025, 0.5])", "q <- quantile(d$x, c(0.025, 0.5))", "agrees"),
    ("kept", "kept = d[d.x > 0]", "kept <- d[d$x > 0, ]", "agrees"),
    ("reset", "reset = d[d.x > 0].reset_index(drop=True)", "reset <- d[d$x > 0, ]", "agrees"),
    ("part", "part = d.x[d.x > 0]", "part <- setNames(d$x, 1:50)[d$x > 0]", "agrees"),
    ("at", "at = int(d.x.argmax())", "at <- which.max(d$x)", "agrees"),
    ("lowest", "lowest = d.x.values.argsort()[:2]", "lowest <- order(d$x)[1:2]", "agrees"),
    ("max.x", "max_x = d.x.max()", "max.x <- max(d$x)", "agrees"),
    ("last", "for j in range(3): last = j + 1", "for (j in 1:3) last <- j", "agrees"),
    ("null", "null = None", "null <- NULL", "agrees"),
    ("path", "path = Path('out.csv')", 'path <- "out.csv"', "agrees"),
    ("f", "f = lambda x: x", "f <- function(x) x", None),
    ("e", "from math import *", "e <- 0.5", None),
    ("con", "con = open('data.csv')", 'con <- file("data.csv")', None),
]


def test_every_variable_that_both_set_is_accounted_for(scripts):
    python = """from pathlib import Path
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm"""
    python, r = "\n".join([python, *(x[1] for x in VARIABLES)]), "\n".join(x[2] for x in VARIABLES)
    result = scripts(python, r, "--json")
    expected = {name: state for name, _, _, state in VARIABLES if state} | {"d": "agrees"}
    assert ledger(result) == expected
    assert (result.status, result.data["outcome"]) == (1, "differ")
    assert result.data["counts"] == {"agreeing": 17, "differing": 16, "not_compared": 2}


def test_every_written_file_but_a_plot_is_accounted_for(scripts):
    python = """import matplotlib.pyplot as plt
plt.plot(d.x); plt.savefig("figure.png")
d.to_csv("all.csv", index=False)
open("sd.out", "w").write(str(d.x.std(ddof=0)))
open("same.out", "w").write("[1, 2]\\n")
open("a,b.log", "w").write("only mine")
open("fit.csv", "w").write("R2 0.91\\n" + d.to_csv(index=False))
open("marks.csv", "w").write("id;x\\n1;1.234\\n")
"""
    r = """pdf("figure.pdf"); plot(d$x); dev.off()
write.csv(d, "all.csv", row.names = FALSE)
writeLines(format(sd(d$x)), "sd.out")
writeLines("[1, 2]", "same.out")
writeLines(c("R2 0.93", capture.output(write.csv(d, row.names = FALSE))), "fit.csv")
write.csv2(data.frame(id = 1, x = 1234), "marks.csv", row.names = FALSE)
"""
    result = scripts(python, r, "--json")
    assert ledger(result) == {
        **dict.fromkeys(["d", "all.csv", "same.out", "fit.csv"], "agrees"),
        **dict.fromkeys(["sd.out", "a,b.log", "fit.csv:title", "marks.csv"], "not compared"),
    }
    assert (result.status, result.data["outcome"]) == (1, "incomplete")
    assert scripts(python, r, *suggested(result)).status == 0


def test_what_only_one_side_shows_is_not_compared(scripts):
    python = """import io, logging, sys, numpy as np
print(np.std(d.x.values))
print(f"spread: {np.std(d.x.values):.3f}")
sys.stdout.write(str(d.x.max()))
d.info()
logging.warning("n = %d", 7)
def show(value):
    print("value", value)
show(d.head(2))
print("A", 1.5, "B", 4.5)
print(3 / 99)
print(49)
sys.stdout = io.TextIOWrapper(sys.stdout.buffer)
print(41)
"""
    r = """print(sd(d$x))
cat(sprintf("spread: %.3f\\n", sd(d$x)))
min(d$x)
str(d)
message("n = ", 8)
t.test(d$x)
tail(d["x"] / 2, 3)
cat("B", 1.5, "A", 4.5)
cat(3 / 100)
system("echo 42")
"""
    result = scripts(python, r, "--json")
    names = [f"s.py:{line}" for line in (4, 5, 6, 7, 8, 10, 12, 13, 14, "other")]
    # On Windows, R prints a program's output itself, and so that has a line.
    names += [f"s.R:{line}" for line in (*range(2, 11), 11 if os.name == "nt" else "other")]
    differing = ["s.py:5", "s.R:3", "s.py:8", "s.R:6"]
    expected = dict.fromkeys(names, "not compared") | dict.fromkeys(differing, "differs")
    assert ledger(result) == expected | {"d": "agrees"}
    shared = "\nm = d.x.mean()", "\nm <- mean(d$x)"
    ignoring = *suggested(result), "--ignore", ",".join(differing)
    assert scripts(python + shared[0], r + shared[1], *ignoring).status == 0


def test_what_both_show_alike_agrees(scripts):
    python = """import numpy as np
m = d.x.mean()
print("Table 1: the 95% interval")
print(m, f"mean = {m:.2f}", d)
np.log(np.zeros(1))
for g, part in d.groupby("g"):
    print(f"{g}: {part.x.median():.3f}")
print("sd", d.x.std())
print(d.head(2), d.groupby("g").x.max())
table = d[:4]
table.to_csv("t.csv", index=False)
print(table)
"""
    r = """m <- mean(d$x)
heading <- function(text) cat("==", text, "==\\n")
heading("Step 2")
print("done"); round(m, 1)
warning("3 rows are odd"); unused <- scan(text = "1 2")
png("p.png"); plot(1); dev.off(); file.remove("p.png")
for (g in c("a", "b", "c")) cat(sprintf("%s %.3f\\n", g, median(d$x[d$g == g])))
cat("standard deviation:", sd(d$x), "\\n")
head(d, 2)
tapply(d$x, d$g, max)
write.csv(d[1:4, ], "t.csv", row.names = FALSE)
"""
    result = scripts(python, r, "--json")
    names = ["d", "m", "t.csv", "s.py:9", "s.py:10", "s.py:11", "s.R:8", "s.R:9", "s.R:11"]
    assert ledger(result) == dict.fromkeys(names, "agrees")
    assert (result.status, result.data["outcome"]) == (0, "agree")


def test_a_variable_that_is_shown_before_it_changes_is_another_result(scripts):
    result = scripts("m = d.x.max()\nprint(m)\nm = d.x.mean()", "m <- mean(d$x)")
    assert (result.status, "s.py:4 shows numbers with no match: print(m)" in result.text) == (
        1,
        True,
    )


def test_a_shared_variable_that_is_shown_in_the_place_of_another_is_not_compared(scripts):
    python = """low, high, m, max_x = d.x.min(), d.x.sum(), d.x.mean(), d.x.max()
print(f"from {low:.2f} to {high:.2f}")
print("mean", m)
print("largest", max_x, "average", m)
print(max_x)
"""
    r = """low <- min(d$x); high <- sum(d$x); m <- mean(d$x); max.x <- max(d$x)
cat(sprintf("[%.2f, %.2f]\\n", high, low))
cat("mean", max.x, "\\n")
cat("average", round(m, 3), "largest", round(max.x, 3), "\\n")
print(low)
"""
    states = ledger(scripts(python, r, "--json"))
    lines = {name for name, state in states.items() if state != "agrees"}
    assert lines == {"s.py:4", "s.py:5", "s.R:3", "s.R:4"}


def test_a_missing_value_that_is_shown_is_a_result(scripts):
    python = 'print("Rows with NA:")\nprint("mean", float("nan"))\nprint(f"log {-1e999}")'
    r = 'cat("mean", NA, "\\n")\ncat("log", log(0), "\\n")\ncat("sd", sd(1), "\\n")'
    assert ledger(scripts(python, r, "--json")) == {
        **dict.fromkeys(["d", "s.py:4", "s.py:5", "s.R:2", "s.R:3"], "agrees"),
        "s.R:4": "not compared",
    }


def test_a_variable_that_a_script_quit_before_is_not_compared(scripts):
    python, r = "m = d.x.mean()\n{}\nv = d.x.var()", "m <- mean(d$x)\n{}\nv <- var(d$x)"
    quits = "if m: raise SystemExit", 'if (m != 0) quit(save = "no")'
    early = scripts(python.format(quits[0]), r.format(""))
    assert (early.status, "s.py ends without v," in early.text) == (1, True)
    assert ledger(scripts(python.format(""), r.format(quits[1]), "--json"))["v"] == "not compared"
    assert scripts(f"{python.format('')}\n{quits[0]}", f"{r.format('')}\n{quits[1]}").status == 0


def test_the_user_can_leave_out_or_choose_any_result(scripts):
    python = "m = d.x.mean(); s = d.x.std(ddof=0); fit = object()\nprint(s)\nprint(fit)\nprint(2.5)"
    r = 'm <- mean(d$x); s <- sd(d$x); fit <- lm(x ~ g, d)\nfit\nsave(m, file = "m.RData")'
    assert scripts(python, r, "--only", "m").status == 0
    assert scripts(python, r, "--only", "m,fit").status == 1
    assert scripts(python, r, "--ignore", "s,fit,s.py,*.RData").status == 0


def test_output_beyond_what_is_kept_is_not_compared(scripts):
    python = 'm = d.x.mean()\nprint("-" * 2_000_000)\nprint("done")\nprint(m)'
    assert ledger(scripts(python, "m <- mean(d$x)", "--json"))["s.py:6"] == "not compared"


@pytest.mark.slow
def test_a_script_may_move_a_file_between_its_own_folders(scripts):
    python = """os.makedirs("stage")
pd.DataFrame({"q1": [d.x.quantile(0.1)]}).to_csv("stage/part.csv", index=False)
os.replace("stage/part.csv", "q.csv")
"""
    r = 'write.csv(data.frame(q1 = quantile(d$x, 0.1, type = 2)), "q.csv", row.names = FALSE)'
    result = scripts(python, r, "--json", seconds=600)
    assert ledger(result) == {"d": "agrees", "q.csv": "differs"}
    assert "type = 7" in result.data["cause"]["sentence"]
