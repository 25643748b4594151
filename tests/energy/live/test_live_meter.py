import numpy as np
from django.utils import timezone

from energy.alerts.models import Alert
from energy.history.meter import judging
from energy.live import watch
from energy.notifications.announcing import announce_alerts
from energy.notifications.message import compose
from energy.notifications.models import Delivery, Subscription
from households.roles import Role
from tests.feeds import lines, send
from tests.homes import store_power
from tests.meter_homes import home

DAYS = 10


def test_a_kilowatt_left_on_is_a_live_alert_within_three_hours_for_one_judgement_a_quarter_hour(
    household, writer, resident, clock, monkeypatch
):
    Subscription.objects.create(household=household, user=resident.user, medium="email", address="a@example.org")
    # Whatever else is on in a half hour, one of its minutes has only the base load.
    past = np.where(np.arange(30) % 10, home(DAYS + 1).reshape(-1, 1), 100).ravel()[: DAYS * 1440 + 721]
    store_power(household, "Mains", past, clock.now + 60 - 60 * len(past), role=Role.GRID)
    judged, load_of = [], judging.load_of
    monkeypatch.setattr(judging, "load_of", lambda *args: judged.append(clock.now) or load_of(*args))

    def run(minutes, watts):
        for _ in range(minutes // 4):
            clock.now += 240
            send(writer, lines("Mains", clock.now - 180, (240, watts), step_s=60, shape="power,appliance={}"))
            watch.watch()

    run(16, 120)
    began = clock.now
    run(176, 1120)
    alert = Alert.objects.get()
    assert (alert.kind, alert.ongoing) == ("unusual", True)
    assert abs(alert.start_s - began) <= 900
    announce_alerts(timezone.now())
    assert "has used about" in compose(Delivery.objects.get()).subject
    run(100, 120)
    assert not Alert.objects.get(pk=alert.pk).ongoing
    assert len(judged) <= (16 + 176 + 100) // 15 + 6
