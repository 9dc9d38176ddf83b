import numpy as np
import pandas as pd
import statsmodels.formula.api as smf

from crossfoot import Pair

RANDOM = np.random.default_rng(0)
DATA = pd.DataFrame(
    {"g": list("abc") * 10, "x": RANDOM.normal(size=30), "y": RANDOM.normal(size=30)}
)


def test_statsmodels_terms_match_those_of_lm():
    def fit(data):
        model = smf.ols("y ~ x * C(g) + I(x ** 2)", data).fit()
        return {"params": model.params, "vcov": model.cov_params()}

    r = "function(d) { m <- lm(y ~ x * g + I(x^2), d); list(coef = coef(m), vcov = vcov(m)) }"
    options = {"rename": {"params": "coef"}, "explain_seconds": 0}
    assert Pair(fit, r, up_to="term names", **options).compare(DATA).agrees
    assert not Pair(fit, r, **options).compare(DATA).agrees


def test_keys_match_rows_and_leave_the_cause_to_be_found():
    def spread(data):
        return data.groupby("g")[["y"]].std(ddof=0)[::-1]

    comparison = Pair(spread, "function(d) aggregate(y ~ g, d, sd)", keys="g").compare(DATA)
    assert comparison.differences[0].path.startswith("y[g=")
    assert "ddof=1" in str(comparison.causes[-1])
