import pytest

from energy.imports import preview
from tests.energy.imports.pages import send
from tests.energy.readers.reading import imported, table


def shown(client, content):
    return send(client, content).context["forms"][0].preview


def test_a_preview_shows_the_first_and_last_interval_in_the_households_zone(household, resident):
    household.timezone = "Europe/Berlin"
    household.save()
    (channel,) = shown(resident, table("time,Oven (kWh)", [0.5, "", 0.25], 1800))["channels"]
    assert channel["first"] == ["2026-03-14T00:00:00+01:00", "2026-03-14T00:30:00+01:00"]
    assert channel["last"] == ["2026-03-14T01:00:00+01:00", "2026-03-14T01:30:00+01:00"]
    assert channel["energy_wh"] == pytest.approx(750)
    assert set(channel["plot"]) == {1000, None, 500}


def test_the_total_is_the_stored_one_however_many_passes_it_takes(resident, monkeypatch):
    monkeypatch.setattr(preview, "_READINGS_AT_ONCE", 50)
    content = table("time,tv", ["" if n % 17 == 5 else n % 90 for n in range(1000)], 600)
    (channel,) = shown(resident, content)["channels"]
    assert channel["energy_wh"] == pytest.approx(imported(content).wh["tv"])


def test_a_question_comes_as_data_with_the_columns(household, resident):
    household.timezone = ""
    household.save()
    result = shown(resident, table("time,tv", [60, 60]))
    assert (result["question"]["option"], "channels" in result) == ("timezone", False)
    assert [column["appliance"] for column in result["columns"]] == ["tv"]


def test_an_empty_file_is_refused(resident):
    assert "empty" in shown(resident, "")["error"]
