"""The Celery app. Its two tasks carry out a job's row and an app's periodic work."""

from celery import Celery
from django.conf import settings
from django.utils.module_loading import import_string

from households import jobs

app = Celery("wattward")
app.conf.update(
    broker_url=settings.REDIS_URL or f"sqla+sqlite:///{settings.QUEUE_FILE}",
    broker_connection_max_retries=None,
    task_default_queue="quick",
    task_ignore_result=True,
    worker_hijack_root_logger=False,
    worker_enable_remote_control=False,
    beat_scheduler="celery.beat:Scheduler",
    beat_schedule={
        path: {"task": "wattward.periodic", "schedule": every_s, "args": [path], "options": {"expires": every_s + 5}}
        for path, every_s in jobs.declared("periodic").items()
    },
)
if settings.REDIS_URL:
    app.conf.worker_prefetch_multiplier = 1
else:
    # This transport fetches again only after a pause of a second once its prefetch is used up.
    app.conf.worker_prefetch_multiplier = 64
    app.conf.broker_transport_options = {"connect_args": {"timeout": 30}}


@app.task(name="wattward.job")
def job(job_id: int) -> None:
    jobs.carry_out(job_id)


@app.task(name="wattward.periodic")
def periodic(path: str) -> None:
    if path in jobs.declared("periodic"):
        import_string(path)()
