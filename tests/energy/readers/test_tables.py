"""A table as people save it gives the same readings as a clean one, or a message that names the cause."""

import re
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from energy.readers.files import channels
from energy.readers.files import table as table_module
from households.kinds import Sense
from households.refusal import Question, Refusal
from tests.energy.readers.reading import START, imported, table, workbook, zipped

VALUES = ["100.5,1.25", "0,0", "1200.25,-0.5", "60,2"]
HEADER = "time,tv,Oven (kW)"
CLEAN = table(HEADER, VALUES, 3600 * 5)
WH = {"tv": 6803.75, "Oven": 13750}


def each_line(change):
    return "".join(f"{change(line.split(','))}\n" for line in CLEAN.splitlines())


SAVED = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "thousands points": CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
    "thousands commas": CLEAN.replace("1200.25", '"1,200.25"'),
    "pipes": CLEAN.replace(",", "|"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "all quoted": each_line(lambda cells: ",".join(f'"{cell}"' for cell in cells)),
    "columns reversed": each_line(lambda cells: ",".join(cells[::-1])),
    "a trailing separator": each_line(lambda cells: ",".join([*cells, ""])),
    "a column of remarks": each_line(lambda cells: ",".join([*cells, '"checked, twice"'])),
    "a title": "sep=,\nEnergy by time\nExported,2026-04-01 09:00\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n") + ",,\n  \n",
    "a total": CLEAN + "Total,1360.75,2.75\n",
    "twice over": CLEAN + CLEAN,
    "a row of units": CLEAN.replace(HEADER, "time,tv,Oven\n,W,kW"),
    "units in cells": table("time,tv,Oven", ["100.5 W,1.25 kW", "0 W,0 kW", "1.20025 kW,-500 W", "60 W,2 kW"], 18000),
    "other unit spellings": CLEAN.replace(HEADER, "TIME,tv [watts],Oven_KW"),
    "a typographic minus": CLEAN.replace("-0.5", "−0.5"),
    "newest first": "\n".join([HEADER, *CLEAN.splitlines()[:0:-1]]),
    "a workbook": workbook(
        About=[["Readings of the kitchen"]],
        Data=[[], [None, *HEADER.split(",")]]
        + [
            [None, START.replace(tzinfo=None) + timedelta(hours=5 * n), *map(float, row.split(","))]
            for n, row in enumerate(VALUES)
        ],
    ),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_table_gives_the_same_result_however_it_was_saved(content):
    result = imported(content)
    assert result.wh == pytest.approx(WH)
    assert result.first("tv") == START


@pytest.mark.parametrize(
    ("titles", "stamp"),
    [
        ("time", "%Y-%m-%dT%H:%M:%S.000000"),
        ("time", "%Y/%m/%d %H:%M"),
        ("Zeit", "%d.%m.%y %H:%M"),
        ("time", "%d/%m/%Y %H:%M:%S"),
        ("time", "%-m/%-d/%Y %-I:%M %p"),
        ("time", "%d-%b-%Y %H:%M"),
        ("time", '"%a, %B %d, %Y %H:%M"'),
        ("time", "%Y%m%d%H%M%S"),
        ("date,time", "%d/%m/%Y,%H:%M"),
        ("time,date", "%I:%M:%S %p,%Y-%m-%d"),
    ],
)
def test_local_times_are_read_in_the_zone_however_they_are_spelt(titles, stamp):
    content = table(f"{titles},tv,Oven (kW)", VALUES, 18000, stamp=stamp)
    result = imported(content, timezone="Asia/Kolkata")
    assert result.wh == pytest.approx(WH)
    assert result.first("tv") == START - timedelta(hours=5.5)
    with pytest.raises(Question, match="--timezone"):
        imported(content, timezone=None)


