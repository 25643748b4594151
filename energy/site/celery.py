"""The Celery app. Its two tasks carry out the jobs that wait and an app's periodic work."""

import logging
from typing import Any

from celery import Celery, bootsteps, signals
from django.conf import settings

from energy.site import pulses, turns
from energy.site.job_processes import JobProcesses
from energy.site.scheduling import run_periodic, surviving

log = logging.getLogger(__name__)

app = Celery("wattward")
app.conf.update(
    broker_connection_max_retries=None,
    task_default_queue="quick",
    task_ignore_result=True,
    worker_enable_remote_control=False,
    worker_cancel_long_running_tasks_on_connection_loss=False,
)
if settings.REDIS_URL:
    app.conf.broker_url = settings.REDIS_URL
    # A request that submits a job must not wait for Redis to come back: the sweeper sends the job then.
    app.conf.broker_transport_options = {"max_retries": 0, "socket_connect_timeout": 2, "socket_keepalive": True}
else:
    app.conf.update(broker_transport="energy.site.queue_file:Transport", broker_url="localhost")

job_processes: dict[str, JobProcesses] = {}
"""By queue; the worker's command fills it in. The jobs of any other queue run in the worker itself."""


@app.task(name="wattward.job", bind=True)
def job(task: Any, job_id: int) -> None:
    """The message only wakes a worker, which takes the jobs whose turn it is."""
    queue = task.request.delivery_info["routing_key"]
    with surviving(f"Work on the {queue} queue"):
        if job_processes[queue].work() if queue in job_processes else turns.work_through(queue):
            task.apply_async([job_id], queue=queue, retry=False)


periodic = app.task(name="wattward.periodic")(run_periodic)


def send_periodic(path: str) -> None:
    """Sends nothing while no worker listens, as the messages would pile up."""
    if "quick" in (pulses.alive() or ()):
        try:
            periodic.apply_async([path], retry=False)
        except Exception as error:
            log.warning("Periodic work waits, as the queue is away: %s", type(error).__name__)


@signals.setup_logging.connect
def _keep_django_logging(**kwargs: Any) -> None:
    """Celery adds handlers of its own, which would not hide secrets, unless this signal has a receiver."""


class Pulse(bootsteps.StartStopStep):
    """Beats only while the worker is connected to its queues."""

    requires = ("celery.worker.consumer.tasks:Tasks",)
    timer = None

    def start(self, consumer: Any) -> None:
        queues = [queue.name for queue in consumer.task_consumer.queues]
        pulses.beat(*queues)
        self.timer = consumer.timer.call_repeatedly(pulses.EVERY_S, pulses.beat, queues)

    def stop(self, consumer: Any) -> None:
        if self.timer:
            self.timer.cancel()

    shutdown = stop


app.steps["consumer"].add(Pulse)
