import base64
import hmac
import json
from datetime import time, timedelta

import pytest
from django.utils import timezone

from energy.alerts.models import Alert
from energy.notifications import announcing, sending
from energy.notifications.media import media
from energy.notifications.models import Delivery
from energy.series.spans import DAY_S
from households.models import Appliance, Sensor
from households.times import instant, second_of
from tests.homes import START, import_text, plain_file
from tests.receivers import mail_server, web_server


@pytest.fixture
def hook(settings):
    settings.WEBHOOK_ALLOWED_NETWORKS = ["127.0.0.1"]
    with web_server() as server:
        settings.APPRISE_TARGETS = [f"family=json://127.0.0.1:{server.server_port}/"]
        server.url = f"http://127.0.0.1:{server.server_port}/hook"
        server.subjects = lambda: [json.loads(body)["subject"] for _, body in server.received]
        yield server


@pytest.fixture
def subscription(household, resident, hook):
    resident.post("/h/home/notifications/", {"by": "webhook:", "url": hook.url, "all_clear": "on", "weekly": "on"})
    return household.subscriptions.get()


def live_alert(household, name="tv", ended_s_ago=0, **fields):
    end = second_of(timezone.now()) - ended_s_ago
    appliance = Appliance.named(household, name) or Appliance.objects.create(household=household, name=name)
    times = {"start_s": end - 900, "due_s": end - 300, "end_s": end, "live_until_s": end + 300, "duration_s": 900}
    return Alert.objects.create(household=household, channel=appliance, kind="vacancy", energy_wh=25, **times | fields)


def tick(now=None, **later):
    now = (now or timezone.now()) + timedelta(**later)
    announcing.announce_alerts(now)
    for pk in sending.due(now):
        sending.send(pk, now)


@pytest.mark.parametrize("medium", ["email", "apprise", "webhook"])
def test_every_medium_delivers_the_test_message(household, resident, hook, settings, medium):
    with mail_server() as (port, inbox):
        settings.EMAIL_CONFIGURED, settings.EMAIL_HOST, settings.EMAIL_PORT = True, "127.0.0.1", port
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        resident.post(
            "/h/home/notifications/",
            {"by": f"{medium}:{next(iter(media()[medium].offers(household)))}", "url": hook.url},
        )
        resident.post(f"/h/home/notifications/{household.subscriptions.get().pk}/", {"test": ""})
        tick()
    [received] = [*map(str, inbox), *(body.decode() for _, body in hook.received)]
    assert "A test from Wattward" in received
    assert ">Sent<" in resident.get("/h/home/notifications/").text


def test_a_webhook_is_signed(household, subscription, hook):
    alert = live_alert(household)
    tick()
    [(headers, body)] = hook.received
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    expected = hmac.digest(base64.b64decode(subscription.secret[6:]), signed, "sha256")
    assert headers["webhook-signature"] == f"v1,{base64.b64encode(expected).decode()}"
    assert json.loads(body)["data"]["alert"]["id"] == alert.pk


def test_a_private_webhook_is_refused_unless_the_operator_allows_it(household, resident, hook, settings):
    settings.WEBHOOK_ALLOWED_NETWORKS = []
    assert "private address" in resident.post("/h/home/notifications/", {"by": "webhook:", "url": hook.url}).text
    assert not household.subscriptions.exists()


def test_an_episode_is_announced_once_even_if_its_row_is_replaced(household, subscription, hook):
    alert = live_alert(household)
    tick()
    tick()
    alert.delete()
    live_alert(household, due_s=alert.due_s + 5)
    tick()
    assert hook.subjects() == ["tv has been on for 15 min with nobody there"]


def test_the_all_clear_waits_for_a_reading_that_shows_it(household, subscription, hook):
    alert = live_alert(household)
    tick()
    tick(minutes=10)
    assert len(hook.received) == 1
    Appliance.objects.get().days.create(
        day=alert.end_s // DAY_S, revision=1, first_s=0, end_s=alert.end_s + 60, known_s=1, step_s=1, seen=True
    )
    tick(minutes=11)
    tick(minutes=12)
    assert [subject.startswith("All clear") for subject in hook.subjects()] == [False, True]


@pytest.mark.parametrize("action", ["snooze", "normal"])
def test_one_resident_silencing_an_alert_leaves_the_others_their_all_clear(
    household, resident, admin, subscription, hook, action
):
    admin.post("/h/home/notifications/", {"by": "webhook:", "url": hook.url, "all_clear": "on"})
    alert = live_alert(household)
    tick()
    resident.post(alert.get_absolute_url(), {"action": action, "hours": 8})
    Appliance.objects.get().days.create(
        day=alert.end_s // DAY_S, revision=1, first_s=0, end_s=alert.end_s + 60, known_s=1, step_s=1, seen=True
    )
    tick(minutes=11)
    tick(hours=9)
    assert Delivery.objects.values_list("subscription__user", "state").get(event="clear") == (admin.user.pk, "sent")


