"""Times, numbers, titles and shapes as other languages and programs write them."""

from datetime import timedelta

import pytest

from households.refusal import Question, Refusal
from tests.energy.readers.reading import START, imported, table, workbook

HOUR = 3600


@pytest.mark.parametrize(
    ("titles", "stamp"),
    [
        *(
            ("time", stamp)
            for stamp in (
                "Sa. %d.%m.%Y %H:%M Uhr",
                "%-d.%-m.%Y %-H.%M",
                "%d/%m/%Y %Hh%M",
                "%Y. %m. %d. %H:%M",
                "%Y%m%dT%H%M%SZ",
                "%Y-%m-%d_%H-%M-%S",
                "%a %b %d %Y %T GMT+0000 (Coordinated Universal Time)",
                "%a %b %d %T UTC %Y",
                "%F %T +0000 UTC",
                "%H:%M %d/%m/%Y",
                "%d/%m/%Y %I:%M a. m.",
                "'%F %H:%M",
                "%d.%m.%Y %H:%M-%H:%M",
            )
        ),
        ("Date;Hour", "%F;%-H"),
        ("Date;Time", "%F;%H:%M - %H:59"),
    ],
)
def test_rarer_spellings_of_a_time_are_read(titles, stamp):
    result = imported(table(f"{titles};tv", [10, 20, 30], 2 * HOUR, stamp=stamp, separator=";"))
    assert (result.first("tv"), result.wh) == (START, {"tv": 120})


@pytest.mark.parametrize(
    "content",
    [
        "time,tv\n2026-03-14 01:00 CET,10\n2026-03-14 03:00 CEST,20\n",
        "time (CET),tv\n2026-03-14 01:00,10\n2026-03-14 02:00,20\n",
        "time,timezone,tv\n2026-03-14 09:00,Asia/Tokyo,10\n2026-03-14 10:00,Asia/Tokyo,20\n",
        "Date,Time,tv\n2026-03-14,00:00,10\n,01:00,20\n",
    ],
)
def test_a_zone_or_a_date_may_be_given_apart(content):
    result = imported(content)
    assert (result.first("tv"), result.wh) == (START, {"tv": 30})


@pytest.mark.parametrize(("title", "minutes"), [("Hour", ""), ("Time", ":00")])
def test_hours_from_1_to_24_mark_the_ends(title, minutes):
    result = imported(f"Date,{title},tv (Wh)\n" + "".join(f"2026-03-14,{n}{minutes},{n % 2}\n" for n in range(1, 25)))
    assert (result.first("tv"), result.wh) == (START, {"tv": 12})


@pytest.mark.parametrize(
    ("separator", "cells"),
    [
        (",", ["950", '"1,250"']),
        (";", ["950", "1.250"]),
        ("\t", ["950", "1.250"]),
        (",", ["950 watts", "1.25 kW"]),
        (",", ["950 W", "1250000 mW"]),
        (",", ["'950", '="1250"']),
    ],
)
def test_thousands_and_units_in_cells_are_read(separator, cells):
    assert imported(table(f"time{separator}tv", cells, HOUR, separator=separator)).wh == {"tv": 2200}


@pytest.mark.parametrize("footer", [",30", "Max,20\nAvg,15", "Mittelwert,15", "2026-03-14 Total,30"])
def test_a_closing_sum_is_no_reading(footer):
    assert imported(table("time,tv", [10, 20], HOUR) + footer).wh == {"tv": 30}


@pytest.mark.parametrize(
    "words", ["At home,Not at home", "in,out", "WAHR,FALSCH", "oui,non", "Detected,Not detected", "thuis,weg"]
)
def test_occupancy_may_be_in_words(words):
    there, gone = words.split(",")
    assert imported(table("time,occupied", [there, gone, gone], HOUR)).wh == {"occupied": 1}


@pytest.mark.parametrize(
    ("title", "there", "gone"),
    [("People at home", 2, 0), ("status", "home", "away"), ("Nobody home", 0, 1), ("vacant", "no", "yes")],
)
def test_occupancy_has_many_titles_and_some_say_the_opposite(title, there, gone):
    content = table(f"time,{title}", [there, gone, gone], HOUR)
    assert imported(content).wh == imported(content, columns={title: {"sense": "occupied"}}).wh == {"occupied": 1}


