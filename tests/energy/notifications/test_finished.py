import time

import pytest

from energy.notifications.finished import announce_finished
from energy.notifications.models import Delivery, FinishRequest
from households.models import Appliance, Membership
from households.times import instant
from tests.feeds import lines, send
from tests.homes import START, import_text, plain_file

MINUTE = 60
WASH = [(15 * MINUTE, 2000), (25 * MINUTE, 2), (45 * MINUTE, 200)]
API = "/api/v1/households/home/"


@pytest.fixture
def washer(household, resident, admin):
    for member in (resident, admin):
        household.subscriptions.create(user=member.user, medium="email")
    washer = Appliance.objects.create(household=household, name="washer", kind="washing_machine")
    resident.post(f"/h/home/appliances/{washer.pk}/finished/")
    return washer


def told():
    announce_finished()
    return [(each.subscription.user.username, each.notice["text"]) for each in Delivery.objects.order_by("pk")]


def test_whoever_asked_hears_once_of_each_wash_through_its_soak_and_its_tumbling(washer, writer, resident, monkeypatch):
    now = [START]
    monkeypatch.setattr(time, "time", lambda: now[0])

    def stream(*stretches):
        for seconds, watts in stretches:
            now[0] += seconds
            send(writer, lines("washer", now[0] - seconds, (seconds, watts), step_s=10, shape="power,appliance={}"))
            heard = told()
        return heard

    assert stream((10 * MINUTE, 1), *WASH, (10 * MINUTE, 2)) == []
    first = ("resident", "It finished at 01:35, after 1 h 25 min, and used 651 Wh.")
    assert stream((20, 150), (6 * MINUTE, 2)) == [first]
    assert stream(*[(20, 150), (20 * MINUTE, 2)] * 2) == [first]
    assert len(stream(*WASH, (20 * MINUTE, 1))) == 2
    resident.post(f"/h/home/appliances/{washer.pk}/finished/", {"stop": ""})
    assert len(stream(*WASH, (20 * MINUTE, 1))) == 2


def test_history_and_a_plug_that_fell_silent_ring_no_phone(washer, household, writer):
    now = int(time.time())
    import_text(household, plain_file(now - 2 * 3600, 10, washer=[*WASH, (30 * MINUTE, 1)]))
    send(writer, lines("washer", now - 9 * 3600, *WASH, (30 * MINUTE, 1), step_s=10, shape="power,appliance={}"))
    assert told() == []
    household.sources.filter(live=False).delete()
    send(writer, lines("washer", now - 2 * 3600, *WASH, step_s=10, shape="power,appliance={}"))
    assert told() == []


def test_a_request_ends_with_the_membership(washer, resident):
    assert FinishRequest.objects.exists()
    Membership.objects.filter(user=resident.user).delete()
    assert not FinishRequest.objects.exists()


def test_each_run_is_listed_with_its_length_its_energy_and_its_cost_as_it_was_used(washer, household, writer, resident):
    writer.put(f"{API}billing/", {"currency": "EUR"}, "application/json")
    for day, price in (("2026-03-01", "0.20"), ("2026-03-03", "0.40")):
        tariff = {"starts_on": day, "price_per_kwh": price}
        assert writer.post(f"{API}tariffs/", tariff, "application/json").status_code == 201
    start = START + 86_400 - 25 * MINUTE
    import_text(household, plain_file(start, 10, washer=[(10 * MINUTE, 1), *WASH, (30 * MINUTE, 1)] * 12))
    first, second, *_ = runs = writer.get(f"{API}appliances/{washer.pk}/runs/").json()["runs"]
    assert (len(runs), first["start"], first["duration_s"]) == (12, instant(start + 600).isoformat(), 85 * MINUTE)
    assert (first["energy_wh"], first["finished"]) == (pytest.approx(650.83, abs=0.01), True)
    assert [first["cost"], second["cost"]] == pytest.approx([0.1603, 0.2603], abs=0.0001)
    page = resident.get(washer.get_absolute_url()).text
    assert (page.count("1 h 25 min"), "Stop telling me" in page) == (10, True)
    earlier = resident.get(washer.get_absolute_url(), {"before": start + 600 + 2 * 125 * MINUTE}).text
    assert (earlier.count("1 h 25 min"), "€0.16" in earlier, "Earlier runs" in earlier) == (2, True, False)


def test_home_assistants_washer_is_one_run_of_644_wh(household, writer, datasets):
    text = (datasets / "exports/home-assistant-history/washing_machine_power.csv").read_text()
    import_text(household, text)
    (run,) = writer.get(f"{API}appliances/{Appliance.objects.get().pk}/runs/").json()["runs"]
    assert run["energy_wh"] == pytest.approx(644, rel=0.005)
