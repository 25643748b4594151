"""The Celery app. Its two tasks carry out the jobs that wait and an app's periodic work."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from celery import Celery, beat, bootsteps, signals
from django.conf import settings
from django.db import InterfaceError, OperationalError, connection
from django.utils.module_loading import import_string

from energy.site import pulses, turns
from households import jobs

log = logging.getLogger(__name__)

app = Celery("wattward")
app.conf.update(
    broker_url=settings.REDIS_URL or f"sqla+sqlite:///{settings.QUEUE_FILE}",
    broker_connection_max_retries=None,
    task_default_queue="quick",
    task_ignore_result=True,
    worker_enable_remote_control=False,
    worker_proc_alive_timeout=60,
    worker_cancel_long_running_tasks_on_connection_loss=False,
    beat_scheduler="energy.site.celery:Scheduler",
    beat_max_loop_interval=pulses.EVERY_S,
    beat_schedule={
        path: {"task": "wattward.periodic", "schedule": every_s, "args": [path], "options": {"expires": every_s + 5}}
        for path, every_s in jobs.declared("periodic").items()
    },
)
if settings.REDIS_URL:
    # A request that submits a job must not wait for Redis to come back: the sweeper sends the job then.
    app.conf.broker_transport_options = {"max_retries": 0, "socket_connect_timeout": 2, "socket_keepalive": True}
else:
    app.conf.broker_transport_options = {"connect_args": {"timeout": 30}}

# Work that is stuck, on a slow mail server say, then leaves threads for the rest.
_places = {path: threading.Semaphore(3) for path in jobs.declared("periodic")}


@app.task(name="wattward.job", bind=True)
def job(task: Any, job_id: int) -> None:
    """The message only wakes a worker, which takes the jobs whose turn it is."""
    queue = task.request.delivery_info["routing_key"]
    with _patience():
        if waiting := turns.work_through(queue):
            task.apply_async([waiting], queue=queue, retry=False)


@app.task(name="wattward.periodic")
def periodic(path: str) -> None:
    if path in _places and _places[path].acquire(blocking=False):
        try:
            with _patience():
                import_string(path)()
        finally:
            _places[path].release()


@contextmanager
def _patience() -> Iterator[None]:
    try:
        yield
    except (OperationalError, InterfaceError) as error:
        _say_once(str(error), int(time.time() / 60))
        connection.close()


@lru_cache(maxsize=8)
def _say_once(cause: str, minute: int) -> None:
    log.warning("Work waits, as the database cannot be used: %s", cause)


@signals.setup_logging.connect
def _keep_django_logging(**kwargs: Any) -> None:
    """Celery adds handlers of its own, which would not hide secrets, unless this signal has a receiver."""


class Scheduler(beat.Scheduler):
    def apply_entry(self, entry: Any, producer: Any = None) -> None:
        """A message expires only when a worker reads it, so none is sent while there is no worker to do so."""
        if "quick" in (pulses.alive() or ()):
            super().apply_entry(entry, producer)

    def tick(self, *args: Any, **kwargs: Any) -> float:
        pulses.beat("scheduler")
        return float(super().tick(*args, **kwargs))


class Pulse(bootsteps.StartStopStep):
    """Beats only while the worker is connected to its queue."""

    requires = ("celery.worker.consumer.tasks:Tasks",)
    timer = None

    def start(self, consumer: Any) -> None:
        queue = consumer.task_consumer.queues[0].name
        pulses.beat(queue)
        self.timer = consumer.timer.call_repeatedly(pulses.EVERY_S, pulses.beat, (queue,))

    def stop(self, consumer: Any) -> None:
        if self.timer:
            self.timer.cancel()

    shutdown = stop


app.steps["consumer"].add(Pulse)
