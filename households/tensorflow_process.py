"""Running a function that needs TensorFlow in a child process.

TensorFlow never gives its memory back, and on a processor without AVX importing it kills the process.
"""

import atexit
import os
import pickle
import platform
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from pkgutil import resolve_name
from typing import IO, Any

from households.refusal import Refusal

# oneDNN is no faster on these networks, and prints a notice.
_QUIET = {"TF_CPP_MIN_LOG_LEVEL": "3", "TF_ENABLE_ONEDNN_OPTS": "0"}


class TensorFlowProcess:
    """Starts at a call, and ends once none has come for `linger_s`. `work` names its purpose in a refusal."""

    _child: subprocess.Popen[bytes] | None
    _timer: threading.Timer | None

    def __init__(self, work: str, linger_s: float = 0) -> None:
        self._work, self._linger_s = work, linger_s
        self._forget()
        os.register_at_fork(after_in_child=self._forget)
        atexit.register(self._end_if_idle)

    def obstacle(self) -> str | None:
        """Why this machine cannot do the work, if it cannot."""
        # Unlike /proc/cpuinfo, numpy asks the processor itself, on any system.
        from numpy._core._multiarray_umath import __cpu_features__

        if platform.machine().lower() in ("x86_64", "amd64") and not __cpu_features__["AVX"]:
            return (
                f"{self._work} needs TensorFlow, which does not run on this processor: it has no AVX. Everything "
                "else works. In a virtual machine, setting the processor type to 'host' may help."
            )
        return None

    def check(self) -> None:
        if reason := self.obstacle():
            raise Refusal(reason)

    def call(self, function: str, *arguments: Any, report: Callable[[Any], None] | None = None) -> Any:
        """The result of `module:function`. If given `report`, it gets a stand-in for it as its last argument."""
        self.check()
        with self._lock:
            if self._timer:
                self._timer.cancel()
            try:
                outcome, value = self._exchange((function, arguments, report is not None), report)
            except BaseException:
                self._end()
                raise
            if self._linger_s:
                self._timer = threading.Timer(self._linger_s, self._end)
                self._timer.daemon = True
                self._timer.start()
            else:
                self._end()
        if outcome == "refusal":
            raise Refusal(value)
        if outcome == "error":
            raise RuntimeError(f"{function} failed in TensorFlow's process:\n{value}")
        return value

    def _exchange(self, request: Any, report: Callable[[Any], None] | None) -> tuple[str, Any]:
        if self._child is None or self._child.poll() is not None:
            environment = _QUIET | os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
            pipe = subprocess.PIPE
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__], stdin=pipe, stdout=pipe, env=environment
            )
        child = self._child
        assert child.stdin
        assert child.stdout
        try:
            _send(child.stdin, request)
            while (message := pickle.load(child.stdout))[0] == "report":
                assert report
                report(message[1])
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            causes = {-signal.SIGKILL: "was killed, most likely for lack of memory"}
            causes[-signal.SIGILL] = "uses instructions that this processor lacks, such as AVX"
            cause = causes.get(child.wait(), f"stopped with status {child.returncode}")
            raise Refusal(f"{self._work} could not finish: TensorFlow {cause}.") from None
        return message

    def _end(self) -> None:
        with self._lock:
            if self._child:
                with suppress(BrokenPipeError), self._child:
                    self._child.kill()
            self._child = None

    def _end_if_idle(self) -> None:
        """A command leaves no child behind, and its CPU time includes the child's."""
        if self._timer and self._timer.is_alive():
            self._end()

    def _forget(self) -> None:
        self._lock = threading.RLock()
        self._child = self._timer = None


def _send(pipe: IO[bytes], message: Any) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _serve() -> None:
    """Answer calls until the parent is gone."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which ends this.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing which a library prints is taken for an answer
    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        function, arguments, reports = pickle.load(sys.stdin.buffer)
        if reports:
            arguments += (lambda value: _send(answers, ("report", value)),)
        try:
            _send(answers, ("result", resolve_name(function)(*arguments)))
        except Refusal as refusal:
            _send(answers, ("refusal", str(refusal)))
        except Exception:
            _send(answers, ("error", traceback.format_exc()))


if __name__ == "__main__":
    _serve()
