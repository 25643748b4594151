import pytest

from households.times import instant
from tests.energy.imports.pages import answer, energies, send
from tests.homes import START, plain_file

DAY = 86_400


def taught(client, content, **changes):
    answer(client, answer(client, send(client, content), **changes), "import")


def history(entity, values, start=START):
    rows = (f"{entity},{value},{instant(start + 600 * n + n % 5).isoformat()}" for n, value in enumerate(values))
    return "\n".join(["entity_id,state,last_changed", *rows])


def channel(page):
    (only,) = page.context["forms"][0].preview["channels"]
    return only["name"], pytest.approx(only["energy_wh"], rel=0.01)


@pytest.mark.parametrize("field", ["0-appliance", "appliance"])
def test_a_name_is_never_carried_to_another_file(household, resident, field):
    taught(resident, plain_file(power=[(3600, 60)]), **{field: "Aquarium"})
    answer(resident, send(resident, {"kettle.csv": plain_file(power=[(3420, 0), (180, 2000)])}), "import")
    assert energies(household) == {"Aquarium": 60, "kettle": 100}


def test_a_name_that_an_earlier_version_remembered_is_not_carried_either(household, resident):
    taught(resident, plain_file(power=[(3600, 60)]))
    household.layouts.update(options={"counter": True, "columns": {"power": {"appliance": "Aquarium"}}})
    assert channel(send(resident, {"kettle.csv": plain_file(power=[(180, 2000)])})) == ("kettle", 100)


def test_a_running_total_is_remembered_for_its_own_sensor_alone(resident):
    taught(resident, history("sensor.shed", [5000 + 100 * n for n in range(7)]), counter="on", unit="Wh")
    other = send(resident, history("sensor.tv_power", [100, 20] * 60))
    assert (other.context["ready"], other.context["forms"][0].carried_over) == (True, [])
    answer(resident, other, "import")
    again = send(resident, history("sensor.shed", [9000 + 200 * n for n in range(7)], START + DAY))
    assert channel(again)[1] == 1200
    assert "Wh, A running total" in again.text


def test_a_unit_is_not_carried_to_a_column_that_names_no_device(resident):
    taught(resident, plain_file(power=[(3600, 0.9)]), unit="kW")
    assert channel(send(resident, plain_file(START + DAY, power=[(3600, 2)]))) == ("power", 2)


def test_a_unit_answers_the_same_question_of_the_next_file(resident):
    taught(resident, {"kettle.csv": plain_file(power=[(600, 0), (180, 2.0)])}, unit="kW")
    page = send(resident, {"kettle.csv": plain_file(START + DAY, power=[(600, 0), (360, 2.0)])})
    assert channel(page) == ("kettle", 200)


def test_a_unit_is_not_carried_to_numbers_of_another_size(resident):
    taught(resident, plain_file(pump=[(3600, 0.06)]), **{"0-unit": "kW"})
    assert channel(send(resident, plain_file(START + DAY, pump=[(3600, 0.08)]))) == ("pump", 80)
    assert channel(send(resident, plain_file(START + DAY, pump=[(3600, 80)]))) == ("pump", 80)


def test_a_file_that_settles_its_own_dates_is_not_overruled(resident):
    def dated(day):
        return "time,Pump (W)\n" + "".join(f"{day}/2026 10:{minute:02},600\n" for minute in range(60))

    taught(resident, dated("03/04"), day_order="dmy")
    assert "25 Apr 2026, 10:00" in send(resident, dated("04/25")).text


def test_a_column_stays_left_out_until_that_is_taken_back(household, resident):
    def both(day):
        return plain_file(START + day * DAY, tv=[(3600, 100)], lamp=[(3600, 40)])

    taught(resident, both(0), **{"1-skip": "on"})
    answer(resident, send(resident, both(1)), "import")
    assert energies(household) == {"tv": 200}
    taught(resident, both(2), **{"1-skip": ""})
    answer(resident, send(resident, both(3)), "import")
    assert energies(household) == {"tv": 400, "lamp": 80}
