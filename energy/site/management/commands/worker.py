import os
from argparse import ArgumentParser
from typing import Any

from django.db import connections

from energy.site.supervisor import follow_supervisor
from households.commands import Command as Base
from households.jobs import QUEUES

# Quick work mostly waits on the database or the network. TensorFlow hangs in a child forked after it has run, so it
# only ever loads in a pool's child.
_POOLS = {"quick": ("threads", 4), "imports": ("prefork", 2), "models": ("prefork", 1)}


class Command(Base):
    help = "Run a Celery worker for one queue."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("queue", choices=QUEUES)
        parser.add_argument("--concurrency", type=int)

    def handle(self, *, queue: str, concurrency: int | None, **options: Any) -> None:
        os.environ.setdefault("C_FORCE_ROOT", "1")
        os.environ.setdefault("CELERY_SKIP_CHECKS", "1")
        from energy.site.celery import app

        follow_supervisor()
        connections.close_all()
        if queue != "quick":
            os.nice(10 if queue == "models" else 3)
        pool, usual = _POOLS[queue]
        arguments = [f"--queues={queue}", f"--pool={pool}", f"--concurrency={concurrency or usual}"]
        arguments += [f"--hostname={queue}-{os.getpid()}@%h", "--without-gossip", "--without-mingle"]
        app.start(["--quiet", "worker", *arguments, "--without-heartbeat"])