def test_refused_preferences_keep_what_was_typed(resident, subscription):
    page = resident.post(f"/h/home/notifications/{subscription.pk}/", {f"{subscription.pk}-quiet_from": "21:45"}).text
    assert ("Give both ends" in page, 'value="21:45"' in page) == (True, True)


def test_a_presence_sensor_that_dies_is_no_all_clear(household, subscription, hook):
    alert = live_alert(household, "iron")
    tick()
    Appliance.objects.get().days.create(
        day=alert.end_s // DAY_S, revision=1, first_s=0, end_s=alert.end_s + 60, known_s=1, step_s=1, seen=True
    )
    sensor = Sensor.objects.create(household=household, name="hall", key="hall", sense="presence")
    times = {"start_s": alert.end_s - 60, "due_s": alert.end_s, "end_s": alert.end_s, "duration_s": 60}
    household.alerts.create(channel=sensor, kind="silent", cause="silent", live_until_s=alert.end_s + DAY_S, **times)
    tick(minutes=11)
    assert [subject.split()[0] for subject in hook.subjects()] == ["iron", "hall"]


def test_history_notifies_nobody_however_it_arrives(household, subscription, hook):
    import_text(household, plain_file(second_of(timezone.now()) - 3600, tv=[(3600, 100)], occupied=[(3600, 0)]))
    live_alert(household, "lamp", ended_s_ago=7200)
    tick()
    assert (household.alerts.count(), hook.received) == (2, [])


def test_quiet_hours_hold_all_but_urgent_alerts(household, subscription, hook):
    now = timezone.now()
    subscription.quiet_from, subscription.quiet_until = ((now + timedelta(hours=h)).time() for h in (-1, 1))
    subscription.save()
    live_alert(household)
    live_alert(household, "iron", urgent=True)
    tick()
    assert [subject.split()[:2] for subject in hook.subjects()] == [["Urgent:", "iron"]]
    tick(minutes=61)
    assert hook.subjects()[1].startswith("tv")


def test_quiet_hours_may_pass_midnight(subscription):
    subscription.quiet_from, subscription.quiet_until = time(22), time(7)
    ends = [sending.quiet_ends(subscription, instant(START + hour * 3600)) for hour in (3, 7, 23)]
    assert ends == [instant(START + 7 * 3600), None, instant(START + 31 * 3600)]


def test_a_failed_delivery_is_shown_and_retried_and_no_redirect_is_followed(household, resident, subscription, hook):
    hook.status = 307
    live_alert(household)
    tick()
    assert "status 307" in resident.get("/h/home/notifications/").text
    hook.status = 204
    tick(seconds=20)
    assert Delivery.objects.get().state == "sent"
    first, second = (headers["webhook-id"] for headers, _ in hook.received)
    assert first == second


def test_retries_end(household, subscription, hook):
    hook.status = 500
    live_alert(household)
    for day in range(10):
        tick(days=day)
    assert (Delivery.objects.get().state, len(hook.received)) == ("failed", 7)


def test_someone_who_has_left_hears_nothing(household, subscription, hook):
    household.memberships.all().delete()
    live_alert(household)
    tick()
    assert hook.received == []


def test_the_weekly_summary_comes_once_on_monday_morning(household, subscription, hook):
    import_text(household, plain_file(START, 60, pump=[(7 * DAY_S, 100), (7 * DAY_S, 110)]))
    household.subscriptions.update(created_at=instant(START + 8 * DAY_S))
    for hour in (7, 9, 10):
        announcing.announce_weeks(now := instant(START + 14 * DAY_S + hour * 3600))
        tick(now)
        assert len(hook.received) == (hour > 8)
    assert "18.5 kWh, +10% on the week before" in json.loads(hook.received[0][1])["text"]


def test_an_alert_from_an_estimate_passes_quiet_hours_only_for_those_who_choose(
    household, resident, subscription, hook
):
    local = timezone.now().astimezone(household.zone)
    quiet = {"quiet_from": f"{local - timedelta(hours=1):%H:%M}", "quiet_until": f"{local + timedelta(hours=1):%H:%M}"}
    quiet = {f"{subscription.pk}-{name}": value for name, value in quiet.items()}
    resident.post(f"/h/home/notifications/{subscription.pk}/", quiet)
    live_alert(household, "Oven", cause="probably_left_on")
    tick()
    assert hook.subjects() == []
    resident.post(f"/h/home/notifications/{subscription.pk}/", quiet | {f"{subscription.pk}-trust_estimates": "on"})
    tick()
    assert hook.subjects() == ["Urgent: Oven has probably been on for 15 min with nobody there"]


def test_an_estimate_does_not_repeat_what_the_meter_has_told(household, subscription, hook):
    Appliance.objects.create(household=household, name="mains", kind="mains", role="grid")
    live_alert(household, "mains")
    tick()
    live_alert(household, "Oven", cause="probably_left_on")
    tick()
    assert len(hook.subjects()) == 1
