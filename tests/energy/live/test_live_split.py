import json
import re

import numpy as np
import pytest
from django.utils import timezone

from energy.alerts.models import Alert
from energy.demo.fast_simulation import STEP_S, appliances_w
from energy.disaggregation.causes import Cause
from energy.history.models import SplitDay
from energy.history.periods import recorded
from energy.history.split import upkeep
from energy.history.split.channels import shown_estimates
from energy.live import watch
from energy.notifications import announcing, sending
from energy.series.spans import DAY_S
from households.roles import Role
from tests.feeds import lines, report, send
from tests.homes import store_power, work
from tests.large_loads import HOUR_S, fridge, means, quiet_home
from tests.receivers import web_server


def test_a_live_meter_is_split_by_a_worker_within_a_quarter_hour_and_never_in_a_request(household, writer, clock):
    first = clock.now // DAY_S - 2
    mains_w = np.concatenate([sum(appliances_w(first + day).values()) for day in range(3)]).round()

    def place(second):
        return (second - first * DAY_S) // STEP_S

    store_power(household, "Mains", mains_w[: place(clock.now)], first * DAY_S, STEP_S, role=Role.GRID)
    report(writer)
    assert not SplitDay.objects.exists()
    for _ in range(36):
        readings = [(STEP_S, watts) for watts in mains_w[place(clock.now) : place(clock.now + 60)]]
        clock.now += 60
        send(writer, lines("Mains", clock.now - 60, *readings, step_s=STEP_S, shape="power,appliance={}"))
        watch.watch()
        upkeep.sweep()
        work()
        assert clock.now - recorded(shown_estimates(household).get(kind="fridge"))[1] <= 900
    assert household.jobs.filter(kind="split").count() == 1


def test_the_overview_says_what_was_probably_on_but_not_a_fridge_that_has_stopped(household, resident, writer, clock):
    mains_w, cooling_w = means(quiet_home(3), 30), means(fridge(3), 30)
    end = np.flatnonzero(np.convolve(cooling_w > 50, np.ones(12))[: len(cooling_w)] == 12)[-1]
    store_power(household, "Mains", (mains_w + cooling_w)[:end].round(1), clock.now - 30 * end, 30, role=Role.GRID)
    send(writer, lines("Mains", clock.now - 30, (30, 200), step_s=30, shape="power,appliance={}"))
    report(writer)
    upkeep.split(household)
    assert re.search(r"Probably on at .*: Fridge", resident.get("/h/home/").text)

    alert = {"kind": Alert.Kind.STOPPED, "cause": Cause.NO_COOLING, "duration_s": 7 * HOUR_S, "peak_w": 90}
    alert |= {"start_s": clock.now - 7 * HOUR_S, "due_s": clock.now - HOUR_S, "end_s": clock.now}
    household.alerts.create(channel=shown_estimates(household).get(kind="fridge"), live_until_s=clock.now + 60, **alert)
    assert "Probably on" not in resident.get("/h/home/").text


@pytest.mark.parametrize("trusted", [False, True])
def test_a_live_meters_stopped_fridge_is_told_as_probable_and_in_quiet_hours_only_by_choice(
    household, resident, writer, clock, settings, trusted
):
    start, silent_s = clock.now - 3 * DAY_S, 5 * HOUR_S
    mains_w = means(quiet_home(4) + fridge(4) * (np.arange(4 * DAY_S) < 3 * DAY_S - silent_s), 30).round(1)
    store_power(household, "Mains", mains_w[: 3 * DAY_S // 30], start, 30, role=Role.GRID)
    settings.WEBHOOK_ALLOWED_NETWORKS = ["127.0.0.1"]
    with web_server() as hook:
        chosen = {"by": "webhook:", "url": f"http://127.0.0.1:{hook.server_port}/"}
        chosen |= {"quiet_from": "11:00", "quiet_until": "14:00"} | ({"trust_estimates": "on"} if trusted else {})
        resident.post("/h/home/notifications/", chosen)
        told = {}
        for _ in range(15):
            place = (clock.now - start) // 30
            readings = [(30, watts) for watts in mains_w[place : place + 20]]
            clock.now += 600
            send(writer, lines("Mains", clock.now - 600, *readings, step_s=30, shape="power,appliance={}"))
            watch.watch()
            upkeep.sweep()
            work()
            announcing.announce_alerts(timezone.now())
            for pk in sending.due(timezone.now()):
                sending.send(pk, timezone.now())
            for _, body in hook.received:
                told.setdefault(json.loads(body)["subject"], clock.now)
    ((subject, at_s),) = told.items()
    assert "fridge has probably not cooled" in subject
    assert (at_s % DAY_S < 14 * HOUR_S) == trusted
