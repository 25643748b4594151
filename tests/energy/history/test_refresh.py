import numpy as np
import pytest

from energy.alerts import feedback
from energy.alerts.models import Alert
from energy.history import profiles
from energy.history.buckets import buckets, even_edges
from energy.history.configure import save_appliance
from energy.history.periods import recorded
from energy.history.refresh import refresh
from energy.imports.importing import undo
from energy.reports.report import report
from energy.series import store
from energy.series.models import Source, Stale
from energy.series.spans import DAY_S
from households.models import Appliance, Household
from tests.homes import START, import_text, plain_file, work

LIMITS = {"standby_max_w": 5, "active_min_w": 20, "active_max_w": 200, "max_run_minutes": 240}
HOUR = 3600


def configured(household, name="tv", kind="tv", **limits):
    return Appliance.objects.create(household=household, name=name, kind=kind, **LIMITS | limits)


def change(appliance, **changes):
    save_appliance(appliance, changes, by="admin")
    refresh([appliance.pk])


def episodes(household):
    alerts = household.alerts.order_by("start_s")
    return [(alert.kind, alert.start_s - START, alert.end_s - START) for alert in alerts]


def results(household):
    body = report(household, recorded(household))
    return [
        {key: value for key, value in entry.items() if key != "id"} for entry in body["appliances"] + body["alerts"]
    ]


def test_a_vacancy_across_midnight_is_one_alert_with_all_its_energy(household):
    configured(household)
    power, occupied = [(HOUR, 0), (7 * HOUR, 100), (HOUR, 0)], [(2 * HOUR, 1), (7 * HOUR, 0)]
    import_text(household, plain_file(START - 4 * HOUR, tv=power, occupied=occupied))
    assert episodes(household) == [("vacancy", -2 * HOUR, 4 * HOUR)]
    assert household.alerts.get().energy_wh == pytest.approx(600)


def test_results_do_not_depend_on_how_the_data_was_split_or_ordered(household):
    power = [(600, 0), (5 * HOUR, 100), (20, None), (300, 250), (600, 0), (1800, 90), (280, 0)]
    occupied = [(5 * HOUR + 1500, 1), (2100, 0)]
    header, *rows = plain_file(START - 2 * HOUR, tv=power, occupied=occupied).splitlines()
    configured(household)
    import_text(household, "\n".join([header, *rows]))

    other = Household.objects.create(name="Split", timezone="UTC")
    configured(other)
    cuts = [(5 * HOUR + 610, None), (2 * HOUR, 5 * HOUR + 610), (0, 2 * HOUR)]
    for first, last in cuts:
        import_text(other, "\n".join([header, *rows[first:last]]))

    assert {kind for kind, _, _ in episodes(household)} == {"overrun", "overload", "vacancy"}
    assert results(other) == results(household)


def test_a_run_of_weeks_is_retimed_when_its_first_day_arrives_last(household):
    configured(household, kind="other", max_run_minutes=60)
    import_text(household, plain_file(START + DAY_S, 60, tv=[(20 * DAY_S, 100)]))
    import_text(household, plain_file(START, 60, tv=[(HOUR, 0), (23 * HOUR, 100)]))
    assert episodes(household) == [("overrun", 2 * HOUR, 21 * DAY_S)]


def test_years_of_hourly_means_are_whole_across_the_long_windows_that_they_are_read_in(household):
    configured(household, "heater", "other", max_run_minutes=None)
    power = [(365 * DAY_S, 10), (2 * DAY_S, 300), (35 * DAY_S + 5 * HOUR, None), (400 * DAY_S, 10)]
    import_text(household, plain_file(START - 1000 * DAY_S, HOUR, heater=power))
    heater = results(household)[0]
    assert heater["energy_wh"] == pytest.approx(24 * (7650 + 600))
    assert heater["coverage"] == pytest.approx(767 / (802 + 5 / 24), abs=1e-3)
    assert [each for each in episodes(household) if each[0] == "overload"] == [("overload", -635 * DAY_S, -633 * DAY_S)]


def test_occupancy_may_come_before_or_after_the_power(household):
    files = [plain_file(tv=[(HOUR, 100)]), plain_file(occupied=[(600, 1), (3000, 0)])]
    other = Household.objects.create(name="Other", timezone="UTC")
    for home, texts in ((household, files), (other, files[::-1])):
        for text in texts:
            import_text(home, text)
        assert episodes(home) == [("vacancy", 600, HOUR)]


def test_a_rooms_occupancy_outranks_the_homes(household):
    import_text(household, plain_file(tv=[(HOUR, 100)], occupied=[(HOUR, 1)]))
    import_text(household, plain_file(occupied=[(HOUR, 0)]), room="Den")
    assert episodes(household) == []
    change(Appliance.objects.get(), room=household.rooms.get())
    assert episodes(household) == [("vacancy", 0, HOUR)]


def test_a_changed_threshold_relabels_and_keeps_what_residents_did(household, resident):
    tv = configured(household)
    import_text(household, plain_file(tv=[(60, 0), (60, 210), (HOUR, 100), (60, 300), (60, 400), (60, 0)]))
    feedback.acknowledge(Alert.objects.all(), resident.user)
    later = household.alerts.latest("start_s")

    change(tv, active_max_w=350)

    kept = household.alerts.get()
    assert (kept.pk, kept.acknowledged_by, kept.duration_s) == (later.pk, resident.user, 60)
    assert tv.setting_changes.values_list("field", "before", "after").get() == ("active_max_w", "200", "350")


def test_a_changed_kind_relabels(household):
    import_text(household, plain_file(tv=[(HOUR, 100)], occupied=[(HOUR, 0)]))
    change(Appliance.objects.get(), kind="fridge")
    assert episodes(household) == []


def test_an_admins_threshold_wins_and_the_rest_are_learned(household):
    import_text(household, plain_file(tv=[(HOUR, 2), (HOUR, 100)]))
    tv = Appliance.objects.get()
    change(tv, active_max_w=777)
    limits = profiles.thresholds(tv)
    assert limits.active_max_w == 777
    assert 2 <= limits.standby_max_w < limits.active_min_w < 100


def test_undoing_an_import_brings_back_what_it_covered(household):
    configured(household)
    import_text(household, plain_file(tv=[(HOUR, 100)]))
    before = results(household)
    summary = import_text(household, plain_file(START + 600, tv=[(DAY_S, 500)], lamp=[(DAY_S, 9)]))
    assert results(household) != before

    undo(Source.objects.get(pk=summary["id"]))
    work()

    assert results(household) == before
    assert not Stale.objects.exists()


@pytest.mark.parametrize("points", [1, 7, 30, 400, 5000])
def test_buckets_are_exact_at_every_zoom(household, points):
    import_text(household, plain_file(START, 2, tv=[(DAY_S, 10), (2, 2000), (HOUR, None), (2 * DAY_S, 50), (600, -80)]))
    pk, start, end = Appliance.objects.get().pk, START + 1234, START + 3 * DAY_S + HOUR + 333
    edges = even_edges(start, end, points)
    found, expected = buckets([pk], edges)[pk], store.trace(pk, start, end).cells(edges)
    assert 0.6 * points <= len(edges) - 1 <= 1.5 * points + 1
    assert np.nanmax(found.max_w) == 2000
    for name in expected.dtype.names:
        np.testing.assert_allclose(getattr(found, name), expected[name], rtol=1e-5)
