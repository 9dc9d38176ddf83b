import pytest

pytestmark = pytest.mark.slow


def names(results):
    return [each["names"][0] for each in results]


def edits(data):
    return [(edit["line"], edit["after"]) for edit in data["cause"]["edits"]]


@pytest.mark.parametrize("no_fork", ["", "1"])
def test_one_slip_of_two_is_proved_and_only_what_it_mends_is_folded(scripts, monkeypatch, no_fork):
    monkeypatch.setenv("CROSSFOOT_NO_FORK", no_fork)
    python = """import numpy as np
scale = np.std(d.x.to_numpy())
error = scale / 7
limit = scale * d.x.max()
"""
    r = "scale <- sd(d$x)\nerror <- scale / 7\nlimit <- scale * min(d$x)"
    data = scripts(python, r, "--json", seconds=300).data
    assert edits(data) == [(4, "scale = np.std(d.x.to_numpy(), ddof=1)")]
    assert (names(data["folded"]), names(data["others"])) == (["error"], ["limit"])
    assert data["folded_because"] == "mended"


def test_an_edit_that_spoils_another_result_is_no_cause(scripts):
    python = "import numpy as np\ns = np.std(d.x.to_numpy())\nlow = s / 2\nhigh = s * 2"
    r = "low <- sd(d$x) / 2\nhigh <- 2 * sqrt(mean((d$x - mean(d$x))^2))"
    data = scripts(python, r, "--json", seconds=300).data
    assert [cause["kind"] for cause in data["causes"]] == ["factor"]
    assert 4 not in dict(edits(data))


def test_a_slip_is_found_in_a_variable_that_agrees(scripts):
    python = """import statsmodels.formula.api as smf
d["g"] = pd.Categorical(d.g, ["a", "b", "c"])
fit = smf.ols("x ~ g", d).fit()
"""
    r = 'd$g <- factor(d$g, c("c", "b", "a"))\nfit <- lm(x ~ g, d)'
    data = scripts(python, r, "--json", seconds=300).data
    assert edits(data) == [(4, 'd["g"] = pd.Categorical(d.g, ["c", "b", "a"])')]


def test_the_table_that_matters_is_sampled_though_another_is_larger(scripts):
    files = {"large.csv": "y\n" + "1.5\n" * 500}
    python = 'e = pd.read_csv("large.csv")\nv = d.x.var(ddof=0)'
    text = scripts(
        python, 'e <- read.csv("large.csv")\nv <- var(d$x)', seconds=300, files=files
    ).text
    assert "(s.py:4), on all 9 inputs tried" in text


def test_a_dependence_that_names_do_not_show_is_searched_in_whole_runs(scripts):
    python = "e = d\ne['x'] = e.x * 2\nv = d.x.var(ddof=0)\ndel d"
    data = scripts(python, "v <- var(2 * d$x)", "--json", seconds=300).data
    assert edits(data) == [(5, "v = d.x.var()")]


def test_a_slip_inside_a_printed_line_is_mended(scripts):
    python, r = 'print(f"centre: {d.x.mean():.3f}")', 'cat(sprintf("centre: %.3f", median(d$x)))'
    data = scripts(python, r, "--json", seconds=300).data
    assert edits(data) == [(3, 'print(f"centre: {d.x.median():.3f}")')]


def test_lost_digits_are_named(scripts):
    rows = "".join(f"{1e9 + (at * 37 % 101) / 17:.3f}\n" for at in range(60))
    python = "v = ((d.x**2).sum() - d.x.sum() ** 2 / len(d)) / (len(d) - 1)"
    result = scripts(python, "v <- var(d$x)", seconds=300, files={"data.csv": f"x\n{rows}"})
    assert "Cause (precision): Python lost its digits" in result.text


@pytest.mark.parametrize(
    ("python", "r", "told"),
    [
        ("import numpy as np\nu = np.random.rand(9)", "u <- rep(0.5, 9)", "Python gives another"),
        ("u = [0.5] * 9", "u <- runif(9)", "R gives another answer"),
        ("u = [0.5] * 9", "set.seed(3)\nu <- runif(9)", "when set.seed gets another seed (s.R:2)"),
    ],
)
def test_random_results_have_that_cause(scripts, python, r, told):
    data = scripts(python, r, "--json", seconds=60).data
    assert data["cause"]["kind"] == "random"
    assert told in data["cause"]["sentence"]


@pytest.mark.linux
def test_a_result_that_only_confinement_changes_is_not_called_random(scripts):
    python = "u = 1.5 if os.system('true') == 0 else 2.5"
    text = scripts(python, "u <- 2", seconds=300).text
    assert "s.py gives other results when it is kept from your files" in text
