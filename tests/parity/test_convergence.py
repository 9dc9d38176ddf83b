import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import optimize

from crossfoot import Pair
from crossfoot.core.values import RFormula
from crossfoot.parity.causes.convergence import convergence_cause
from crossfoot.parity.causes.fresh_evidence import FreshEvidence

RANDOM = np.random.default_rng(1)
D = pd.DataFrame({"x": RANDOM.normal(size=60)})
D["b"] = (RANDOM.random(60) < 1 / (1 + np.exp(-D.x))).astype(int)
D["t"] = RANDOM.gamma(2, np.exp(0.3 * D.x))
LOGIT = "function(d) glm(b ~ x, binomial, d)"


def logit(d, **options):
    return smf.logit("b ~ x", d).fit(disp=0, **options)


def cause_of(python, r, argument, **options):
    """Look for this one cause, without the search for options that would follow it."""
    comparison = Pair(python, r, **options).compare(argument)
    assert not comparison.agrees
    runner, trial = comparison._runner, comparison.trial
    return convergence_cause(runner, trial, FreshEvidence(runner, trial.call, trial.call))


def test_check_accepts_r_s_early_stop_and_says_so():
    pair = Pair(logit, LOGIT)
    comparison = pair.check(D)
    assert (comparison.converged, comparison.differences, comparison.causes) == (True, [], [])
    assert "agree once R iterates to the end" in str(comparison)
    assert comparison.r["iter"] == pair.r(D)["iter"]
    assert not Pair(logit, LOGIT, rtol=1e-3).check(D).converged


@pytest.mark.parametrize(
    ("python", "r"),
    [
        (lambda d: smf.probit("b ~ x", d).fit(disp=0).params.values, "{ fit <- \\(...) stats::glm(...); unname(coef(fit(b ~ x, binomial('probit'), d))) }"),
        (lambda d: logit(d).bse.x, "sqrt(vcov(glm(b ~ x + I(2 * x), binomial, d))[2, 2])"),
        (lambda d: np.log(d.t.sum()), "uniroot(\\(x) exp(x) - sum(d$t), c(0, 9))$root"),
    ],
    ids=["a probit in a helper", "an aliased term", "a root"],
)  # fmt: skip
def test_other_early_stops_of_r_are_accepted(python, r):
    assert Pair(python, f"function(d) {r}").check(D).converged


def test_a_nearly_right_port_is_not_excused():
    r = "function(d) unname(sqrt(diag(vcov(glm(b ~ x, binomial, d)))))"
    assert cause_of(lambda d: logit(d).bse.values * (1 + 1e-5), r, D) is None


def test_python_s_early_stop_is_the_cause_convergence_with_a_tolerance():
    def cube_root(x, max_iter=4):
        root = np.sqrt(x)
        for _ in range(max_iter):
            root = (2 * root + x / root**2) / 3
        return root

    x = np.array([9.5, 20.1, 30.3])
    comparison = Pair(cube_root, "function(x) x^(1 / 3)").compare(x)
    assert [cause.kind for cause in comparison.causes] == ["convergence"]
    assert "Python's iterations run on" in str(comparison)
    rtol = float(re.search(r"supports rtol=([\de.-]*\d)", str(comparison))[1])
    assert Pair(cube_root, "function(x) x^(1 / 3)", rtol=rtol).compare(x)
    assert not Pair(cube_root, "function(x) x^(1 / 3)", rtol=rtol / 10).compare(x)


@pytest.mark.parametrize(
    ("python", "r", "told"),
    [
        (lambda d: logit(d, method="bfgs"), LOGIT, "once both sides' iterations run on"),
        (lambda d: smf.glm("b ~ x", d, family=sm.families.Binomial()).fit(tol=1e-2), LOGIT, "They agree once"),
        (lambda d: optimize.curve_fit(lambda x, a, b: a * np.exp(b * x), d.x, d.t)[0], "function(d) unname(coef(nls(t ~ a * exp(b * x), d, list(a = 1, b = 0.3))))", "iterations run on"),
    ],
    ids=["an optimizer", "a GLM", "least squares"],
)  # fmt: skip
def test_the_libraries_of_both_sides_run_on(python, r, told):
    assert told in str(cause_of(python, r, D))


def test_a_real_difference_beside_an_early_stop_has_no_such_cause():
    def gamma(d):
        return smf.glm("t ~ x", d, family=sm.families.Gamma(sm.families.links.Log())).fit()

    assert cause_of(gamma, "function(d) glm(t ~ x, Gamma('log'), d)", D) is None


def test_a_model_and_its_early_stop_replay_with_no_r(project):
    project.write(
        "test_logit.py",
        """
        import pandas as pd, statsmodels.formula.api as smf
        from crossfoot import Pair

        def test_logit():
            d = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6, 9], "b": [0, 0, 1, 0, 1, 0, 1]})
            logit = lambda d: smf.logit("b ~ x", d).fit(disp=0)
            comparison = Pair(logit, "function(d) glm(b ~ x, binomial, d)").check(d)
            assert comparison.converged and "std.errors" in comparison.compared
            assert not Pair(logit, "function(d) glm(b ~ x, poisson, d)").compare(d)
        """,
    )
    project.record().assert_outcomes(passed=1)
    project.replay().assert_outcomes(passed=1)


def test_r_s_early_stop_is_accepted_for_a_formula_that_is_an_argument():
    data = pd.DataFrame({"x": np.arange(8.0), "y": [0, 0, 1, 0, 1, 0, 1, 1]})
    r = "function(formula, data) glm(formula, binomial, data)"
    pair = Pair(lambda formula, data: smf.logit(formula, data).fit(disp=0), r)
    assert pair.check(RFormula("y ~ x"), data).converged
