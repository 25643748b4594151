"""Files whose rows are not one time and its values: NEM12, FRITZ!, tables side by side, dates in parts, switches."""

import re
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from energy.series.trace import Quality
from households.refusal import Refusal
from tests.energy.readers.reading import START, imported, table, zipped


def stream(suffix, *days, nmi="4100000007", unit="KWH", minutes=30):
    """Each day is its date, the value of every interval, its quality, and any 400 records."""
    records = [f"200,{nmi},E1E2B1,1,{suffix},N1,55,{unit},{minutes},"]
    for date, value, quality, *ranges in days:
        records += [f"300,{date},{f'{value},' * (1440 // minutes)}{quality},,,20260501010000,"]
        records += [f"400,{each},," for each in ranges]
    return "\n".join(records) + "\n"


def nem12(*streams):
    return "100,NEM12,202605010900,MDP,RETAIL\n" + "".join(streams) + "900\n"


def test_nem12_adds_controlled_load_and_keeps_export_and_meters_apart():
    content = nem12(
        stream("E1", ("20260314", 0.125, "A"), minutes=5),
        stream("E2", ("20260314", 500, "A"), unit="Wh"),
        stream("B1", ("20260314", 0.25, "A"), minutes=15),
        stream("Q1", ("20260314", 9, "A"), unit="KVARH"),
        stream("E1", ("20260314", 0.001, "A"), nmi="4100000008", unit="MWH"),
    )
    assert imported(zipped({"NEM12#1#MDP#RETAIL": content}), "a.zip").wh == pytest.approx(
        {"mains 4100000007": 60000, "mains 4100000007 export": -24000, "mains 4100000008": 48000}
    )


def test_nem12_keeps_market_time_when_the_clocks_change_and_a_meter_changes_its_step():
    content = nem12(stream("E1", ("20260404", 0.5, "A")), stream("E1", ("20260405", 0.125, "A"), minutes=5))
    result = imported(content, timezone="Australia/Sydney")
    assert result.first("mains") == datetime(2026, 4, 3, 14, tzinfo=UTC)
    assert (result.known_s("mains"), result.wh["mains"]) == (2 * 86400, pytest.approx(60000))


def test_nem12_reads_what_is_billed_and_leaves_missing_intervals_unknown():
    days = ("20260314", 9, "A"), ("20260314", 1, "V", "1,10,A", "11,20,N", "21,48,S14"), ("20260315", 0, "N")
    result = imported(nem12(stream("E1", *days)))
    assert (result.known_s("mains"), result.wh["mains"]) == (38 * 1800, pytest.approx(38000))
    assert [note.rpartition(" ")[2] for note in result.account.notes] == ["28.", "58."]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (nem12(stream("E1", ("20260314", 1, "A")).replace("KWH,30", "KWH,15")), "Row 3 .* 48 values of 15 minutes"),
        (nem12(stream("E1", ("20260230", 1, "A"))), "Row 3 is not a sound NEM12 record"),
        (nem12(stream("Q1", ("20260314", 1, "A"), unit="KVARH")), "no electricity"),
        ("100,NEM13,202605010900,MDP,RETAIL\n900\n", "Ask for NEM12"),
    ],
)
def test_a_faulty_nem12_file_is_refused_with_its_cause(content, message):
    with pytest.raises(Refusal, match=message):
        imported(content)


@pytest.mark.parametrize(
    ("labels", "first", "hours"),
    [
        (["23:30", "23:45", "0:00"], "2026-01-01 23:30", 0.75),
        (["12", "18", "Fr.", "6"], "2026-01-01 12:00", 21),
        (["30.12.", "31.12.", "1.1.", "2.1."], "2025-12-30", 3 * 24 + 9),
        (["November 2025", "Dezember 2025", "Januar 2026"], "2025-11-01", 62 * 24 + 9),
    ],
)
def test_fritz_rows_take_their_date_from_the_header(labels, first, hours):
    header = "sep=;\nDatum/Uhrzeit;Verbrauchswert;Einheit;;Ansicht:;Datum;;1 Monat;02.01.2026 09:00 Uhr\n"
    result = imported(header + "".join(f"{label};0,250;kWh\n" for label in labels), "Pump_02.01.2026_09-00_month.csv")
    assert result.first("Pump") == datetime.fromisoformat(first).replace(tzinfo=UTC)
    assert (result.known_s("Pump"), result.wh["Pump"]) == (hours * 3600, pytest.approx(250 * len(labels)))


