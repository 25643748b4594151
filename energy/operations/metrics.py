"""Prometheus metrics. No label names a household or a person."""

import os
import time
from collections.abc import Iterator, Mapping

from django.conf import settings
from django.db.models import Count, Min
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from prometheus_client import CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector

from energy.history.models import Feed
from energy.notifications.models import Delivery
from energy.operations import health
from energy.series.models import Stale
from energy.site import disk
from energy.site.turns import kinds_in
from households.jobs import QUEUES
from households.models import Household, Job
from households.rest import secret_in

_requests = Histogram(
    "wattward_request_seconds",
    "Time to answer a request.",
    ["route", "status"],
    buckets=(0.005, 0.025, 0.1, 0.25, 0.5, 1, 5),
    registry=None,
)


def observe(request: HttpRequest, status: int, seconds: float) -> None:
    _requests.labels(request.resolver_match.view_name if request.resolver_match else "other", status).observe(seconds)


def has_token(request: HttpRequest) -> bool:
    given = secret_in(request.headers.get("Authorization", ""))
    return bool(settings.METRICS_TOKEN) and constant_time_compare(given, settings.METRICS_TOKEN)


def metrics(request: HttpRequest) -> HttpResponse:
    if not (has_token(request) or request.user.is_superuser):
        raise Http404
    registry = CollectorRegistry()
    registry.register(_Site())
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(registry)
    else:
        registry.register(_requests)
    kind = "text/plain; version=0.0.4; charset=utf-8"
    return HttpResponse(generate_latest(registry), kind, headers={"Cache-Control": "no-store"})


class _Site:
    def collect(self) -> Iterator[Metric]:
        parts, now_s = health.parts(), time.time()
        yield _by("part", "up", "Whether a part of the site is working.", {k: float(v) for k, v in parts.items()})
        yield _gauge("disk_free_bytes", "Room in the data folder.", disk.room().free_bytes)
        if not parts["database"]:
            return
        yield _gauge("households", "Households on the site.", Household.without_demos().count())
        heard = Feed.objects.filter(heard_s__gte=now_s - 300)
        yield _gauge("live_channels", "Channels that sent readings in the last five minutes.", heard.count())
        states = dict(Job.objects.order_by().values_list("state").annotate(Count("pk")))
        yield _by("state", "jobs", "Jobs on record.", dict.fromkeys(Job.State.values, 0) | states)
        queued = Job.objects.filter(state=Job.State.QUEUED)
        oldest = {queue: queued.filter(kind__in=kinds_in(queue)).aggregate(at=Min("created_at")) for queue in QUEUES}
        waits = {queue: now_s - found["at"].timestamp() if found["at"] else 0 for queue, found in oldest.items()}
        yield _by("queue", "job_wait_seconds", "Age of the oldest job that waits.", waits)
        yield _gauge(
            "stale_periods", "Periods whose labels and alerts are yet to be worked out.", Stale.objects.count()
        )
        unsent = {state.value: Delivery.objects.filter(state=state).count() for state in _UNSENT}
        yield _by("state", "unsent_notifications", "Notifications that have not gone out.", unsent)


_UNSENT = (Delivery.State.WAITING, Delivery.State.FAILED)


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"wattward_{name}", meaning, value)


def _by(label: str, name: str, meaning: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"wattward_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
