import time
from datetime import time as clock

import pytest
from django.core.management import call_command

from energy.imports.importing import undo
from energy.presence import plans
from energy.reports.report import report
from energy.series.spans import DAY_S
from households.refusal import Refusal
from households.times import instant
from tests.homes import START, import_text, plain_file, work

HOUR = 3600


def vacancies(household):
    alerts = household.alerts.filter(kind="vacancy").order_by("start_s")
    return [(start - START, end - START) for start, end in alerts.values_list("start_s", "end_s")]


def test_the_away_switch_supplies_presence(household):
    import_text(household, plain_file(START, 10, tv=[(4 * HOUR, 100)]))
    plans.set_away(household, True, START + HOUR)
    plans.set_away(household, False, START + 2 * HOUR)
    assert vacancies(household) == [(HOUR, 2 * HOUR)]


def test_the_switch_can_be_thrown_on_the_page_and_through_the_api(resident, writer):
    resident.post("/h/home/presence/away/", {"away": "yes"})
    assert "The home is empty" in resident.get("/h/home/presence/").text
    assert writer.put("/api/v1/households/home/away/", {"away": False}, "application/json").json() == {"away": False}


def test_a_schedule_relabels_history_and_a_sensor_outranks_it(household, resident):
    import_text(household, plain_file(START, 10, tv=[(8 * HOUR, 0), (4 * HOUR, 100)]))
    resident.post("/h/home/presence/", {"weekdays": [0], "start": "09:00", "end": "17:00"})
    work()
    assert vacancies(household) == [(9 * HOUR, 12 * HOUR)]
    import_text(household, plain_file(START, 60, occupied=[(DAY_S, 1)]))
    assert vacancies(household) == []


def test_a_sensor_that_says_empty_while_the_kettle_is_used_is_flagged_and_not_believed(household):
    rows = ["entity_id,state,last_changed"]
    rows += [
        f"binary_sensor.home_presence,{state},2026-03-02T{at}:00.000Z"
        for state, at in (("on", "08:00"), ("off", "09:00"), ("on", "20:00"))
    ]
    import_text(household, "\n".join(rows))
    import_text(household, plain_file(START, 10, tv=[(14 * HOUR, 0), (2 * HOUR, 100), (8 * HOUR, 0)]))
    assert len(vacancies(household)) == 1

    import_text(household, plain_file(START, 10, kettle=[(11 * HOUR, 0), *[(180, 2000), (HOUR - 180, 0)] * 3]))

    assert vacancies(household) == []
    assert household.alerts.values_list("kind", "channel__sensor__sense").get() == ("silent", "presence")

    undo(household.sources.first())
    work()
    assert list(household.alerts.values_list("kind", flat=True)) == ["vacancy"]


def test_a_kettle_boiled_before_leaving_does_not_overrule_the_switch_but_one_boiled_after_does(household):
    kettle = [(600, 0), (180, 2000), (2 * HOUR - 780, 0), (180, 2000), (2 * HOUR - 180, 0)]
    import_text(household, plain_file(START, 10, kettle=kettle, iron=[(600, 0), (4 * HOUR - 600, 1000)]))
    plans.set_away(household, True, START + 1020)
    alert = household.alerts.filter(kind="vacancy").earliest("start_s")
    assert (alert.urgent, alert.due_s - START) == (True, 1620)
    assert vacancies(household) == [(1020, 2 * HOUR), (3 * HOUR + 1, 4 * HOUR)]

    plans.set_away(household, True, START + 2 * HOUR + 600)
    plans.set_away(household, True, START + 2 * HOUR + 900)
    assert vacancies(household) == [(1020, 2 * HOUR), (2 * HOUR + 600, 4 * HOUR)]
    assert household.aways.count() == 2


def test_coming_back_ends_a_scheduled_absence_until_the_next(household):
    import_text(household, plain_file(START, 60, lamp=[(2 * DAY_S, 40)]))
    plans.add_to_schedule(household, (0, 1), clock(9), clock(17))
    plans.set_away(household, False, START + 12 * HOUR)
    assert vacancies(household) == [(9 * HOUR, 12 * HOUR), (33 * HOUR, 41 * HOUR)]
    plans.set_away(household, True, START + 14 * HOUR)
    plans.set_away(household, False, START + 15 * HOUR)
    assert vacancies(household) == [(9 * HOUR, 12 * HOUR), (14 * HOUR, 15 * HOUR), (33 * HOUR, 41 * HOUR)]


