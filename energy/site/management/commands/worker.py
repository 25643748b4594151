import os
import warnings
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.db import connections

from energy.site.supervisor import follow_supervisor
from energy.site.turns import MOST_FOR_A_HOUSEHOLD
from households.commands import Command as Base
from households.jobs import QUEUES

# Quick work mostly waits on the database or the network. TensorFlow hangs in a child forked after it has run, so it
# only ever loads in a pool's child.
_POOLS = {"quick": ("threads", 8), "imports": ("prefork", MOST_FOR_A_HOUSEHOLD + 1), "models": ("prefork", 1)}


class Command(Base):
    help = "Run a Celery worker for one queue."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("queue", choices=QUEUES)
        parser.add_argument("--concurrency", type=int)

    def handle(self, *, queue: str, concurrency: int | None, **options: Any) -> None:
        os.environ.setdefault("C_FORCE_ROOT", "1")
        os.environ.setdefault("CELERY_SKIP_CHECKS", "1")
        from celery import signals
        from celery.exceptions import CPendingDeprecationWarning, SecurityWarning

        from energy.site.celery import app

        warnings.simplefilter("ignore", SecurityWarning)  # Its worry about sudoers is pickle, which is not accepted.
        warnings.simplefilter("ignore", CPendingDeprecationWarning)

        follow_supervisor()
        connections.close_all()
        signals.worker_process_init.connect(lambda **_: os.nice(10 if queue == "models" else 3), weak=False)
        pool, usual = _POOLS[queue]
        arguments = [f"--queues={queue}", f"--pool={pool}", f"--concurrency={concurrency or usual}"]
        arguments += [f"--hostname={queue}-{os.getpid()}@%h", "--without-gossip", "--without-mingle"]
        # Without Redis, a worker whose prefetch is used up pauses for a second. A job's worker takes whatever waits on
        # any one message, and must not hoard those that would wake another.
        arguments += [f"--prefetch-multiplier={1 if settings.REDIS_URL else 64 if queue == 'quick' else 2}"]
        app.start(["--quiet", "worker", *arguments, "--without-heartbeat"])
