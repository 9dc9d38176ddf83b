"""Whole scripts: what they compute is found by behaviour, and judged for their own settings."""

import json

import pytest

from crossfoot import cli
from crossfoot.processes import confinement

PYTHON = """
profit = np.loadtxt("ex1data1.txt", delimiter=",")
x, y = profit[:, 0], profit[:, 1]
a, b, rate, steps = 0.0, 0.0, 0.01, 1500
costs = []
for step in range(steps):
    errors = a + b * x - y
    a, b = a - rate * errors.mean(), b - rate * np.mean(errors * x)
    costs.append(np.sum(errors**2) / (2 * len(y)))
print(f"{(a + b * 3.5) * 10000:.2f}")

houses = np.loadtxt("data/ex1data2.txt", delimiter=",")
features, price = houses[:, :2], houses[:, 2]
mu, sigma = features.mean(axis=0), features.std(axis=0)
X = np.c_[np.ones(47), (features - mu) / sigma]
for alpha in (1.5, 0.3, 0.1):
    theta = np.zeros(3)
    for _ in range(400):
        theta = theta - alpha / 47 * X.T @ (X @ theta - price)
house = (np.array([1650, 3]) - mu) / sigma
print(theta[0] + house @ theta[1:])

raw = np.c_[np.ones(47), features]
best = np.linalg.inv(raw.T @ raw) @ raw.T @ price
print("%.0f" % (best @ [1, 1650, 3]))
"""
R = """
main <- function() {
  d <- read.csv("ex1data2.txt", header = FALSE)
  Z <- scale(d[, 1:2])
  X <- cbind(1, Z)
  y <- d[, 3]
  m <- nrow(X)
  n <- 400
  theta <- c(1, 1, 1)
  history <- numeric(n)
  for (i in 1:n) {
    theta <- theta - 0.1 * t(X) %*% (X %*% theta - y) / m
    history[i] <- sum((X %*% theta - y)^2) / (2 * nrow(X))
  }
  plot(history)
  house <- (c(1650, 3) - attr(Z, "scaled:center")) / attr(Z, "scaled:scale")
  cat("price", c(1, house) %*% theta)
  fit <- lm(V3 ~ V1 + V2, d)
  print(predict(fit, data.frame(V1 = 1650, V2 = 3)))
}
main()
"""
UPDATE = "a, b = a - rate * errors.mean(), b - rate * np.mean(errors * x)"
IN_PYTHON = [
    ("sequential-update", UPDATE, "a -= rate * errors.mean(); b -= rate * np.mean((a + b * x - y) * x)"),
    ("gradient-factor", UPDATE, UPDATE.replace("rate *", "3 * rate *")),
    ("gradient-without-features", "errors * x", "errors"),
    ("skipped-row", UPDATE, "a, b = a - rate * errors[1:].sum() / 97, b - rate * (errors * x)[1:].sum() / 97"),
    ("iterations-off-by-one", "range(steps)", "range(1, steps)"),
    ("missing-half", "(2 * len(y))", "len(y)"),
    ("query-in-wrong-units", "b * 3.5", "b * 35000"),
    ("x-and-y-exchanged", "x, y = profit", "y, x = profit"),
    ("first-row-as-header", 'profit = np.loadtxt("ex1data1.txt", delimiter=",")', "import pandas; profit = pandas.read_csv('ex1data1.txt').values"),
    ("divergence", "(1.5, 0.3, 0.1)", "(1.5, 3)"),
    ("normalized-ones", "X = np.c_[np.ones(47), (features - mu) / sigma]", "X = np.c_[np.ones(47), features]; X = (X - X.mean(0)) / X.std(0)"),
    ("normalize-whole-matrix", "features.mean(axis=0), features.std(axis=0)", "features.mean(), features.std()"),
    ("unscaled-query", "(np.array([1650, 3]) - mu) / sigma", "np.array([1650, 3])"),
    ("swapped-query", "(np.array([1650, 3]) - mu) / sigma", "np.array([3, 1650])"),
    ("query-scaled-differently", "[1650, 3]) - mu) / sigma", "[[1650, 3]]) - np.mean([[1650, 3]], axis=0))[0]"),
    ("swapped-query", "np.array([1650, 3])", "np.array([3, 1650])"),
    ("mixed-standard-deviations", "[1650, 3]) - mu) / sigma", "[1650, 3]) - mu) / [794.70, 0.761]"),
    ("query-scaled-differently", "[1650, 3]) - mu) / sigma", "[1650, 3]) - mu) / [1000, 2]"),
    ("query-scaled-by-itself", "house = (np.array([1650, 3]) - mu) / sigma", "q = np.array([1650, 3]); house = (q - q.mean()) / q.std()"),
    ("no-intercept", "theta[0] + house @", "house @"),
    ("scaled-query", "best @ [1, 1650, 3]", "best @ np.r_[1, house]"),
    ("prediction-left-scaled", "for alpha in", "dollars, price = price, (price - price.mean()) / price.std()\nfor alpha in"),
    ("", "b * x - y", "b * x**1.1 - y"),
    ("", "(2 * len(y))", "(7 * len(y))"),
    ("", "theta[0] + house @", "theta[1] + house @"),
    ("", "raw.T @ price", "raw.T @ (price * features[:, 1])"),
    ("", "X @ theta - price", "X @ theta - prices"),
]  # fmt: skip
IN_R = [
    ("length-counts-cells", "m <- nrow(X)", "m <- length(X)"),
    ("length-counts-cells", "(2 * nrow(X))", "(2 * length(X))"),
    ("loop-runs-once", "i in 1:n", "i in n"),
    ("history-off-by-one", "numeric(n)", "numeric(n + 1)"),
    ("first-row-as-header", ", header = FALSE)", "); names(d) <- c('V1', 'V2', 'V3')"),
    ("divergence recycled-means", "X <- cbind(1, Z)", "X <- as.matrix(d[, 1:2]); X <- cbind(1, (X - colMeans(X)) / apply(X, 2, sd))"),
    ("unscaled-query", "c(1, house)", "c(1, 1650, 3)"),
    ("swapped-query", "V1 = 1650, V2 = 3", "V1 = 3, V2 = 1650"),
]  # fmt: skip
CASES = [("a_py", PYTHON, *case) for case in IN_PYTHON] + [("a_R", R, *case) for case in IN_R]


