"""Explaining stops when its time is up, and a comparison that agrees does none of it."""

import threading

import numpy as np
import pytest

from crossfoot import Pair

X = np.array([2.1, 3.4, 1.9, 7.5])


def counted(function):
    def call(x):
        call.count += 1
        return function(x)

    call.count = 0
    return call


def test_agreement_takes_one_call():
    port = counted(np.mean)
    comparison = Pair(port, "mean").check(X)
    assert (comparison.causes, comparison.wrong_side, port.count) == ([], None, 1)


def test_no_time_switches_explaining_off():
    port = counted(np.std)
    comparison = Pair(port, "sd", explain_seconds=0).compare(X)
    assert "explain_seconds is 0" in str(comparison)
    assert (comparison.causes, port.count) == ([], 1)


def test_python_that_never_returns_is_stopped_in_any_thread():
    def port(x):
        while not np.array_equal(x, X):
            pass
        return 0

    messages = []
    pair = Pair(port, "mean", explain_seconds=1)
    thread = threading.Thread(target=lambda: messages.append(str(pair.compare(X))))
    thread.start()
    thread.join()
    assert "The time for explaining ran out. For more than 1 s" in messages[0]


def test_r_that_never_returns_is_stopped_and_the_session_keeps_its_state():
    r = "local({ calls <- 0; function(x) { while (x[1] != 2.1) NULL; calls <<- calls + 1; if (length(x) == 1) calls else 0 } })"
    pair = Pair(np.mean, r, timeout=None, explain_seconds=1)
    assert "ran out" in str(pair.compare(X))
    assert pair.r(2.1) == 2


def test_a_negative_time_is_refused():
    with pytest.raises(ValueError, match="explain_seconds"):
        Pair(np.mean, "mean", explain_seconds=-1)