def test_an_enedis_load_curve_is_mean_power_stamped_at_its_end():
    above = "Identifiant PRM;Type de donnees;Grandeur metier;Unite\n00000000000042;Courbe de charge;Consommation;W\n"
    result = imported(above + table("Horodate;Valeur", [400, 600, 200], 1800, stamp="%FT%T+00:00", separator=";"))
    assert (result.first("mains"), result.wh) == (START - timedelta(minutes=30), {"mains": 600})


def beside(*tables, gap=""):
    columns = [each.splitlines() for each in tables]
    rows = [[each[n] if n < len(each) else "," for each in columns] for n in range(max(map(len, columns)))]
    return "\n".join(f",{gap}".join(row) for row in rows)


@pytest.mark.parametrize("gap", ["", ","])
def test_tables_side_by_side_keep_their_own_times(gap):
    tv, hours = table("time,tv (Wh)", [10] * 96, 900), range(0, 86400, 3600)
    assert imported(beside(tv, table("time,lamp (Wh)", [5] * 4, 3600), gap=gap)).wh == {"tv": 960, "lamp": 20}
    assert imported(beside(tv, table("time,tv (Wh)", [960], 86400), gap=gap)).wh == {"tv": 960}
    next_day = table("time,tv (Wh)", [5] * 24, at_s=[86400 + at for at in hours])
    assert imported(beside(tv, next_day, gap=gap)).wh == {"tv": 1080}
    another = table("time,tv (Wh)", [1] * 96, at_s=range(60, 86400, 900))
    assert sorted(imported(beside(tv, another, gap=gap)).wh.values()) == [96, 960]


@pytest.mark.parametrize(
    ("header", "stamp", "step_s"),
    [
        ("Year,Month,Day,Hour,Minute", "%Y,%-m,%-d,%-H,%-M", 900),
        ("Year,Month,Day,Hour", "%Y,%b,%-d,%-H", 3600),
        ("Tag,Monat,Jahr,Uhrzeit", "%d,%m,%y,%R", 900),
        ("year,month,day", "%Y,%m,%d", 86400),
        ("time", "%Y%m%d%H", 3600),
        ("date,time", "%Y%m%d,%H%M", 900),
    ],
)
def test_a_time_may_be_in_parts_or_in_bare_digits(header, stamp, step_s):
    result = imported(table(f"{header},tv (Wh)", [10, 30] * 50, step_s, stamp=stamp))
    assert (result.first("tv"), result.known_s("tv"), result.wh) == (START, 100 * step_s, {"tv": pytest.approx(2000)})


@pytest.mark.parametrize(("clock", "step_s"), [("", 86400), (",%-H", 3600), (",%H%M", 900), (" %H%M", 900)])
def test_compact_dates_need_no_header(clock, step_s):
    result = imported(table("", [9, 7, 8] * 16, step_s, stamp=f"%Y%m%d{clock}"), "fridge.csv", unit="Wh")
    assert (result.first("fridge"), result.known_s("fridge")) == (START, 48 * step_s)
    assert result.wh == pytest.approx({"fridge": 384})


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_utf_16_is_read(encoding):
    assert imported(table("time\tKühlschrank", [60, 60], separator="\t").encode(encoding)).wh == {"Kühlschrank": 2}


def test_a_cell_may_be_in_megawatt_hours():
    assert imported(table("time,oven", ["0.002 MWh", "0.001 MWh"], 3600)).wh == pytest.approx({"oven": 3000})


def history(**entities):
    """Each entity's states, by their hour of the day."""
    rows = [
        f"{name.replace('_', '.', 1)},{state},{START + timedelta(hours=hour):%FT%T}.000Z"
        for name, states in entities.items()
        for hour, state in states.items()
    ]
    return "\n".join(["entity_id,state,last_changed", *rows])


def test_home_assistants_hourly_means_end_at_their_stamps():
    trace = imported(history(sensor_tv_power={19: 0, 20: 90, 21: 90, 22: 0, 22.25: 5, 22.5: 0})).trace("tv")
    on = trace.values == 90
    assert ((trace.edges[:-1][on] - START.timestamp()) / 3600).tolist() == [19, 20]
    assert set(trace.quality[on]) == {Quality.AVERAGED}
    np.testing.assert_array_equal(trace.values[4:], [np.nan, 5, 0])