def named(report):
    return {name for finding in report.findings for name in finding.pitfall_names}


def test_every_line_and_prediction_is_found(check):
    report = check(a_py=PYTHON, a_R=R)
    assert report.passes, report
    assert {(each.name, each.place.file) for each in report.results} == {
        ("profit line by descent", "a.py"),
        ("profit by descent", "a.py"),
        *((f"{what} by {how}", file) for what in ("housing line", "house price") for how in ("descent", "the normal equation") for file in ("a.py", "a.R")),
    }  # fmt: skip
    told = " ".join(line for each in report.results for line in each.evidence)
    assert "has not converged" in told
    assert "which diverge" in told


@pytest.mark.parametrize(
    ("file", "source", "name", "old", "new"),
    CASES,
    ids=[f"{c[0]}-{c[2] or 'unnamed'}" for c in CASES],
)
def test_a_mistake_is_named_and_no_other(check, file, source, name, old, new):
    assert source.count(old) == 1
    report = check(**{file: source.replace(old, new)})
    assert (report.outcome, named(report)) == ("failed", set(name.split())), report


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("features.std(axis=0)", "np.ptp(features, axis=0)"),
        ("features.std(axis=0)", "features.std(axis=0, ddof=1)"),
        ("[1650, 3]) - mu) / sigma", "[1650, 3]) - [2000.68, 3.17]) / [786.2, 0.7528]"),
        ("a, b, rate, steps = 0.0, 0.0, 0.01, 1500", "a, b, rate, steps = *np.random.rand(2), 0.003, 77"),
        ("range(steps)", "range(1, 1501)"),
        ("best = np", "from sklearn.linear_model import LinearRegression as L; L(normalize=True).fit(raw, price)\nbest = np"),
        ("best = np", "from sklearn import linear_model as m, preprocessing as p\nscaler = p.StandardScaler().fit(houses[:, :2])\nprint(m.LinearRegression().fit(features, price).coef_)\nbest = np"),
        ("    costs.append", "    if abs(errors.mean()) < 0.1: break\n    costs.append"),
        ("houses[:, 2]\n", "houses[:, 2] / 1000\n"),
        ("costs = []", "costs = []\nimport matplotlib.pyplot as plt\nfig, (p, q, r) = plt.subplots(1, 3)\ninput()\nundefined()"),
    ],
)  # fmt: skip
def test_what_is_no_mistake(check, old, new):
    assert PYTHON.count(old) == 1
    report = check(a_py=PYTHON.replace(old, new))
    assert (report.outcome, len(report.results) >= 6) == ("passed", True), report


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("b - rate * np.mean(errors * x)", "b * 0.999 - rate * np.mean(errors * x)", "not batch gradient descent"),
        ("features.mean(axis=0), features.std(axis=0)", "__import__('absent').figures(features)", "absent is neither installed"),
        ("raw.T @ raw)", "raw.T @ raw, turbo=True)", "unexpected keyword"),
        ("costs = []", "costs = []\nwhile True: pass", "did not end within the limit of 2 seconds"),
        ("costs = []", "costs = []\nimport os; os._exit(0)", "could not be run to its end"),
    ],
)  # fmt: skip
def test_what_cannot_be_judged_is_unchecked(check, old, new, told):
    report = check(a_py=PYTHON.replace(old, new), seconds=1)
    assert report.outcome == "unchecked", report
    assert told in str(report)


