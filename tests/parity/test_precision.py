"""Without a referee, a side is blamed for lost digits and for nothing else."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

from crossfoot import Disagreement, Pair, vector

# The ports in this file overflow on purpose, and R warns of the same. Our own warnings still show.
pytestmark = pytest.mark.filterwarnings(
    "ignore::RuntimeWarning:.*test_precision", "ignore::crossfoot.RWarning"
)
X = np.array([0.3, -1.2, 0.8, 2.1, -0.4, 1.7, -0.9, 0.05])
GRID = np.linspace(1, 2, 30)
SOFTMAX = "function(x) { e <- exp(x - max(x)); e / sum(e) }"
UPPER_TAIL = "function(x) pnorm(x, lower.tail = FALSE)"


def one_pass_variance(x):
    return (np.sum(x * x) - np.sum(x) ** 2 / len(x)) / np.float64(len(x) - 1)


def kinds(comparison):
    assert not comparison.agrees
    return [cause.kind for cause in comparison.causes]


LOSSES = {
    "one-pass variance": (one_pass_variance, "var", [1e9 + X], "python"),
    "one-pass variance of whole numbers": (one_pass_variance, "var", [1e9 + np.array([1.0, 2, 7, 12])], "python"),
    "one-pass variance in R": (lambda x: x.var(), "function(x) mean(x^2) - mean(x)^2", [1e7 + X], "r"),
    "1 - cdf": (lambda x: 1 - stats.norm.cdf(x), UPPER_TAIL, [9.0], "python"),
    "1 - cdf of a vector": (lambda x: 1 - stats.norm.cdf(x), UPPER_TAIL, [np.array([0.5, 7.2, 8.1, 9.4])], "python"),
    "1 - pchisq": (stats.chi2.sf, "function(x, k) 1 - pchisq(x, k)", [70.3, 3], "r"),
    "log(1 + x)": (lambda x: np.log(1 + x), "log1p", [1e-12], "python"),
    "exp(x) - 1": (np.expm1, "function(x) exp(x) - 1", [X * 1e-11], "r"),
    "quadratic formula": (lambda b: (-b + math.sqrt(b * b - 4)) / 2, "function(b) -2 / (b + sqrt(b^2 - 4))", [1e7], "python"),
    "float32": (lambda x: np.float32(x).mean(), "mean", [X], "python"),
    "float32 products": (lambda x: np.float32(x) * np.float32(x), "function(x) x^2", [X], "python"),
    "normal equations in R": (lambda X, y: np.linalg.lstsq(X, y, rcond=None)[0], "function(X, y) solve(crossprod(X), crossprod(X, y), tol = 0)", [np.vander(GRID, 6), np.sin(GRID)], "r"),
    "difference of lgamma": (lambda n: math.lgamma(n + 1) - math.lgamma(n - 1) - math.log(2), "function(n) lchoose(n, 2)", [10**11], "python"),
    "exp overflows": (lambda x: np.log(np.exp(x).sum()), "function(x) max(x) + log(sum(exp(x - max(x))))", [800 + X], "python"),
    "softmax": (lambda x: np.exp(x) / np.exp(x).sum(), SOFTMAX, [1000 + X], "python"),
    "softmax in R": (special.softmax, "function(x) exp(x) / sum(exp(x))", [-900 + X], "r"),
    "math.exp raises": (lambda x: math.log(1 + math.exp(x)), "function(x) x + log1p(exp(-x))", [750.5], "python"),
    "product underflows": (lambda p: np.log(p).sum(), "function(p) log(Reduce(`*`, p))", [np.linspace(0.01, 0.2, 900)], "r"),
    "geometric mean": (lambda x: np.multiply.reduce(x) ** (1 / len(x)), "function(x) exp(mean(log(x)))", [np.linspace(50, 90, 400)], "python"),
    "log of a density": (lambda x: np.log(stats.norm.pdf(x)), "function(x) dnorm(x, log = TRUE)", [45.0], "python"),
    "log of a tail": (lambda x: np.log(stats.norm.cdf(x)), "function(x) pnorm(x, log.p = TRUE)", [-41.0], "python"),
    "gamma overflows": (lambda a: special.gamma(a + 0.5) / special.gamma(a), "function(a) exp(lgamma(a + 0.5) - lgamma(a))", [200.0], "python"),
    "a denominator overflows": (special.beta, "function(a, b) gamma(a) * gamma(b) / gamma(a + b)", [95.5, 88.5], "r"),
    "factorial in R": (lambda n, k: float(math.comb(n, k)), "function(n, k) factorial(n) / factorial(k) / factorial(n - k)", [200, 3], "r"),
    "hypot underflows": (np.hypot, "function(a, b) sqrt(a^2 + b^2)", [3e-200, 4e-200], "r"),
}  # fmt: skip


@pytest.mark.slow
@pytest.mark.parametrize("name", LOSSES)
def test_the_side_that_lost_its_digits_is_blamed(name):
    python, r, arguments, wrong_side = LOSSES[name]
    comparison = Pair(python, r).compare(*arguments)
    assert (kinds(comparison), comparison.wrong_side) == (["precision"], wrong_side)
    assert "tol=" not in comparison.causes[0].sentence


def test_the_message_says_who_is_wrong_and_how_many_digits_it_has():
    message = str(Pair(stats.norm.sf, "function(z) 1 - pnorm(z)").compare(7.5))
    assert "R is wrong.\nCause (precision): R lost its digits, and has 2.8 of 16 right" in message


CONVENTIONS = {
    "halves": (np.round, "function(x) floor(x + 0.5)", [np.array([0.5, 2.5, 1.2])]),
    "a sum of halves": (lambda x: np.round(x).sum(), "function(x) sum(floor(x + 0.5))", [np.array([0.5, 2.5, 1.2, 3.8])]),
    "round for floor": (lambda x, y: np.round(x) * y, "function(x, y) floor(x) * y", [2.7, 1.3]),
    "rounded output": (lambda x: np.round(x.mean(), 3), "mean", [X / 7]),
    "both rounded": (lambda x: np.round(x.std(), 1), "function(x) round(sd(x), 1)", [X]),
    "an index from a fraction": (lambda x: np.sort(x)[int(len(x) * 0.7)], "function(x) quantile(x, 0.7)[[1]]", [np.sin(np.arange(10.0))]),
    "0/0": (lambda x: (x - x.mean()) / x.std(), "function(x) if (sd(x) == 0) 0 * x else (x - mean(x)) / sqrt(mean((x - mean(x))^2))", [np.full(4, 0.1)]),
    "log(0) clipped": (lambda p: np.log(p).sum(), "function(p) sum(log(pmax(p, 1e-15)))", [np.array([0.2, 0, 0.7])]),
    "a probability held above 0": (special.expit, "function(x) binomial()$linkinv(x)", [-800.0]),
    "outside the support": (lambda x, m: stats.pareto.logpdf(x, 2, scale=m), "function(x, m) log(2 * m^2 / x^3)", [0.7, 1.9]),
    "outside the domain": (lambda x: np.sqrt(1 - x * x), "function(x) sqrt(abs(1 - x^2))", [1.7]),
    "a guard": (lambda x: np.nan if x.std() < 1e-8 else x.mean() / x.std(ddof=1), "function(x) mean(x) / sd(x)", [X * 1e-10]),
    "too few": (lambda n: np.inf if n < 3 else 1 / n, "function(n) 1 / n", [2]),
    "another quantity": (lambda x: np.exp(x), "identity", [800.0]),
    "integers of 32 bits": (lambda a: a * a, "function(a) as.integer(a) * as.integer(a)", [60000]),
    "a loose root": (lambda a: optimize.bisect(lambda x: x**3 - a, 0, 9, xtol=1e-4), "function(a) a^(1 / 3)", [5.3]),
    "a wrong count": (lambda n: math.comb(n, 20) + 5, "function(n) choose(n, 20)", [38]),
    "a small bias": (lambda x: x.mean() + 1e-8 * x.max(), "mean", [X]),
}  # fmt: skip


@pytest.mark.slow
@pytest.mark.parametrize("name", CONVENTIONS)
def test_nobody_is_blamed_for_a_convention(name):
    python, r, arguments = CONVENTIONS[name]
    comparison = Pair(python, r).compare(*arguments)
    assert not {"precision", "rounding", "layout"} & set(kinds(comparison))
    assert comparison.wrong_side is None


def test_rounding_advises_only_a_tolerance_that_still_tells_formulas_apart():
    def advice(size):
        comparison = Pair(lambda x: sum(x.tolist(), np.float64(0)), "sum").compare(
            np.array([size, 0.1234, 0.5678, -size])
        )
        assert (kinds(comparison), comparison.wrong_side) == (["rounding"], None)
        return comparison.causes[0].sentence

    assert "supports rtol=1e-06" in advice(1e10)
    assert "tol=" not in advice(1e15)


def test_a_faithful_port_of_a_formula_that_cancels_passes():
    def port(x):
        return 1 - special.erfc(-x / math.sqrt(2)) / 2

    assert Pair(port, "function(x) 1 - pnorm(x)").explore(vector()).agreed > 150


def test_a_loop_that_never_ends_in_another_mode_is_stopped_and_the_mode_restored():
    def doubled(x):
        total, term = x, x
        while total + term != total:
            total, term = total + term / 2, term / 2
        return total

    comparison = Pair(doubled, "function(x) { e <- 1; while (1 + e > 1) e <- e / 2; x }").compare(
        1.5
    )
    assert kinds(comparison) == ["factor"]
    one, tiny = 1.0, 1e-30
    assert one + tiny == one == one - tiny


def test_a_side_that_changes_its_answer_is_random():
    ties = np.array([[1.0, 1.0], [2.0, 5.0], [3.0, 3.0], [4.0, 4.0], [6.0, 6.0], [7.0, 7.0]] * 4)
    comparison = Pair(lambda X: X.argmax(axis=1) + 1, "max.col").compare(ties)
    assert (kinds(comparison), comparison.wrong_side) == (["random", "option"], None)
    assert 'max.col in R gets ties.method = "first"' in comparison.causes[1].sentence

    noisy = Pair(lambda x: x.mean() + np.random.default_rng().normal(), "mean").compare(X)
    assert noisy.causes[0].sentence.startswith("Python gives another answer")

    seeded = Pair(np.mean, "function(x) { set.seed(1); mean(sample(x, 50, TRUE)) }").compare(X)
    assert kinds(seeded) == ["random"]


@pytest.mark.parametrize("seed", range(2))
def test_randomness_is_never_set_aside_as_rounding(seed):
    def port(x):
        return -1 if (x == x.max()).sum() > 1 else x.argmax() + 1

    pair = Pair(port, "function(x) max.col(t(x))")
    with pytest.raises(Disagreement) as failure:
        pair.explore(vector(missing=False), without=["near_ties", "offset"], random_seed=seed)
    assert failure.value.comparison.causes[0].kind == "random"


def test_explaining_leaves_the_random_numbers_of_the_session_alone():
    first, second = (Pair(lambda x: 0, "function(x) runif(1)") for _ in range(2))
    assert kinds(first.compare(1.5)) == ["random"]
    second.r(1.5)
    assert first.r(1.5) == second.r(1.5)


def test_two_formulas_that_meet_on_this_input_are_not_rounding():
    pair = Pair(lambda p: np.diff(np.log(p)), "function(p) diff(p) / head(p, -1)")
    assert kinds(pair.compare(np.array([1000, 1000.0001, 1000.0003, 1000.0002]))) == []


def test_rows_that_come_in_any_order_are_not_rounding():
    def doubled(d):
        return d.assign(x=2 * d.x).sample(frac=1)

    frame = pd.DataFrame({"id": list("abcdef"), "x": np.linspace(1.1, 7.3, 6)})
    assert "rounding" not in kinds(Pair(doubled, "identity", keys="id").compare(frame))


def test_the_shortest_solution_is_not_blamed_where_r_drops_a_column():
    def shortest(X, y):
        # With so low a cut-off, the rank that it finds depends on the rounding mode.
        return np.linalg.lstsq(X, y, rcond=-1)[0]

    x, y = np.arange(1.0, 6), np.array([1.2, 2.9, 3.1, 4.8, 9.5])
    pair = Pair(shortest, "function(X, y) lm.fit(X, y)$coefficients")
    comparison = pair.compare(np.column_stack([np.ones(5), x, 2 * x]), y)
    assert comparison.wrong_side is None
    assert kinds(comparison)[:1] == ["input"]


def test_a_large_integer_that_is_off_by_one_is_not_put_down_to_rounding():
    def power(n):
        return 3**n + 1

    comparison = Pair(power, "function(n) 3^n", referee=lambda n: 3**n).compare(36)
    assert comparison.wrong_side == "python"
    assert kinds(comparison) == ["edit"]
