"""Layouts that real downloads have beyond each format's plain sample, on invented rows."""

from datetime import timedelta

import pytest

from households.kinds import Kind
from households.refusal import Refusal
from tests.energy.readers.reading import START, imported, table, workbook
from tests.energy.readers.test_formats import green_button, history

HOUR = 3600
BOTH_WAYS = {"mains": 1500, "mains export": -500}


def printed(*tables):
    """Green Button as text, from (title, unit, values) for each table."""
    return "Usage for a resident\n" + "".join(
        f"=====\nData for the period:, 2026-03-14 00:00 for 1 day\n"
        f"Energy {title} time period,Usage(Real energy in {unit}),\n"
        + "".join(f"2026-03-14 0{n}:00 to 2026-03-14 0{n + 1}:00,{value},,\n" for n, value in enumerate(values))
        for title, unit, values in tables
    )


UTILITIES = {
    "the unit above the header": "Meter Number,7\nUOM,kWh\n"
    "Meter Number,Date,Start Time,Duration,Consumption,Generation,Net\n"
    "7,3/14/2026,12:00 AM,60,1,,1\n7,3/14/2026,1:00 AM,60,0.5,0.5,0\n7,3/14/2026,2:00 AM,60,0,0,0\n",
    "delivered and received": "Date,Energy Consumption time Period Start,"
    "Energy Consumption time Period End,Delivered,Received\n"
    "03/14/2026,03/14/2026 12:00AM,03/14/2026 01:00AM,1.5,0.5\n",
    "a time of revision": "ESIID,USAGE_DATE,REVISION_DATE,USAGE_START_TIME,USAGE_END_TIME,"
    "USAGE_KWH,CONSUMPTION_SURPLUSGENERATION\n"
    + "".join(
        f"'7,03/14/2026,03/15/2026 07:40:00,0{n}:00,0{n + 1}:00,{kwh},{flow}\n"
        for flow, kwh in (("Consumption", 0.3), ("Surplus Generation", 0.1))
        for n in range(5)
    ),
    "kilowatts up to each time": "MPRN,Read Value,Read Type,Read Date and End Time\n"
    + "".join(
        f"7,{kw},Active {flow} Interval (kW),14-03-2026 {at}\n"
        for at in ("01:00", "00:30")
        for flow, kw in (("Import", 1.5), ("Export", 0.5))
    ),
    "registers that take turns": "Van (datum);Van (tijdstip);Tot (datum);Tot (tijdstip);"
    "EAN-code;Register;Volume;Eenheid\n"
    + "".join(
        f"14-03-2026;0{n}:00;14-03-2026;0{n + 1}:00;7;{flow} {tariff};{kwh};kWh\n"
        for n, tariff in enumerate(("Nacht", "Dag"))
        for flow, kwh in (("Afname", "0,750"), ("Injectie", f"0,{n * 5}00"))
    ),
    "tables of export, import, net and demand": printed(
        ("consumption", "kilowatt-hours", [0, -0.5]),
        ("consumption", "kilowatt-hours", [1.25, 0.25]),
        ("consumption", "kilowatt-hours", [1.25, -0.26]),
        ("consumption", "kilowatts", [9]),
    ),
    "tables of delivered and received": printed(
        ("Delivered", "kilowatt-hours", [1, 0.5]), ("Received", "kilowatt-hours", [0, 0.5])
    ),
    "Shelly's first channel": table(
        "Date/time UTC,Active energy Wh (1),Returned energy Wh (1),Min V,Max V", ["750,250,229,231"] * 2, 600
    ),
    "Dutch counters": "Datum;StandNormaal (kWh);StandDal (kWh);TerugleveringNormaal (kWh);TerugleveringDal (kWh)\n"
    "2026-03-14;5000;4000;3000;2000\n2026-03-15;5001;4000,5;3000,25;2000,25\n",
}


@pytest.mark.parametrize("content", UTILITIES.values(), ids=UTILITIES)
def test_a_meters_download_is_the_mains_with_its_export_apart(content):
    result = imported(content)
    assert result.wh == pytest.approx(BOTH_WAYS)
    assert {origin.kind for origin in result.origins.values()} == {Kind.MAINS}
    assert result.first("mains") == START


def test_a_tariff_with_no_export_is_zero_and_not_unknown():
    assert imported(UTILITIES["registers that take turns"]).known_s("mains export") == 2 * HOUR