def test_the_page_offers_coming_back_during_a_scheduled_absence(household, resident):
    hours = [instant(time.time() + offset).time() for offset in (-HOUR, HOUR)]
    plans.add_to_schedule(household, range(7), *hours)
    assert "I'm back" in resident.get("/h/home/presence/").text
    page = resident.post("/h/home/presence/away/", {"away": "no"}, follow=True).text
    assert ("Somebody is home" in page, "I'm back" in page) == (True, False)


def test_coming_back_early_ends_an_entered_absence_and_leaves_a_later_one(household):
    for day in (0, 9):
        plans.add_absence(household, START + day * DAY_S, START + (day + 7) * DAY_S)
    plans.set_away(household, False, START + DAY_S)
    assert sorted(household.aways.values_list("end_s", flat=True)) == [START + DAY_S, START + 16 * DAY_S]


def test_the_same_hours_make_one_row_and_no_hours_are_refused_with_the_form_kept(household, resident):
    for days in ([0], [0, 1]):
        resident.post("/h/home/presence/", {"weekdays": days, "start": "09:00", "end": "17:00"})
    page = resident.post("/h/home/presence/", {"weekdays": [4], "start": "09:00", "end": "09:00"}).text
    assert ("must differ" in page, page.count('value="09:00"')) == (True, 2)
    _, tuesday = household.usual_absences.all()
    resident.post(f"/h/home/presence/schedule/{tuesday.pk}/", {"weekday": 0, "start": "09:00", "end": "17:00"})
    assert str(household.usual_absences.get()) == "Monday, 09:00 to 17:00"


def test_an_alert_keeps_its_handling_when_a_schedule_row_is_removed_and_added_again(household, resident):
    import_text(household, plain_file(START, 60, tv=[(8 * HOUR, 0), (4 * HOUR, 100)]))
    row = {"weekdays": [0], "start": "09:00", "end": "17:00"}
    resident.post("/h/home/presence/", row)
    work()
    alert = household.alerts.get()
    resident.post(alert.get_absolute_url(), {"action": "normal"})
    resident.post(f"/h/home/presence/schedule/{household.usual_absences.get().pk}/remove/")
    work()
    assert vacancies(household) == []
    resident.post("/h/home/presence/", row)
    work()
    assert household.alerts.values_list("pk", "normal").get() == (alert.pk, True)


def test_a_past_absence_is_entered_edited_and_removed(household, resident):
    import_text(household, plain_file(START, 60, tv=[(4 * HOUR, 100)]))

    def after_posting(path, **data):
        resident.post(f"/h/home/presence/absences/{path}", data)
        work()
        return vacancies(household)

    assert after_posting("", left="2026-03-02T02:00", back="2026-03-02T01:00") == []
    for _ in range(2):
        assert after_posting("", left="2026-03-02T01:00", back="2026-03-02T02:00") == [(HOUR, 2 * HOUR)]
    row = f"{household.aways.get().pk}/"
    assert after_posting(row, left="2026-03-02T03:00", back="2026-03-02T03:30") == [(3 * HOUR, 3.5 * HOUR)]
    assert after_posting(row, remove="") == []


def test_the_away_command_reads_times_in_the_households_zone(household):
    household.timezone = "Europe/Berlin"
    household.save()
    import_text(household, plain_file(START, 60, tv=[(4 * HOUR, 100)]))
    call_command("away", "--household", "Home", "--from", "2026-03-02T02:00", "--to", "2026-03-02T03:00Z")
    assert vacancies(household) == [(HOUR, 3 * HOUR)]
    with pytest.raises(Refusal, match="must end after"):
        call_command("away", "--household", "Home", "--from", "2026-03-02", "--to", "2026-03-02")


@pytest.mark.parametrize(("blip", "alerts"), [(1, 0), (None, 1)])
def test_stated_presence_that_flickers_raises_no_alert_but_an_absence_with_gaps_does(household, blip, alerts):
    import_text(household, plain_file(START, 20, tv=[(2 * HOUR, 90)], occupied=[(100, 0), (20, blip)] * 60))
    assert len(vacancies(household)) == alerts


def test_presence_that_drops_out_each_minute_is_labelled_literally_and_raises_no_alert(household):
    import_text(household, plain_file(START, 20, tv=[(HOUR, 90)], occupied=[(40, 1), (20, 0)] * 60))
    assert report(household, (START, START + HOUR))["appliances"][0]["seconds"]["vacancy"] == 1200
    assert vacancies(household) == []