TABLE = """
h <- read.csv("ex1data2.txt", header = FALSE, col.names = c("size", "beds", "price"))
h$a <- (h$size - mean(h$size)) / sd(h$size)
h$b <- (h$beds - mean(h$beds)) / sd(h$beds)
X <- cbind(1, h$a, h$b)
y <- h$price
"""
STEP = "w - 0.1 * t(X) %*% (X %*% w - y) / nrow(X)"


@pytest.mark.parametrize(
    "descent",
    [
        f"w <- Reduce(function(w, i) {STEP}, 1:300, c(0, 0, 0))",
        f"step <- function(X, y) function(w, i) {STEP}\nw <- Reduce(step(X, y), 1:300, c(0, 0, 0))",
        f"path <- Reduce(function(w, i) {STEP}, 1:300, c(0, 0, 0), accumulate = TRUE)\nw <- path[[301]]",
        f"w <- c(0, 0, 0)\ninvisible(sapply(1:300, function(i) w <<- {STEP}))",
        f"go <- function(w, left) if (left == 0) w else go({STEP}, left - 1)\nw <- go(c(0, 0, 0), 100)",
    ],
)
def test_a_descent_needs_no_loop(check, descent):
    report = check(a_R=TABLE + descent)
    assert (report.outcome, [each.name for each in report.results]) == (
        "passed",
        ["housing line by descent"],
    ), report
    assert named(check(a_R=TABLE + descent.replace("nrow", "length"))) == {"length-counts-cells"}


def test_columns_are_found_anywhere_in_a_frame(check):
    loop = """w <- c(0, 0, 0)
    for (i in 1:600) {
      e <- w[1] + w[2] * h$a + w[3] * h$b - h$price
      w <- w - 0.1 * c(mean(e), mean(e * h$a), mean(e * h$b))
    }"""
    assert check(a_R=TABLE + loop).passes


@pytest.mark.parametrize(
    ("query", "outcome", "names"),
    [
        ("size = 1650, beds = 3", "passed", set()),
        ("size = 3, beds = 1650", "failed", {"swapped-query"}),
        ("size = 1650 / 7, beds = 3", "unchecked", set()),
    ],
)
def test_a_fit_and_its_prediction_in_one_statement(check, query, outcome, names):
    report = check(a_R=TABLE + f"print(predict(lm(price ~ size + beds, h), data.frame({query})))")
    assert (report.outcome, named(report)) == (outcome, names), report