@pytest.mark.parametrize(
    "others",
    ["V,A,Vrms,cos phi", "year,month,hour,weekday", "#,Duration,Rate,Account", "Spannung,Strom,Temperatur,Kosten"],
)
def test_other_numbers_are_not_appliances(others):
    assert imported(table(f"time,tv,{others}", ["10,3,3,3,3"] * 2, HOUR)).wh == {"tv": 20}


@pytest.mark.parametrize(
    ("header", "row", "wh"),
    [
        ("tv mean,tv min,tv max", "10,0,900", {"tv mean": 20}),
        ("Usage (Wh),Demand (kW)", "10,5", {"Usage": 20}),
        ("Power,Total,Today", "100,5.5,1.5", {"Power": 200}),
        ("L1 (W),L2 (W),Total (W)", "100,200,300", {"Total": 600}),
        ("Peak (kWh),Off-peak (kWh)", "1,2", {"mains": 6000}),
        (
            "Energy Produced (Wh),Solar pump,Inverter AC",
            "100,10,20",
            {"Energy Produced": -200, "Solar pump": 20, "Inverter AC": 40},
        ),
        (
            "Kitchen,,Den\n,Kettle,Fridge,TV",
            "100,200,300",
            {"Kitchen Kettle": 200, "Kitchen Fridge": 400, "Den TV": 600},
        ),
    ],
)
def test_each_watt_is_counted_once_and_with_its_sign(header, row, wh):
    assert imported(table(f"time,{header}", [row] * 2, HOUR)).wh == wh


@pytest.mark.parametrize(
    ("title", "values", "wh"),
    [("kWh.tv", [5000, 5000, 5001], 1000), ("tv cumulative (Wh)", [1, 3, 9], 8), ("tv (Wh)", range(20, 28), 7)],
)
def test_a_short_counter_is_not_added_up(title, values, wh):
    assert list(imported(table(f"time,{title}", values, HOUR)).wh.values()) == [wh]


def test_a_bare_number_for_each_date_needs_a_unit_unless_a_title_gives_it():
    content = table("Date,tv", [2, 1], 24 * HOUR, stamp="%F")
    with pytest.raises(Question, match="--unit"):
        imported(content)
    for result in (imported(content, unit="kWh"), imported("Use in kWh\n" + content)):
        assert result.wh == pytest.approx({"tv": 3000})


def test_rows_of_one_device_may_change_their_unit():
    assert imported(table("time,device,value,unit", ["oven,500,W", "oven,2,kW"] * 2, HOUR)).wh == {"oven": 5000}


def test_a_devices_two_counters_are_not_joined():
    rows = [f"tv,{name},{start + n},kWh" for n in range(3) for name, start in (("energy", 900), ("energy today", 800))]
    content = table("time,device,metric,value,unit", rows, at_s=[n // 2 * HOUR for n in range(6)])
    assert imported(content).wh == {"tv": 2000}


def test_a_table_may_be_squeezed_into_one_column_or_lie_on_its_side():
    lines = table("time,tv", [10] * 8, HOUR).splitlines()
    on_its_side = "\n".join(map(",".join, zip(*(line.split(",") for line in lines), strict=True)))
    for content in ("".join(f'"{line}"\n' for line in lines), workbook(A=[[line] for line in lines]), on_its_side):
        assert imported(content).wh == {"tv": 80}


def test_sheets_are_appliances_unless_they_are_named_after_periods():
    def sheet(day):
        return [["time", "power"], *([START.replace(tzinfo=None) + timedelta(day, hours=n), 100] for n in range(2))]

    assert imported(workbook(Desk=sheet(0), Shed=sheet(0)), "a.xlsx").wh == {"Desk": 200, "Shed": 200}
    assert imported(workbook(March=sheet(0), April=sheet(30)), "tv.xlsx").wh == {"tv": 400}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (table("time,kettle", [2000 * (20 < n < 50) for n in range(600)], 1, stamp="%F %H:%M"), "without its seconds"),
        (table("time,power", [100] * 9) + table("", [10] * 9), "share their time"),
    ],
)
def test_rows_that_would_overwrite_each_other_are_refused(content, message):
    with pytest.raises(Refusal, match=message):
        imported(content)