@pytest.mark.parametrize(
    ("title", "first", "second"),
    [
        ("time", "1773446400", "1773450000"),
        ("when", "1773446400000", "1773450000000"),
        ("", "1773446400000000000", "1773450000000000000"),
        ("time", "2026-03-14T00:00:00Z", "2026-03-14T02:00:00+01:00"),
        ("time", "13/03/2026 19:00 -0500", "14/03/2026 01:00 UTC"),
        ("time (UTC)", "2026-03-14 00:00", "2026-03-14 01:00"),
        ("time (UTC+1)", "2026-03-14 01:00", "2026-03-14 02:00"),
        ("time (America/New York)", "2026-03-13 20:00", "2026-03-13 21:00"),
    ],
)
def test_times_that_give_their_zone_need_no_other(title, first, second):
    result = imported(f"{title},tv\n{first},10\n{second},20\n", timezone=None)
    assert (result.first("tv"), result.wh) == (START, {"tv": 30})


def test_a_period_in_the_header_or_in_each_row_is_read():
    titled = table("2026-03-14 00:00 - 2026-03-14 02:00,Power(W)", [10, 20], 3600)
    by_row = "Period,Usage (energy in watt-hours)\n"
    by_row += "2026-03-14 00:00 to 2026-03-14 01:00,10\n2026-03-14 01:00 to 2026-03-14 02:00,20\n"
    for content in (titled, by_row):
        assert imported(content, appliance="tv").wh == {"tv": 30}


def test_spreadsheet_serial_numbers_are_dates():
    for content in ("Date,tv\n46095,10\n46095.041666667,20\n", "Date,Time,tv\n46095,00:00,10\n46095,01:00,20\n"):
        result = imported(content)
        assert (result.first("tv"), result.wh) == (START, {"tv": 30})


def test_columns_with_the_same_title_are_both_kept():
    assert imported(table("time,lamp,Lamp", ["60,30"] * 2)).wh == pytest.approx({"lamp": 2, "Lamp 2": 1})


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("time,appliance,power", ["tv,60", "Oven,1200"]),
        ("time,what,watts", ["tv,60", "Oven,1200"]),
        ("time,device,value,unit,note", ["tv,60,W,", "Oven,1.2,kW,checked", "Oven,231,V,"]),
        ("time,name,metric,value", ["tv,power,60", "Oven,power,1200", "Oven,voltage,231"]),
        ("time,device id,device name,power (W),energy (Wh)", ["1,tv,60,1", "2,Oven,1200,20"]),
    ],
)
def test_a_long_table_names_its_appliances_in_a_column(header, rows):
    content = table(header, rows * 3, at_s=[60 * n for n in range(3) for _ in rows])
    assert imported(content).wh == pytest.approx({"tv": 3, "Oven": 60})


def test_a_row_for_each_day_has_its_times_along_the_header():
    for clocks in (range(24), range(1, 25)):
        header = "Date," + ",".join(f"{hour % 24:02}:00" for hour in clocks)
        content = f"{header}\n2026-03-14{',0.5' * 24}\n2026-03-15{',0.25' * 24}\n"
        result = imported(content, unit="kWh")
        assert (result.first("grid energy"), result.wh) == (START, {"grid energy": 18000})


def test_a_column_that_reports_less_often_than_the_rows_is_not_full_of_gaps():
    result = imported(table("time,tv,fridge", [f"100,{60 if n % 30 == 0 else ''}" for n in range(360)], 10))
    assert result.wh == pytest.approx({"tv": 100, "fridge": 60})


def test_readings_with_no_name_take_the_option_then_a_telling_file_name():
    content = table("time,power", [60, 60])
    assert list(imported(content, "kettle.csv", appliance="tv").wh) == ["tv"]
    assert list(imported(content, "lamp.csv").wh) == ["lamp"]
    assert list(imported(table("", [60, 60]), "shed.csv").wh) == ["shed"]
    assert list(imported(zipped({"desk.csv": content, "shed.csv": content}), "plugs.zip").wh) == ["desk", "shed"]


def test_readings_that_could_be_any_plugs_take_their_title_and_are_marked():
    assert [(o.name, o.assumed) for o in imported(table("time,power", [1, 1]), "download").origins.values()] == [
        ("power", True)
    ]


def test_a_bills_small_numbers_are_not_taken_for_watts():
    with pytest.raises(Question, match="Give --unit"):
        imported(table("time,Usage", [0.5, 0.25], 3600), appliance="mains")


