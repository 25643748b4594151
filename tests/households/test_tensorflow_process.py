import os
import signal

import psutil
import pytest

from households.refusal import Refusal
from households.tensorflow_process import TensorFlowProcess
from tests.site import eventually


def test_a_call_runs_in_a_child_that_ends_with_it():
    child = TensorFlowProcess("Work").call("os:getpid")
    assert child != os.getpid()
    assert not psutil.pid_exists(child)


def test_a_child_that_lingers_takes_the_next_call_and_then_ends():
    process = TensorFlowProcess("Work", linger_s=1)
    child = process.call("os:getpid")
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        process.call("operator:truediv", 1, 0)
    assert process.call("builtins:print", "not an answer") is None
    assert process.call("os:getpid") == child
    eventually(lambda: not psutil.pid_exists(child))


@pytest.mark.parametrize(("number", "cause"), [(signal.SIGKILL, "lack of memory"), (signal.SIGILL, "AVX")])
def test_a_child_that_dies_gives_the_likely_cause(number, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # for a core dump
    with pytest.raises(Refusal, match=f"Work could not finish.*{cause}"):
        TensorFlowProcess("Work").call("signal:raise_signal", number)
