from energy.imports.importing import undo
from energy.presence import plans
from energy.series.spans import DAY_S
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
