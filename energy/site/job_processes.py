"""The processes in which a worker's jobs run. One that has had no work for a while ends, and its memory is free."""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue

from energy.site import turns
from energy.site.scheduling import surviving
from energy.site.supervisor import command

_IDLE_S = 10


class JobProcesses:
    """The worker's side. It writes a line to begin a shift, and reads one when the shift is over."""

    def __init__(self, queue: str, most: int) -> None:
        self.queue, self._free, self._asked = queue, most, False
        self._idle: dict[subprocess.Popen[bytes], threading.Timer] = {}
        self._lock = threading.Lock()

    def work(self) -> bool:
        """Have a process work through the queue, unless all are at it already. Gives whether to come again."""
        with self._lock:
            if not self._free:
                self._asked = True
                return False
            self._free -= 1
        try:
            worked = bool(turns.next_job(self.queue)) and self._shift()
        finally:
            with self._lock:
                self._free += 1
                asked, self._asked = self._asked, False
        return (worked or asked) and bool(turns.next_job(self.queue))

    def _shift(self) -> bool:
        """False if the process died or failed. What it left waits for the sweeper."""
        process = self._take()
        assert process.stdin and process.stdout  # noqa: PT018
        with suppress(BrokenPipeError):
            process.stdin.write(b"\n")
        if not process.stdout.readline():
            process.communicate()
            return False
        with self._lock:
            timer = self._idle[process] = threading.Timer(_IDLE_S, self._end, [process])
            timer.daemon = True
            timer.start()
        return True

    def _take(self) -> subprocess.Popen[bytes]:
        with self._lock:
            while self._idle:
                process, timer = self._idle.popitem()
                timer.cancel()
                if process.poll() is None:
                    return process
        return subprocess.Popen(command("work", self.queue), bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def _end(self, process: subprocess.Popen[bytes]) -> None:
        with self._lock:
            idle = self._idle.pop(process, None)
        if idle:
            process.communicate()


def work_shifts(queue: str) -> None:
    """The process's side. It ends at once when its worker closes the pipe or dies, even within a job."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the worker, which lets a short job finish.
    os.nice(10 if queue == "models" else 3)
    answers, shifts = os.dup(sys.stdout.fileno()), SimpleQueue[bytes]()
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def follow_worker() -> None:
        while line := os.read(sys.stdin.fileno(), 1):
            shifts.put(line)
        os._exit(0)

    threading.Thread(target=follow_worker, daemon=True).start()
    while shifts.get():
        with surviving(f"Work on the {queue} queue"):
            turns.work_through(queue)
            os.write(answers, b"\n")
            continue
        return