@pytest.mark.parametrize(
    "price",
    [
        "fit <- function(X, y) solve(t(X) %*% X, t(X) %*% y)\nprint(c(1, 1650, 3) %*% fit(X, y))",
        "M <- setRefClass('M', fields = c('w'), methods = list(train = function() w <<- qr.solve(X, y)))\nm <- M$new()\nm$train()\nprint(c(1, 1650, 3) %*% m$w)",
    ],
)
def test_a_theta_needs_no_variable_of_the_scripts(check, price):
    assert named(check(a_R=TABLE + price)) == {"unscaled-query"}


def test_the_script_shows_that_a_skipped_column_is_y(check):
    source = """
        import pandas as pd
        def normalize(data):
            for j in range(data.shape[1] - 1):
                data[:, j] = (data[:, j] - data[:, j].mean()) / data[:, j].std()
        data = pd.read_csv("ex1data2.txt").to_numpy(float)
        normalize(data[:, :3])
    """
    assert check(a_py=source).passes
    assert named(check(a_py=source.replace(":3]", ":2]"))) == {"normalize-skips-column"}


def test_the_line_of_the_mistake_is_named(check):
    report = check(a_R=R.replace(", header = FALSE)", "); names(d) <- c('V1', 'V2', 'V3')"))
    assert {each.place.line for result in report.results for each in result.mistakes} == {3}


def test_a_table_that_we_had_to_guess_accuses_nobody(check):
    script = "import pandas; profit = pandas.read_csv('cities.csv').values"
    assert check(
        a_py=PYTHON.replace('profit = np.loadtxt("ex1data1.txt", delimiter=",")', script)
    ).passes
    assert check(a_py=PYTHON.replace("data/ex1data2.txt", "mine.txt")).outcome == "unchecked"


def test_the_helper_at_fault_is_blamed_and_not_its_caller(check):
    source = """
        def compute_gradient(X, y, theta): return X.T @ (X @ theta - y) ** 3 / len(y) / 900
        def descend(X, y, theta, alpha, steps):
            for _ in range(steps): theta = theta - alpha * compute_gradient(X, y, theta)
            return theta
    """
    assert [(f.role, f.verdict) for f in check(a_py=source).functions] == [
        ("gradient", "wrong"),
        ("descent", "correct"),
    ]
    # It may leave the division to its caller.
    shared = source.replace(" ** 3 / len(y) / 900", "").replace("alpha *", "alpha / len(y) *")
    assert check(a_py=shared).passes


def test_python_2_divides_as_it_did(check):
    cost = "def cost(X, y, theta): return 1 / (2 * len(y)) * np.sum((X.dot(theta) - y) ** 2)\nprint 'done'"
    (function,) = check(a_py=cost).functions
    assert (function.verdict, "Python 2, where 1 / 10 is 0" in str(function)) == ("wrong", True)
    assert check(a_py=cost.replace("1 /", "1. /")).passes
    assert check(a_py=cost.replace("print 'done'", "xrange(3)")).outcome == "failed"


def test_another_language_is_unchecked(check):
    report = check(computeCost_m="function J = computeCost(X, y, theta)\nend")
    assert (report.outcome, "cannot run computeCost.m" in report.problems[0]) == ("unchecked", True)


def test_without_confinement_a_script_runs_only_on_request(monkeypatch, tmp_path, capsys):
    monkeypatch.delenv("CROSSFOOT_UNCONFINED", raising=False)
    monkeypatch.setattr(confinement, "gaps", lambda: ["A solution could read your files."])
    (tmp_path / "a.R").write_text(R)
    for options, outcome in (([], "unchecked"), (["--unconfined"], "passed")):
        cli.main(["check", str(tmp_path / "a.R"), "--json", *options])
        assert json.loads(capsys.readouterr().out)["solutions"][0]["outcome"] == outcome