def test_hours_beside_their_quarters_are_counted_once():
    rows = ["1,kwh,0.25,kwh", *["-,-,0.25,kwh"] * 3] * 2
    rows = ["-,-,-,-", *rows]
    assert imported("Account Number,7\n" + table("Start,Usage,Units,Usage,Units", rows, 900)).wh == {"mains": 2000}


def test_two_meters_stay_apart_or_are_refused():
    content = table("Start,Meter Number,Usage (kWh)", ["7,1", "8,2"] * 2, at_s=[0, 0, HOUR, HOUR])
    assert imported(content).wh == {"mains": 2000, "mains 2": 4000}
    with pytest.raises(Refusal, match="several meters"):
        imported(printed(*[("consumption", "kilowatt-hours", [kwh, kwh]) for kwh in (1, 2)]))


def test_gas_is_not_taken_for_electricity():
    with pytest.raises(Refusal, match="download of gas"):
        imported("Resource,Gas\nUOM,Therms\n" + table("Date,Meter Number,Consumption", ["7,1.5"] * 2, HOUR))


def test_appliances_in_a_table_like_a_utilitys_are_kept():
    added = "Account number,7\n" + table("time,tv,Usage (kWh)", ["60,1"] * 2, HOUR)
    typed = table("Start Time,Type,Usage (kWh)", ["Fridge,1", "TV,2"] * 2, at_s=[0, 0, HOUR, HOUR])
    assert (imported(added).wh, imported(typed).wh) == ({"tv": 120, "mains": 2000}, {"Fridge": 2000, "TV": 4000})


def test_a_shellys_second_channel_is_not_a_second_mains():
    result = imported(table("Date/time UTC,Active energy Wh (2),Min V,Max V", ["10,229,231"] * 2, 600))
    assert (result.wh, result.origins["channel 2"].kind) == ({"channel 2": 20}, None)


@pytest.mark.parametrize("joint", "- ")
def test_emporias_solar_is_generation_and_circuits_of_one_name_stay_apart(joint):
    circuits = ("Mains_A", "Mains_B", "Solar/Generation-Roof", "Lights-Hall", "Room/Multi-use Circuit-Hall")
    header = "Time Bucket (UTC)," + ",".join(f"Flat{joint}{circuit} (kWhs)" for circuit in circuits)
    result = imported(table(header, ["1,2,4,0.25,0.5"], stamp="%m/%d/%Y %T"), "1-Flat-1H.csv")
    assert result.wh == {"Flat mains": 3000, "Roof": -4000, "Hall": 250, "Hall 2": 500}


def test_a_german_eve_export_has_its_accessorys_name():
    above = [["Gerät: Radio"], ["Raum: Bad"], ["Zuhause: Haus"], ["Datum", "Gesamtverbrauch (Wh)"]]
    rows = [[START.replace(tzinfo=None) + timedelta(minutes=at), 2] for at in (10, 0)]
    assert imported(workbook(Gesamtverbrauch=above + rows), "export.xlsx").wh == {"Radio": 4}


def test_an_energy_download_may_be_short_with_a_new_device_and_like_names():
    content = (
        "entity_id,type,unit,2026-03-14T00:00:00.000Z,2026-03-14T01:00:00.000Z\n"
        "sensor.tv_energy,device_consumption,kWh,1,2\nsensor.tv_total_energy,device_consumption,kWh,,4\n"
    )
    assert imported(content).wh == {"tv": 3000, "tv 2": 4000}


def test_a_tasmota_plugs_other_powers_are_not_appliances():
    content = history(**{f"sensor__tv_energy_{each}power": {0: 100, 60: 0} for each in ("", "apparent", "reactive")})
    assert imported(content).wh == {"tv": 100}


def test_the_later_of_two_green_button_readings_of_one_interval_is_kept():
    content = "\ufeff\n" + green_button((1, 72, 0, [(0, 900, 100), (900, 900, 200), (900, 900, 300)]))
    assert imported(content).wh == {"mains": 400}


def test_influxdbs_csv_is_timed_by_each_row_and_not_by_its_query():
    header = "#datatype,long,dateTime:RFC3339,dateTime:RFC3339,dateTime:RFC3339,double,string,string\n"
    header += ",table,_start,_stop,_time,_value,_measurement,entity_id"
    stamp = ",0,2026-03-01T00:00:00Z,2026-04-01T00:00:00Z,%FT%TZ"
    assert imported(table(header, ["0.5,kW,tv"] * 4, HOUR, stamp=stamp)).wh == {"tv": 2000}
