import io
import json

import pytest

from energy.readers.files.reading import Options
from energy.series import preview as preview_module
from energy.series.preview import preview
from households.refusal import Refusal
from tests.energy.readers.reading import imported, table


def shown(content, **options):
    return json.loads(json.dumps(preview(io.BytesIO(content.encode()), "a.csv", Options(**options)), allow_nan=False))


def test_a_preview_shows_the_first_and_last_interval_in_the_households_zone():
    (channel,) = shown(table("time,Oven (kWh)", [0.5, "", 0.25], 1800), timezone="Europe/Berlin")["channels"]
    assert channel["first"] == {"start": "2026-03-14T00:00:00+01:00", "end": "2026-03-14T00:30:00+01:00", "value": 1000}
    assert channel["last"] == {"start": "2026-03-14T01:00:00+01:00", "end": "2026-03-14T01:30:00+01:00", "value": 500}
    assert (channel["energy_wh"], channel["coverage"]) == pytest.approx((750, 2 / 3))
    assert channel["columns"] == ["Oven (kWh)"]
    assert set(channel["plot"]["mean"]) == {1000, None, 500}


def test_the_total_is_the_stored_one_however_many_passes_it_takes(monkeypatch):
    monkeypatch.setattr(preview_module, "_READINGS_AT_ONCE", 50)
    content = table("time,tv", ["" if n % 17 == 5 else n % 90 for n in range(1000)], 1)
    (channel,) = shown(content, timezone="UTC")["channels"]
    assert channel["energy_wh"] == pytest.approx(imported(content).wh["tv"])
    assert max(channel["plot"]["max"]) == 89


def test_a_question_comes_as_data_with_the_columns():
    result = shown(table("time,tv", [60, 60]))
    assert (result["question"]["option"], result["channels"]) == ("timezone", [])
    assert [column["appliance"] for column in result["columns"]] == ["tv"]


def test_a_file_that_cannot_be_read_is_refused():
    with pytest.raises(Refusal, match="empty"):
        shown("")
