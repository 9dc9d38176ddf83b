"""crossfoot.check judges a function where it stands."""

import functools
import importlib
import random
import sys
import threading

import numpy as np
import pytest

from crossfoot import CrossfootError, check

COST = "def computeCost(X, y, theta):\n    errors = X @ theta - y\n    return {}\n"
HALF = 2


def typed(code, name="computeCost"):
    """Define a function as Python's prompt does, which keeps no source."""
    space = {"np": np, "m": 97}
    exec(code, space)
    return space[name]


@pytest.fixture
def imported(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    names = []

    def write_and_import(**files):
        for name, code in files.items():
            (tmp_path / f"{name}.py").write_text(f"import numpy as np\nm = 97\n{code}")
        names.extend(files)
        importlib.invalidate_caches()
        return importlib.import_module(names[-1])

    yield write_and_import
    for name in names:
        sys.modules.pop(name, None)


@pytest.mark.parametrize(
    ("body", "verdict", "pitfalls"),
    [
        ("np.sum(errors ** 2) / (2 * m)", "correct", []),
        ("np.sum(errors ** 2) / len(y)", "wrong", ["missing-half"]),
        ("np.sum(errors ** 2) / (2 * rows)", "error", []),
        ("exit(errors @ errors)", "error", []),
    ],
)
def test_the_verdict_is_the_same_with_and_without_source(imported, body, verdict, pitfalls):
    code = COST.format(body)
    for function in (imported(mine=code).computeCost, typed(code)):
        finding = check(function)
        assert (finding.verdict, finding.pitfalls) == (verdict, pitfalls)
        assert bool(finding) == (verdict == "correct")


def test_the_message_has_the_line_and_no_other_task(imported):
    finding = check(imported(mine=COST.format("np.mean(errors ** 2)")).computeCost)
    assert repr(finding).startswith("computeCost is wrong: missing-half\n  mine.py:5: ")
    assert "descent" not in str(finding)


def test_what_runs_is_judged_after_its_file_is_edited(imported, tmp_path):
    function = imported(mine=COST.format("np.mean(errors ** 2)")).computeCost
    file = tmp_path / "mine.py"
    file.write_text(file.read_text().replace("** 2)", "** 2) / 2"))
    assert check(function).pitfalls == ["missing-half"]


def test_helpers_come_from_other_files(imported):
    mine = imported(
        squares="POWER = int('2')\ndef total(v):\n    return np.sum(v ** POWER)\ndef twice(n):\n    return 2 * n",
        mine="import squares\nfrom squares import twice as double\n"
        + COST.format("squares.total(errors) / double(len(y))"),
    )
    assert check(mine.computeCost).verdict == "correct"


def test_closures_lambdas_defaults_and_wrappers_keep_their_values():
    power, square = 2, lambda v: v**power

    def cost(X, y, theta, by=HALF):
        return square(X @ theta - y).mean() / by

    @functools.wraps(cost)
    def doubled(*args):
        return 2 * cost(*args)

    assert check(cost)
    assert check(lambda X, y, theta: cost(X, y, theta, 1), task="cost").pitfalls == ["missing-half"]
    assert check(doubled).pitfalls == ["missing-half"]
    assert check(functools.partial(cost, by=2), task="cost")


def test_a_method_may_leave_its_answer_in_its_object():
    class Model:
        def fit(self, X, y):
            self.theta = np.linalg.solve(X.T @ X, X.T @ y)

    assert check(Model().fit, task="normal-equation").verdict == "correct"


def test_a_variable_that_cannot_be_copied_accuses_nobody():
    lock = threading.Lock()

    def cost(X, y, theta):
        return np.mean((X @ theta - y) ** 2) / (2 + lock.locked())

    assert "lock cannot be copied" in check(cost).message
    assert check(cost).verdict == "unchecked"


def test_the_sessions_arrays_tell_whether_np_matrix_is_meant():
    function = typed("def computeCost(X, y, t):\n return np.power(X * t - y, 2).mean() / 2")
    function.__globals__["data"] = np.ones(2)
    assert not check(function)
    function.__globals__["data"] = np.asmatrix(np.ones(2))
    assert check(function)


def test_a_forbidden_call_is_seen_without_source(tmp_path):
    (tmp_path / "e.py").write_text(
        "import numpy as np, crossfoot\nnp.random.seed(1); print('loaded')\nexercise = crossfoot.Exercise('E')\n"
        "@exercise.task(inputs={'x': crossfoot.vector('n')}, forbidden='numpy.var')\ndef spread(x): return x.var()"
    )
    finding = check(typed("def spread(x): return np.var(x)", "spread"), tmp_path / "e.py")
    assert "does not allow" in finding.message


def test_the_session_is_left_alone(capfd):
    calls = []

    def cost(X, y, theta):
        calls.append(np.random.rand() + random.random())
        print("<b>")
        raise ValueError("<script>\x1b")

    before = str(np.random.get_state()), random.getstate()
    finding = check(cost)
    assert (str(np.random.get_state()), random.getstate()) == before
    assert (calls, capfd.readouterr()) == ([], ("", ""))
    assert "&lt;script&gt;\ufffd" in finding._repr_html_()


def test_an_endless_loop_is_stopped():
    finding = check(typed("def computeCost(X, y, theta):\n while True: y * theta[0]"), timeout=0.2)
    assert (finding.verdict, "raise timeout=" in finding.message) == ("unchecked", True)


def test_a_function_in_doubt_is_told_how_to_be_judged():
    code = "def cost(X, y, theta): return np.mean(np.log(1 + np.exp(-y * (X @ theta) / 1e9)))"
    assert 'pass task="cost".' in check(typed(code, "cost")).message


def test_an_error_that_names_an_option_is_quoted_unchanged():
    code = "def computeCost(X, y, theta): raise NameError('no --timeout')"
    assert "no --timeout" in check(typed(code)).message


def test_bad_arguments_are_told():
    assert "task=" in check(max).message
    with pytest.raises(TypeError, match="takes a function"):
        check(32.07)
    with pytest.raises(CrossfootError, match="There is no role"):
        check(lambda: 1, task="kost")