@pytest.mark.parametrize("order", [1, -1])
def test_a_switch_entitys_off_ends_its_own_plugs_power(order):
    entities = {
        "sensor_lamp_power": {0.5: 40, 9.5: 60},
        "sensor_fridge_power": {0.5: 10},
        "switch_lamp": {0.25: "off", 0.5: "on", 1: "off", 9.5: "on", 10: "off"},
        "switch_fridge_child_lock": {2: "off"},
    }
    content = history(**dict(list(entities.items())[::order]), sensor_tv_power={10.5: 0})
    assert imported(content).wh == pytest.approx({"lamp": 50, "fridge": 100, "tv": 0}, abs=0.01)


def test_a_switch_column_ends_only_power_that_has_stopped_changing():
    stale, alive = ["30,ON", "33,OFF", "33,OFF", "33,OFF", "30,ON"], ["30,OFF", "50,OFF", "20,OFF", "40,OFF"]
    for header in ("time,lamp,state", "time,lamp,lamp switch"):
        assert imported(table(header, stale, 3600)).wh == {"lamp": 60}
        assert imported(table(header, alive, 3600)).wh == {"lamp": 140}


@pytest.mark.parametrize(("rise", "step_s"), [(2, 900), (90, 900), (8000, 86400)])
def test_a_small_homewizard_counter_that_lost_its_decimals_is_refused(rise, step_s):
    header, counts = "time,Import T1 kWh,Export T1 kWh", [354_500 + rise * n for n in range(12)]
    with pytest.raises(Refusal, match=re.escape("decimals for thousands")):
        imported(table(header, [f"{count},0" for count in counts], step_s))
    sound = imported(table(header, [f"{count / 1000:.3f},0" for count in counts], step_s))
    assert sound.wh == pytest.approx({"mains": 11 * rise})


@pytest.mark.parametrize("title", ["{} am kWh Usage", "H{}", "{}"])
def test_a_days_row_may_have_numbered_hours(title):
    titles = [title.format(hour % 12 + 1 if "am" in title else hour + 1) for hour in range(24)]
    rows = [",".join(["0.5", "0.25"] * 12) + ",9"] * 3
    result = imported(table(",".join(["Date", *titles, "Total"]), rows, 86400, stamp="%F"), unit="kWh")
    (name,) = result.wh
    assert (result.first(name), result.known_s(name), result.wh[name]) == (START, 3 * 86400, pytest.approx(27000))


@pytest.mark.parametrize(
    ("clocks", "first_min"), [(["00:00:00", "23:30:00", "23:00:00"], 22.5 * 60), (["00:00", "00:30", "01:00"], 0)]
)
def test_a_date_may_have_a_row_to_itself_above_its_times(clocks, first_min):
    result = imported("Date;tv (W);Nature\n14/03/2026;;\n" + "".join(f"{clock};100;Réelle\n" for clock in clocks))
    assert (result.first("tv"), result.wh) == (START + timedelta(minutes=first_min), {"tv": 150})


@pytest.mark.parametrize(
    "rows",
    [
        ["Période;tv (kWh)", "du 14/03/26 au 21/03/26;8", "du 22/03/26 au 21/04/26;31", "du 22/04/26 au 21/05/26;30"],
        ["Period,tv (kWh)", "2026-03-14 - 2026-03-22,8", "2026-03-22 - 2026-05-22,61"],
        ["From,To,tv (kWh)", "2026-03-14,2026-03-21,8", "2026-03-22,2026-05-21,61"],
        ["Date,Days,tv (kWh)", "2026-05-22,25,25", "2026-04-27,22,22", "2026-04-05,22,22"],
        ["Début;Fin;tv (kWh)", "14/03/2026 00:00;22/05/2026 00:00;69"],
        ["Fra dato;Til dato;tv (kWh)", "2026-03-14 00.00;2026-05-22 00.00;69"],
    ],
    ids=range(6),
)
def test_a_bills_periods_cover_each_day_once(rows):
    result = imported("\n".join(rows))
    assert (result.first("tv"), result.known_s("tv"), result.wh["tv"]) == (START, 69 * 86400, pytest.approx(69000))


def test_a_flag_for_summer_time_is_no_reading():
    assert imported(table("time,DST flag,tv (Wh)", ["1,30", "1,20", "0,10"], 3600)).wh == {"tv": 60}
