"""Real exports, each against a total worked out here with the standard library alone."""

import csv
import gzip
from datetime import UTC, datetime
from itertools import pairwise
from xml.etree import ElementTree

import pytest

from tests.energy.readers.reading import imported, zipped

TRACEBASE = "coffee-maker desktop dishwasher dryer fridge-a fridge-b kettle lamp laptop microwave tv washing-machine"


def both(path, **options):
    rows = list(csv.reader(path.read_text().splitlines()))
    return imported(path.read_bytes(), path.name, **options), rows[0], rows[1:]


def test_a_home_assistant_washer_holds_each_state(datasets):
    result, _, rows = both(datasets / "exports/home-assistant-history/washing_machine_power.csv", timezone=None)
    states = [(datetime.fromisoformat(at), state) for _, state, at in rows]
    held_wh = sum(
        float(state) * (until - at).total_seconds() / 3600
        for (at, state), (until, _) in pairwise(states)
        if state not in ("", "unknown", "unavailable")
    )
    # Changes are stored to the millisecond but traced to the second.
    assert result.wh == pytest.approx({"washing_machine": held_wh}, rel=0.002)


def test_a_home_assistant_counter_comes_to_its_last_reading_less_its_first(datasets):
    result, _, rows = both(datasets / "exports/home-assistant-history/meter_counter_kwh.csv", timezone=None)
    assert list(result.wh.values()) == pytest.approx([(float(rows[-1][1]) - float(rows[0][1])) * 1000])


@pytest.mark.parametrize(("step", "hours"), [("1SEC", 1 / 3600), ("1MIN", 1 / 60), ("1H", 1)])
def test_emporia_adds_the_legs_of_the_mains_and_keeps_each_circuit(datasets, step, hours):
    result, header, rows = both(datasets / f"exports/emporia-vue/000000-Barn-{step}.csv", timezone=None)
    wh = [sum(float(row[n]) for row in rows) * 1000 * hours for n in range(1, len(header)) if rows[0][n] != "No CT"]
    assert list(result.wh.values()) == pytest.approx([wh[0] + wh[1], *wh[2:]], rel=1e-5)


def test_emporias_overlapping_files_are_not_added_to_each_other(datasets):
    files = {path.name: path.read_bytes() for path in (datasets / "exports/emporia-vue").iterdir()}
    hourly = imported(files["000000-Barn-1H.csv"]).wh["Barn mains"]
    assert imported(zipped(files), "all.zip").wh["Barn mains"] == pytest.approx(hourly, rel=0.001)


def test_shelly_counts_each_stamp_once_over_its_own_interval(datasets):
    result, _, rows = both(datasets / "exports/shelly-gen1-em/em_data_phaseA.csv", timezone=None)
    by_stamp = {at: float(wh) for at, wh, _ in rows}
    assert result.wh == pytest.approx({"mains A": sum(by_stamp.values())})
    trace = result.trace("mains A")
    assert set(trace.lengths_s[trace.known].tolist()) == {60, 600}


def test_dsmr_reader_adds_its_tariffs(datasets):
    result, _, rows = both(datasets / "exports/dsmr-reader/dsmrreader-data-export-hour.csv", timezone=None)
    used, returned = (sum(float(row[n]) + float(row[n + 1]) for row in rows) * 1000 for n in (1, 3))
    assert result.wh == pytest.approx({"mains": used, "mains export": -returned})
    assert result.known_s("mains") == 3600 * len(rows)


def test_homewizard_comes_to_its_counters_rise(datasets):
    paths = list((datasets / "exports/homewizard").iterdir())
    assert len(paths) == 3
    for path in paths:
        result, header, rows = both(path, timezone="Europe/Amsterdam")
        used, returned = (
            sum(float(rows[-1][n]) - float(rows[0][n]) for n, title in enumerate(header) if title.startswith(word))
            for word in ("Import", "Export")
        )
        assert {"mains export": 0} | result.wh == pytest.approx(
            {"mains": used * 1000, "mains export": -returned * 1000}
        )


def test_green_button_keeps_import_and_export_and_leaves_net_and_demand(datasets):
    path = datasets / "exports/green-button/united_power.xml"
    blocks = ElementTree.parse(path).findall(".//{*}IntervalBlock")
    used, _, returned, _ = (sum(int(value.text) for value in block.iterfind(".//{*}value")) for block in blocks)
    assert imported(path.read_bytes(), path.name, timezone=None).wh == pytest.approx(
        {"mains": used, "mains export": returned}
    )


@pytest.mark.parametrize("appliance", TRACEBASE.split())
def test_tracebase_holds_each_reading_for_up_to_a_minute(datasets, appliance):
    data = (datasets / f"tracebase/{appliance}.csv.gz").read_bytes()
    lines = gzip.decompress(data).decode().splitlines()
    days = {day: datetime.strptime(day, "%d/%m/%Y").replace(tzinfo=UTC).timestamp() for day in {x[:10] for x in lines}}
    clocks = {x: int(x[:2]) * 3600 + int(x[3:5]) * 60 + int(x[6:]) for x in {line[11:19] for line in lines}}
    watts = {days[line[:10]] + clocks[line[11:19]]: line[20 : line.rindex(";")] for line in lines}
    seconds = sorted(watts)
    total = sum(int(watts[at]) * (then - at if then - at <= 60 else 1) for at, then in pairwise([*seconds, 1e18]))
    assert imported(data, f"{appliance}.csv.gz").wh == pytest.approx({appliance: total / 3600})


def test_eco_occupancy_covers_only_its_rows(datasets):
    result, _, rows = both(datasets / "eco/occupancy.csv")
    spans = [((datetime.fromisoformat(b) - datetime.fromisoformat(a)).total_seconds(), int(v)) for a, b, v in rows]
    assert result.known_s("occupied") == sum(length for length, _ in spans)
    assert result.wh["occupied"] == pytest.approx(sum(length * value for length, value in spans) / 3600)
