import os
import warnings
from argparse import ArgumentParser
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from typing import Any

from django.conf import settings
from django.db import connections

from energy.site.job_processes import JobProcesses
from energy.site.scheduling import listeners, listening, run_periodic, schedule
from energy.site.supervisor import follow_supervisor
from energy.site.turns import MOST_FOR_A_HOUSEHOLD
from households.commands import Command as Base
from households.jobs import QUEUES

_AT_ONCE = {"quick": 8, "imports": MOST_FOR_A_HOUSEHOLD + 1, "models": 1}


class Command(Base):
    help = "Run a Celery worker for one queue or several."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("queues", nargs="+", choices=QUEUES)
        parser.add_argument("--concurrency", type=int, help="how many jobs of each queue run at once")
        parser.add_argument("--scheduler", action="store_true", help="also do the work of `scheduler` and `mqtt`")

    def handle(self, *, queues: list[str], concurrency: int | None, scheduler: bool, **options: Any) -> None:
        os.environ.setdefault("C_FORCE_ROOT", "1")
        os.environ.setdefault("CELERY_SKIP_CHECKS", "1")
        from celery import signals
        from celery.exceptions import CPendingDeprecationWarning, SecurityWarning

        from energy.site.celery import app, job_processes

        warnings.simplefilter("ignore", SecurityWarning)  # Its worry about sudoers is pickle, which is not accepted.
        warnings.simplefilter("ignore", CPendingDeprecationWarning)

        follow_supervisor()
        connections.close_all()
        at_once = {queue: concurrency or _AT_ONCE[queue] for queue in queues}
        # Quick work mostly waits on the database or the network, and needs little memory.
        job_processes.update({queue: JobProcesses(queue, most) for queue, most in at_once.items() if queue != "quick"})
        arguments = [f"--queues={','.join(at_once)}", "--pool=threads", f"--concurrency={sum(at_once.values())}"]
        arguments += [f"--hostname={queues[0]}-{os.getpid()}@%h", "--without-gossip", "--without-mingle"]
        # A worker whose prefetch is used up pauses. A job's worker takes whatever waits on any one message, and must
        # not hoard those that would wake another.
        arguments += [f"--prefetch-multiplier={64 if 'quick' in queues else 1 if settings.REDIS_URL else 2}"]
        with ExitStack() as running:
            if scheduler:
                # Periodic work is handed straight to threads: its messages would be most of an idle site's work.
                threads = ThreadPoolExecutor(_AT_ONCE["quick"])
                running.callback(threads.shutdown, wait=False, cancel_futures=True)
                ticking = partial(schedule, lambda path: threads.submit(run_periodic, path))
                stopping = running.enter_context(listening([ticking, *listeners("listeners", "mqtt_listeners")]))
                signals.worker_shutting_down.connect(lambda **_: stopping.set(), weak=False)
            app.start(["--quiet", "worker", *arguments, "--without-heartbeat"])
