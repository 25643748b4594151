import time

import pytest

from energy.alerts import feedback
from energy.history.periods import recorded
from energy.history.repairing import add_repair, merge, undo_merge, undo_repair
from energy.imports.importing import undo
from energy.reports.report import report
from energy.series.store import ALL_TIME
from households.models import Appliance
from tests.homes import START, import_text, plain_file

DAY = 86_400


def totals(household):
    rows = report(household, recorded(household))["appliances"]
    return {row["name"]: (row["energy_wh"], row["export_wh"], pytest.approx(row["coverage"], abs=1e-3)) for row in rows}


def test_an_excluded_stretch_is_unknown_until_the_repair_is_undone(household):
    tv = Appliance.objects.create(household=household, name="tv", active_max_w=200)
    import_text(household, plain_file(tv=[(1800, 100), (36, 9000), (1764, 100)]))
    repair = add_repair(tv, "exclude", (START + 1800, START + 1836))
    assert (totals(household), household.alerts.count()) == ({"tv": (99, 0, 0.99)}, 0)
    undo_repair(repair)
    assert (totals(household), household.alerts.count()) == ({"tv": (189, 0, 1)}, 1)


def test_a_flip_also_turns_later_readings(household):
    import_text(household, plain_file(oven=[(3600, -100)]))
    assert totals(household) == {"oven": (0, 100, 1)}
    add_repair(Appliance.objects.get(), "flip", ALL_TIME)
    import_text(household, plain_file(START + 3600, oven=[(3600, -50)]))
    assert totals(household) == {"oven": (150, 0, 1)}


def test_a_merged_duplicate_is_counted_once_and_its_later_readings_follow(household):
    import_text(household, plain_file(tv=[(3600, 100)]))
    import_text(household, plain_file(START + 1800, telly=[(5400, 100)]))
    merge(Appliance.objects.get(name="telly"), Appliance.objects.get(name="tv"), by="admin")
    import_text(household, plain_file(START + 7200, telly=[(3600, 100)]))
    assert totals(household) == {"tv": (300, 0, 1)}


@pytest.mark.parametrize(("action", "watts"), [("exclude", 9000), ("flip", -1000)])
def test_a_repair_never_reaches_the_readings_of_an_appliance_merged_in_later(household, action, watts):
    import_text(household, plain_file(step_s=60, old=[(DAY, 1000), (3600, watts)]))
    import_text(household, plain_file(START + DAY, 60, new=[(DAY, 1000)]))
    old, new = Appliance.objects.get(name="old"), Appliance.objects.get(name="new")
    add_repair(old, action, (START + DAY, ALL_TIME[1]))
    apart = totals(household)

    merge(new, old, by="admin")
    import_text(household, plain_file(START + 2 * DAY, 60, new=[(DAY, 1000)]))
    assert totals(household) == {"old": (72_000, 0, 1)}

    undo_merge(Appliance.with_merged.get(name="new"), by="admin")
    assert totals(household)["old"][:2] == apart["old"][:2]
    assert totals(household)["new"][:2] == (48_000, 0)


def test_a_duplicate_keeps_its_own_repairs_and_a_later_repair_covers_both(household):
    import_text(household, plain_file(step_s=60, tv=[(3600, 100)]))
    import_text(household, plain_file(START + 3600, 60, telly=[(3600, -100)]))
    tv, telly = Appliance.objects.get(name="tv"), Appliance.objects.get(name="telly")
    add_repair(telly, "flip", ALL_TIME)
    merge(telly, tv, by="admin")
    assert totals(household) == {"tv": (200, 0, 1)}
    add_repair(tv, "exclude", (START + 1800, START + 5400))
    assert totals(household) == {"tv": (100, 0, 0.5)}


def test_a_handled_alert_follows_its_readings_into_a_merge_and_back(household):
    tv, telly = (Appliance.objects.create(household=household, name=name, active_max_w=200) for name in ("tv", "telly"))
    import_text(household, plain_file(tv=[(600, 100)]))
    import_text(household, plain_file(START + 600, telly=[(600, 100), (60, 900), (600, 100)]))
    feedback.mark_normal(telly.alerts.all(), None)
    pk = telly.alerts.get().pk
    merge(telly, tv, by="admin")
    assert list(household.alerts.values_list("pk", "channel", "normal")) == [(pk, tv.pk, True)]
    undo_merge(Appliance.with_merged.get(name="telly"), by="admin")
    assert list(household.alerts.values_list("pk", "channel", "normal")) == [(pk, telly.pk, True)]


def test_a_merged_plug_goes_on_sending_and_its_alerts_are_those_of_the_appliance_shown(household, writer):
    def send(name, start, watts):
        entry = {"appliance": name, "time": start, "power_w": watts}
        writer.post("/api/v1/households/home/readings/", {"readings": [entry]}, content_type="application/json")

    now = int(time.time())
    tv = Appliance.objects.create(household=household, name="tv", active_max_w=200)
    send("telly", now - 100, [100] * 50)
    merge(Appliance.objects.get(name="telly"), tv, by="admin")
    send("telly", now - 50, [900] * 50)
    body = writer.get("/api/v1/households/home/report/").json()
    assert [(row["name"], row["peak_w"]) for row in body["appliances"]] == [("tv", 900)]
    assert [(alert["appliance"], alert["kind"]) for alert in body["alerts"]] == [("tv", "overload")]


@pytest.mark.parametrize("times", [{}, {"start": "2020-01-01T00:00"}])
def test_excluding_every_reading_asks_first(household, admin, times):
    import_text(household, plain_file(step_s=60, tv=[(3600, 100)]))
    url = f"/h/home/appliances/{Appliance.objects.get().pk}/repair/"
    assert "Exclude all of tv" in admin.post(url, {"action": "exclude", **times}).text
    assert totals(household) == {"tv": (100, 0, 1)}
    assert "Undo" in admin.post(url, {"action": "exclude", "sure": "yes", **times}, follow=True).text
    assert recorded(household) is None


def test_a_merge_outlasts_undoing_the_duplicates_import(household):
    import_text(household, plain_file(tv=[(3600, 100)]))
    import_text(household, plain_file(telly=[(7200, 5)]), "wrong.csv")
    merge(Appliance.objects.get(name="telly"), Appliance.objects.get(name="tv"), by="admin")
    undo(household.sources.get(name="wrong.csv"))
    import_text(household, plain_file(telly=[(7200, 100)]))
    assert totals(household) == {"tv": (200, 0, 1)}
