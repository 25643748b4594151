"""Holds a process of the site just before a chosen SQL statement, so that a fault strikes at a known point.

A trap is a file that names the statement. The first process to meet it renames the file after itself, and waits until
the file is gone.
"""

import os
import re
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

from django.apps import AppConfig
from django.db.backends.signals import connection_created


class Traps(AppConfig):
    name = "tests.faults"
    path = str(Path(__file__).parent)
    jobs = {"crash": (f"{__name__}.crash", "imports"), "train_cnn": (f"{__name__}.train_briefly", "models")}
    periodic = {"households.jobs.sweep": 1}

    def ready(self):
        connection_created.connect(_set_traps)


def _set_traps(connection, **kwargs):
    if _pass_traps not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _pass_traps)


def _pass_traps(execute, sql, *rest):
    role = sys.argv[2] if sys.argv[1] == "work" else sys.argv[1]
    for trap in Path(os.environ["WATTWARD_TEST_TRAPS"]).glob(f"*.{role}"):
        with suppress(FileNotFoundError):
            if re.match(trap.read_text(), sql):
                held = trap.rename(trap.with_suffix(f".{os.getpid()}"))
                while held.exists():
                    time.sleep(0.05)
    return execute(sql, *rest)


def crash(job, progress):
    os.kill(os.getpid(), signal.SIGKILL)


def train_briefly(job, progress):
    from energy.cnn.jobs import train_job
    from energy.detection.cnn import training

    training.SCHEDULE = training.Schedule(drills=2, epochs=2, steps=20)
    return train_job(job, progress)
