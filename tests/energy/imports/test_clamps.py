"""A Shelly EM or a HomeWizard meter may be on the mains or on one circuit."""

from datetime import UTC, datetime

import numpy as np
import pytest

from households.models import Appliance
from households.refusal import Question
from tests.energy.imports.pages import answer, send
from tests.homes import START, import_text, plain_file, totals

FRIDGE = plain_file(step_s=600, fridge=[(2 * 86_400, 60)])
PUMP_W = np.tile([6] * 18 + [1200] * 6, 12)
FRIDGE_WH, PUMP_WH = 48 * 60, PUMP_W.sum() / 6


def rows(header, *columns):
    times = (datetime.fromtimestamp(START + 600 * n, UTC) for n in range(len(columns[0])))
    cells = zip((f"{at:%F %R}" for at in times), *(np.round(each, 4) for each in columns), strict=True)
    return "\n".join([header, *(",".join(map(str, row)) for row in cells)])


def shelly(watts):
    return rows("Date/time UTC,Active energy Wh,Returned energy Wh", watts.clip(0) / 6, -watts.clip(max=0) / 6)


def homewizard(watts):
    return rows("time,Import kWh", 500 + np.append(0, watts).cumsum() / 6000)


@pytest.mark.parametrize("export", [shelly, homewizard])
def test_a_meter_that_reads_less_than_a_stored_plug_is_a_question(household, resident, export):
    import_text(household, FRIDGE)
    with pytest.raises(Question, match=r"less than “fridge”.*--appliance"):
        import_text(household, export(PUMP_W))
    page = answer(resident, send(resident, export(PUMP_W)), appliance="heat pump")
    answer(resident, page, "import")
    assert totals(household)[0] == pytest.approx(FRIDGE_WH + PUMP_WH)


@pytest.mark.parametrize("name", ["mains", "shed"])
def test_one_answer_names_a_meters_import_and_its_export(household, resident, name):
    import_text(household, FRIDGE)
    page = send(resident, shelly(np.where(np.arange(len(PUMP_W)) == 72, -6, PUMP_W)))
    answer(resident, answer(resident, page, **{page.context["forms"][0].asked.name: name}), "import")
    assert totals(household)[0] == pytest.approx(PUMP_WH - 1 + FRIDGE_WH * (name == "shed"))


def test_a_meter_that_is_said_to_be_the_mains_stays_so(household):
    import_text(household, FRIDGE)
    import_text(household, shelly(PUMP_W), appliance="mains")
    assert totals(household)[0] == pytest.approx(PUMP_WH)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("solar_w", [0, 1500])
def test_a_meter_of_the_whole_home_is_no_question(household, order, solar_w):
    net_w = PUMP_W + 200 - np.tile([0] * 36 + [solar_w] * 84 + [0] * 24, 2)
    for text in [FRIDGE, shelly(net_w)][::order]:
        import_text(household, text)
    assert totals(household)[0] == pytest.approx(net_w.clip(0).sum() / 6)
    assert not any(each.proposal for each in Appliance.objects.all())


def test_a_meter_that_later_plugs_contradict_is_a_circuit_while_that_is_asked(household, admin):
    import_text(household, shelly(PUMP_W))
    import_text(household, FRIDGE)
    (doubt,) = admin.get("/h/home/").context["doubts"]
    assert doubt.totals[0] == ("Drawn", pytest.approx(FRIDGE_WH + PUMP_WH), pytest.approx(PUMP_WH))
    with pytest.raises(Question, match="one circuit"):
        import_text(household, plain_file(START + 5 * 86_400, 1800, **{"Import (kWh)": [(86_400, 0.4)]}))

    admin.post("/h/home/devices/answer/", {"why": doubt.why, "accept": ""})
    assert totals(household)[0] == pytest.approx(PUMP_WH)
