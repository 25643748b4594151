import threading
import time
from datetime import timedelta

from django.utils import timezone

from energy.notifications import sending
from energy.notifications.models import Delivery, Subscription
from energy.operations import limits
from energy.site.clock import Clock
from energy.site.scheduling import schedule
from households import jobs
from households.models import Job


def step(monkeypatch, seconds):
    real, now = time.time, timezone.now
    monkeypatch.setattr(time, "time", lambda: real() + seconds)
    monkeypatch.setattr(timezone, "now", lambda: now() + timedelta(seconds=seconds))


def test_periodic_work_goes_on_when_the_clock_steps_back(db, monkeypatch):
    sent, stopping = [], threading.Event()

    def send(path):
        sent.append(path)
        step(monkeypatch, -600)
        if sent.count("energy.notifications.sending.notify") == 2:
            stopping.set()

    monkeypatch.setattr(stopping, "wait", lambda seconds: stopping.is_set())
    schedule(send, stopping)
    assert sent.count("energy.live.watch.watch") == 4


def test_no_message_job_or_login_waits_for_the_clock_to_catch_up(household, admin, monkeypatch, settings):
    clock = Clock()
    clock.follow()
    subscription = Subscription.objects.create(household=household, user=admin.user, medium="email")
    message = subscription.deliveries.create(event=Delivery.Event.TEST, key="1", at_s=0, due_at=timezone.now())
    jobs.submit(household, "refresh")
    settings.RATE_LIMITS = {"logins": (1, 60)}
    assert [bool(limits.count("logins", "admin")) for _ in range(2)] == [False, True]
    step(monkeypatch, -600)
    clock.follow()
    now = timezone.now()
    assert sending.due(now) == [message.pk]
    assert Subscription.objects.get().created_at <= now
    assert Job.objects.get().lease_until <= now + timedelta(seconds=settings.JOB_LEASE_S)
    assert limits.count("logins", "admin") == 0