def test_a_correction_beats_the_title_and_the_fingerprint_finds_it_again():
    corrections = {"tv": {"appliance": "Radio", "unit": "Wh"}, "Oven (kW)": {"unit": "W", "room": "Kitchen"}}
    result = imported(CLEAN, columns=corrections)
    assert result.wh == pytest.approx({"Radio": 1360.75, "Oven": 13.75})
    assert result.origins["Oven"].room == "Kitchen"
    assert result.account.fingerprint == imported(table(HEADER, VALUES[:2])).account.fingerprint
    assert result.account.fingerprint != imported(table("time,tv", [1, 2])).account.fingerprint


@pytest.mark.parametrize(
    ("content", "options", "room", "hours", "known_h"),
    [
        (table("time,occupied", [1, 1, 0, 0], 3600), {}, None, 2, 4),
        (table("time,Occupied", ["yes", "No", "TRUE", ""], at_s=[0, 3600, 7200, 36000]), {}, None, 9, 10),
        (table("time,occupied", [1, 0], 3600), {"room": "Hall"}, "Hall", 1, 2),
        (table("time,kitchen_occupied", [1, 1, "", 0], 3600), {}, "kitchen", 2, 3),
        (table("time,home", ["true", "false"], 3600), {}, None, 1, 2),
        (table("time,kitchen", [1, 0], 3600), {"name": "occupancy.csv"}, "kitchen", 1, 2),
        (table("time,room,occupied", ["Hall,1", "Hall,0"], 3600), {}, "Hall", 1, 2),
        (table("start,end,occupied", ["2026-03-14 01:00,1", "2026-03-14 08:00,0"], 18000), {}, None, 1, 4),
    ],
)
def test_occupancy_is_for_the_home_or_a_room_and_unknown_where_it_is_silent(content, options, room, hours, known_h):
    result = imported(content, **options)
    ((name, origin),) = result.origins.items()
    assert (origin.sense, origin.room) == (Sense.OCCUPIED, room)
    assert (result.wh[name], result.known_s(name)) == (hours, known_h * 3600)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "This is not text"),
        ("time,tv\n", "no rows of readings"),
        ("tv,lamp\n1,2\n3,4\n", "No column holds dates"),
        (table("time,voltage", [230, 231]), "No column holds power"),
        (table("time,Total gas used", [230, 231]), "No column holds power"),
        ("time,tv\n2026-03-14 00:00,1\nxx,2\nyy,3\n", "Row 3 has “xx”"),
        (table("time,tv", [1, "lots", 3]), "Row 3 has “lots” for tv, which is not a number"),
        ("Title\n\n" + table("time,tv", [1, 2]) + "\nsoon,3\n", "Row 7 has “soon”, which is not a date"),
        (table("time,tv", [1, 2]) + "2026-02-30 00:00:00,3\n", "Row 4 has “2026-02-30 00:00:00”"),
        (table("time,tv", ["1,5", "2,5"]), "Row 2 has more cells than the header"),
        (table("time,tv", [1, '"2', *range(20)]), "Row 3 has a quotation mark"),
        (table("time,occupied", [1, "maybe"]), "Row 3 has “maybe” for occupied"),
        (table("time,tv (kWh)", [1]), "interval is unknown"),
        (table("time,tv (kWh)", [1, 3, 2] * 4, 8 * 3600, stamp="%F"), "share their time"),
        (table("time,tv,lamp", ["1,2"] * 2) + table("time,lamp,tv", ["2,1"] * 2), "Row 4 starts a table"),
        ("time,tv\n1970-01-01 00:00,1\n1970-01-01 00:01,1\n", "row 2 has a time before 2001"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_its_row_and_cause(content, message):
    with pytest.raises(Refusal, match=re.escape(message)):
        imported(content)


def test_a_rare_fault_and_an_unset_clock_are_set_aside_and_named():
    content = table("time,tv", [60] * 150 + ["oops"] + [60] * 149, 1) + "1970-01-01 00:00:07,60\n2999-01-01 00:00,60\n"
    result = imported(content)
    assert sorted(result.aside) == [152, 302, 303]
    assert result.wh == pytest.approx({"tv": 5})


def test_an_archive_gives_every_table_and_names_the_file_at_fault():
    files = {"tv.csv": table("time,tv", [60, 60]), "gas.csv": table("time,gas (m3)", [1, 2]), "__MACOSX/._tv": "\0"}
    result = imported(zipped(files | {"lamp.csv": table("time,lamp", [30, 30])}), "all.zip")
    assert result.wh == pytest.approx({"tv": 2, "lamp": 1})
    assert [note[:19] for note in result.account.notes] == ["Passed over gas.csv"]
    with pytest.raises(Refusal, match=r"lamp\.csv: Row 3"):
        imported(zipped(files | {"lamp.csv": table("time,lamp", [30, "dim"])}), "all.zip")


@pytest.mark.parametrize("direction", [1, -1], ids=["oldest first", "newest first"])
@pytest.mark.parametrize("title", ["tv", "tv (Wh)", "tv counter (Wh)"])
def test_the_result_is_the_same_wherever_blocks_and_windows_are_cut(monkeypatch, title, direction):
    first = datetime(2025, 10, 24, tzinfo=UTC)
    times = (np.datetime64(first.replace(tzinfo=None)) + np.arange(6000) * np.timedelta64(60, "s")).astype("M8[s]")
    local = times + np.where(times < np.datetime64("2025-10-26T01:00"), 7200, 3600)
    values = np.arange(6000) % 11 + 1
    values = values.cumsum() if "counter" in title else values
    content = "\n".join([f"time,{title}", *[f"{at},{v}" for at, v in zip(local, values, strict=True)][::direction]])
    whole = imported(content, timezone="Europe/Berlin")
    monkeypatch.setattr(table_module, "BLOCK_CHARACTERS", 1000)
    monkeypatch.setattr(channels, "WINDOW_VALUES", 1000)
    cut = imported(content, timezone="Europe/Berlin")
    (name,) = whole.chunks
    assert whole.known_s(name) >= 5999 * 60
    assert max(len(part.values) for part in cut.chunks[name]) < 1500
    np.testing.assert_array_equal(cut.trace(name).seconds(), whole.trace(name).seconds())


def test_a_file_of_energy_that_is_too_large_to_sort_is_refused_if_it_is_shuffled(monkeypatch):
    at_s = (60 * np.random.default_rng(0).permutation(3000)).tolist()
    content = table("time,tv (Wh)", [1, 2] * 1500, at_s=at_s)
    assert imported(content).wh == pytest.approx({"tv": 4500})
    monkeypatch.setattr(table_module, "BLOCK_CHARACTERS", 1000)
    monkeypatch.setattr(channels, "WINDOW_VALUES", 1000)
    with pytest.raises(Refusal, match="time order"):
        imported(content)


def test_files_of_one_name_in_an_archives_folders_stay_apart():
    content = table("time,power", [10, 10], 3600)
    archive = zipped({"desk/download.csv": content, "shed/download.csv": content})
    assert imported(archive, "plugs.zip").wh == {"desk download": 20, "shed download": 20}


def test_a_solar_column_is_generation():
    assert imported("time,heater,Solar\n2026-03-02 10:00,1000,3000\n2026-03-02 11:00,1000,3000\n").wh == {
        "heater": 2000,
        "Solar": -6000,
    }


@pytest.mark.parametrize("name", ["Pressure cooker", "Weather station", "Return pump", "Motion light", "P1 printer"])
def test_a_quantity_in_an_appliances_name_does_not_make_it_something_else(name):
    found = imported(table(f"time,{name},pump,Pressure", ["600,60,1013", "0,60,1012"]))
    assert found.wh == pytest.approx({name: 10, "pump": 2})
    assert (found.origins[name].sense, found.origins[name].kind) == (None, None)


def test_a_temporary_heater_is_no_temperature():
    assert imported(table("time,temp_heater_power,heater_temp", ["600,21", "0,22"])).wh == {"temp_heater_power": 10}


@pytest.mark.parametrize("spelling", ["8.354.{}", "8354{}"])
def test_a_meters_counter_whose_decimals_became_thousands_is_refused(spelling):
    rows = [f"{spelling.format(500 + 5 * n)};0" for n in range(12)]
    with pytest.raises(Refusal, match="decimals for thousands"):
        imported(table("time;Import T1 kWh;Export T1 kWh", rows, 900, separator=";"))
