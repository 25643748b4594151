"""One contract for every format, on an invented file in its layout."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import pytest

from energy.readers.files import formats
from households.kinds import Kind, Sense
from households.refusal import Question
from tests.energy.readers.reading import START, gzipped, imported, table, workbook, zipped

EPOCH = int(START.timestamp())
HISTORY = "entity_id,state,last_changed\n"


@dataclass
class Sample:
    format: str
    content: str | bytes
    wh: dict
    name: str = "export.csv"
    first: datetime = START


def green_button(*channels):
    entries = ""
    for index, (flow, unit, exponent, readings) in enumerate(channels):
        meter = f"/UsagePoint/1/MeterReading/{index}"
        block = "".join(
            f"<IntervalReading><timePeriod><duration>{length}</duration><start>{EPOCH + at}</start></timePeriod>"
            f"<value>{value}</value></IntervalReading>"
            for at, length, value in readings
        )
        entries += f"""
        <entry><link rel="self" href="{meter}/IntervalBlock/1"/><link rel="up" href="{meter}/IntervalBlock"/>
          <content><IntervalBlock xmlns="http://naesb.org/espi">{block}</IntervalBlock></content></entry>
        <entry><link rel="self" href="{meter}"/><link rel="related" href="{meter}/IntervalBlock"/>
          <link rel="related" href="/ReadingType/{index}"/>
          <content><MeterReading xmlns="http://naesb.org/espi"/></content></entry>
        <entry><link rel="self" href="/ReadingType/{index}"/><content><ReadingType xmlns="http://naesb.org/espi">
          <flowDirection>{flow}</flowDirection><powerOfTenMultiplier>{exponent}</powerOfTenMultiplier><uom>{unit}</uom>
        </ReadingType></content></entry>"""
    return f'<?xml version="1.0"?><feed xmlns="http://www.w3.org/2005/Atom">{entries}</feed>'


def history(**entities):
    return HISTORY + "".join(
        f"{entity.replace('__', '.')},{state},{START + timedelta(minutes=minute):%Y-%m-%dT%H:%M:%S}.000Z\n"
        for entity, states in entities.items()
        for minute, state in states.items()
    )


SAMPLES = {
    formats.home_assistant: Sample(
        "Home Assistant history",
        history(
            sensor__tv_power={0: 100, 30: "unavailable", 45: 200, 75: 0},
            sensor__tv_energy={0: 3.0, 75: 3.15},
            sensor__tv_voltage={0: 230},
            sensor__dryer_energy={0: 41.0, 60: 41.5, 120: 41.75},
            binary_sensor__hall_motion={0: "on", 30: "off"},
            person__resident={0: "home", 60: "Office", 90: "home"},
            switch__tv={0: "on"},
        ),
        {"tv": 150, "dryer": 750, "hall_motion": 0.5, "resident": 1.5 + 1 / 3600},
    ),
    formats.home_assistant_energy: Sample(
        "Home Assistant energy",
        "entity_id,type,unit," + ",".join(f"2026-03-14T0{n // 2}:{n % 2 * 3}0:00.000Z" for n in range(6)) + "\n"
        "sensor.low,grid_consumption,kWh,0.5,,0.25,,0,\nsensor.high,grid_consumption,kWh,0,,0.25,,1,\n"
        "sensor.back,grid_return,kWh,0,,0.125,,0,\nsensor.cost,grid_consumption_cost,EUR,1,,1,,1,\n"
        "sensor.gas,gas_consumption,kWh,2,,2,,2,\nsensor.oven_energy,device_consumption,kWh,0.25,,0.5,,0,\n",
        {"mains": 2000, "mains export": -125, "oven": 750},
    ),
    formats.emporia: Sample(
        "Emporia Vue",
        "Time Bucket (America/Chicago),Flat-Mains_A (kWatts),Flat-Mains_B (kWatts),Flat-Mains_C (kWatts),"
        "Flat-Clothes Dryer-Utility room (kWatts)\r\n"
        + "".join(f"02/03/2026 00:{minute:02}:00,1.5000,0.5000,No CT,1.0000\r\n" for minute in (0, 15, 30, 45)),
        {"Flat mains": 2000, "Utility room": 1000},
        first=datetime(2026, 2, 3, 6, tzinfo=UTC),
    ),
    formats.shelly_gen1: Sample(
        "Shelly EM, first generation",
        table("Date/time UTC,Active energy Wh (B),Returned energy Wh (B)", ["10.50,0.00", "20.00,1.50"] * 2, 600),
        {"mains B": 61, "mains B export": -3},
    ),
    formats.shelly_gen2: Sample(
        "Shelly EM, second generation",
        "timestamp,a_total_act_energy,a_fund_act_energy,a_total_act_ret_energy,a_max_act_power,b_total_act_energy\n"
        + "".join(f"{EPOCH + at},10.5,10.4,0.25,900,4.5\n" for at in (0, 60, 600)),
        {"mains": 45, "mains export": -0.75},
    ),
    formats.homewizard: Sample(
        "HomeWizard",
        table(
            "time,Import T1 kWh,Import T2 kWh,Export T1 kWh,Export T2 kWh,L1 max W",
            ["100.00,50.00,7.00,3.00,900", "100.25,50.00,7.00,3.10,-16", ",,,,", "100.25,50.50,7.20,3.10,0"],
            900,
        ),
        {"mains": 750, "mains export": -300},
    ),
    formats.dsmr_reader: Sample(
        "DSMR-reader",
        table(
            "Hour Start,Electricity 1 (Dutch Users: Low Tariff),Electricity 2 (Dutch Users: Normal Tariff),"
            "Electricity 1 Returned (Dutch Users: Low Tariff),Electricity 2 Returned (Dutch Users: Normal Tariff),Gas",
            ["0.25,0,0,0,0.5", "0,0.75,0,0.125,0.5"],
            3600,
            stamp="%Y-%m-%dT%H:%M:%S+00:00",
        ),
        {"mains": 1000, "mains export": -125},
    ),
    formats.green_button: Sample(
        "Green Button XML",
        green_button(
            (1, 72, -1, [(0, 900, 2500), (900, 900, 5000), (0, 86400, 99000)]),
            (19, 72, 0, [(0, 900, 40), (900, 900, 0)]),
            (4, 72, 0, [(0, 900, 210), (900, 900, 500)]),
            (1, 38, 0, [(0, 1800, 3000)]),
            (1, 169, 0, [(0, 1800, 7)]),
        ),
        {"mains": 750, "mains export": -40},
        "usage.xml",
    ),
    formats.utility_csv: Sample(
        "Utility CSV",
        '\ufeffName,A RESIDENT\nAddress,"1 STREET, TOWN"\nAccount Number,1234567890\nService,Service 1\n\n'
        "TYPE,DATE,START TIME,END TIME,USAGE,UNITS,COST,NOTES\n"
        "Electric usage,2026-03-14,00:00,00:29,0.25,kWh,$0.02,\nElectric usage,2026-03-14,00:30,00:59,0.5,kWh,$0.04,\n"
        "Natural gas usage,2026-03-14,00:00,23:59,2,therms,$3.00,\n",
        {"mains": 750},
    ),
    formats.octopus: Sample(
        "Octopus Energy",
        "Consumption (kwh), Estimated Cost Inc. Tax (p), Start, End\r\n"
        "0.250, 6.1, 2026-03-14T00:00:00+00:00, 2026-03-14T00:30:00+00:00\r\n"
        "0.500, 12.2, 2026-03-14T01:30:00+01:00, 2026-03-14T01:00:00+00:00\r\n",
        {"mains": 750},
    ),
    formats.eve: Sample(
        "Eve Energy",
        workbook(
            Total=[["Accessory: Desk lamp"], ["Room: Study"], ["Home: Flat"], ["Date", "Total Consumption (Wh)"]]
            + [[START.replace(tzinfo=None) + timedelta(seconds=at), 2.5] for at in (1801, 1199, 600, 0)]
        ),
        {"Desk lamp": 10},
        "Desk lamp_Total_Consumption.xlsx",
    ),
    formats.sense: Sample(
        "Sense",
        "# A remark, with a comma\n"
        "DateTime,Device ID,Name,Device Type,Device Make,Device Model,Device Location,Avg Wattage,kWh\n"
        "2026-03-14 00:00:00,mains,Total Usage,,,,,1500.0,1.5\n2026-03-14 00:00:00,a1,Light,Light,,,,40.0,0.04\n"
        "2026-03-14 00:00:00,b2,Light,Light,,,,10.0,0.01\n2026-03-14 00:00:00,solar,Solar Production,,,,,-200,-0.2\n"
        "2026-03-14 05:00:00,mains,Total Usage,,,,,500.0,0.5\n2026-03-14 05:00:00,a1,Light,Light,,,,40.0,0.04\n",
        {"Total Usage": 2000, "Light": 80, "Light 2": 10, "Solar Production": -200},
    ),
    formats.iotawatt: Sample(
        "IoTaWatt",
        table("Time, Heat_Pump, misc", ["300, 50", "null, 50", "600, 50"], 3600, stamp="%FT%T", separator=", ")
        + "Limit exceeded at 1773457200\n",
        {"Heat_Pump": 900, "misc": 150},
    ),
    formats.emoncms: Sample(
        "Emoncms",
        '"Unix timestamp", "shed:freezer", "shed:pump_kwh"\n'
        + "".join(f"{EPOCH + 600 * n}, 60.0, {700 + n / 10:.1f}\n" for n in range(6)),
        {"shed freezer": 60, "shed pump": 500},
    ),
    formats.nem12: Sample(
        "NEM12",
        "100,NEM12,202603160900,MDP,RETAIL\n200,4100000007,E1B1,1,E1,N1,55,kWh,30,\n"
        f"300,20260314,{'0.25,' * 48}A,,,20260315010000,\n200,4100000007,E1B1,2,B1,N2,55,kWh,30,\n"
        f"300,20260314,{'0.125,' * 48}A,,,20260315010000,\n900\n",
        {"mains": 12000, "mains export": -6000},
        first=START - timedelta(hours=10),
    ),
    formats.eiep13a: Sample(
        "EIEP13A",
        "HDR,ICPCONS,1.4,RETL,RETL,CUST,16/03/2026,7,4,14/03/2026,14/03/2026\n"
        "DET,,0000000007AB001,000,,55,X,UN,24,14/03/2026 13:00:01,14/03/2026 13:30:00,RD,0.25,\n"
        "DET,,0000000007AB001,000,,55,X,UN,24,14/03/2026 13:30:01,14/03/2026 14:00:00,ES,0.5,\n"
        "DET,,0000000007AB001,000,NZST,56,X,CN,19,14/03/2026 12:00:01,14/03/2026 12:30:00,RD,1,\n"
        "DET,,0000000007AB001,000,,55,I,EG,24,14/03/2026 13:30:01,14/03/2026 14:00:00,RD,0.125,\n",
        {"mains": 1750, "mains export": -125},
    ),
    formats.fritz: Sample(
        "FRITZ!DECT",
        "sep=;\nDatum/Zeit;Energie;Einheit;Energie in Euro;Einheit;;Ansicht:;24 Stunden;;Datum;14.03.2026 00-40 Uhr\n"
        "0:00;12;Wh;0,00;Euro\n0:15;0,020;kWh;0,01;Euro\njetzt;8;Wh;0,00;Euro\n",
        {"Chest freezer": 40},
        "Chest_freezer_14.03.2026_00-40_24h.csv",
    ),
    formats.enedis: Sample(
        "Enedis",
        "Identifiant PRM;Type de donnees;Grandeur metier;Unite\n00000000000042;Index;Consommation;Wh\n"
        + table(
            "Horodate;Type de releve;EAS F1;EAS F2;EAS F3;EAS D1;EAS T",
            [f"Quotidien;{500 + 9 * n}000;{20 + n}000;;{520 + 10 * n}000;{520 + 10 * n}000" for n in range(4)],
            86400,
            stamp="%FT%T+00:00",
            separator=";",
        ),
        {"mains": 30000},
    ),
    formats.tracebase: Sample(
        "tracebase",
        table("", ["1800;900", "0;0", "3600;1800", "0;900"], at_s=[0, 2, 2, 5], stamp="%d/%m/%Y %T", separator=";"),
        {"kettle": 4},
        "kettle.csv",
    ),
}
each_sample = pytest.mark.parametrize("sample", SAMPLES.values(), ids=lambda sample: sample.format)


def test_every_format_has_a_sample():
    assert set(SAMPLES) == set(formats.FORMATS)


@each_sample
@pytest.mark.parametrize("packing", ["as it is", "gzip", "zip"])
def test_a_format_is_recognised_and_totalled_with_no_questions(sample, packing):
    content, name = {
        "as it is": (sample.content, sample.name),
        "gzip": (gzipped(sample.content), f"{sample.name}.gz"),
        "zip": (zipped({f"folder/{sample.name}": sample.content, "README.txt": "About"}), "download.zip"),
    }[packing]
    result = imported(content, name)
    assert result.account.format == sample.format
    assert result.wh == pytest.approx(sample.wh, rel=1e-5)
    assert min(map(result.first, result.origins)) == sample.first


@each_sample
def test_the_account_names_each_channel_and_is_json(sample):
    result = imported(sample.content, sample.name)
    account = json.loads(json.dumps(result.account.as_dict()))
    assert {column["appliance"] for column in account["columns"] if not column["skipped"]} == set(sample.wh)
    assert account["rows"] > 0
    assert len(account["fingerprint"]) == 16
    assert all((origin.kind is Kind.MAINS) == ("mains" in name) for name, origin in result.origins.items())


@each_sample
def test_any_column_can_be_left_out(sample):
    columns = imported(sample.content, sample.name).account.columns
    *others, last = sample.wh
    skips = {column["column"]: {"skip": True} for column in columns if column["appliance"] in others}
    left = imported(sample.content, sample.name, columns=skips).wh
    assert last in left
    # A column that another stood in for, such as a plug's counter, takes its place.
    assert set(left) - {last} <= {column["appliance"] for column in columns if column["skipped"]}


def test_presence_entities_keep_their_sense():
    origins = imported(history(binary_sensor__hall_occupancy={0: "on"}, person__resident={0: "home"})).origins
    assert [origin.sense for origin in origins.values()] == [Sense.PRESENCE, Sense.PERSON]


def test_a_power_entity_that_holds_words_is_passed_over():
    content = history(sensor__tv_power={0: 60, 60: 0}, sensor__lock_power_source={0: "battery"})
    assert imported(content).wh == pytest.approx({"tv": 60})


def test_an_entity_that_says_nothing_of_itself_needs_a_unit():
    content = history(sensor__study={0: 60, 60: 0})
    with pytest.raises(Question, match="--unit"):
        imported(content)
    assert imported(content, unit="W").wh == pytest.approx({"study": 60})


def test_a_meters_tariff_entities_are_added_whenever_each_reports():
    content = history(
        sensor__p1_energy_import_tariff_1={0: 100.0, 50: 100.5, 120: 100.5},
        sensor__p1_energy_import_tariff_2={0: 70.0, 65: 70.0, 120: 70.25},
        sensor__p1_energy_export_tariff_1={0: 9.0, 120: 9.125},
        sensor__p1_energy_export_tariff_2={0: 4.0, 120: 4.0},
    )
    assert imported(content).wh == pytest.approx({"p1": 750, "p1 export": -125})


def test_an_incomplete_iotawatt_download_says_so():
    assert "incomplete" in imported(SAMPLES[formats.iotawatt].content).account.notes[0]


def test_a_shelly_download_with_no_header_is_not_fourteen_appliances():
    content = "".join(f"{EPOCH + 60 * n},20,0,0,0,1500,900,1500,900,231,229,230,7,4,5\n" for n in range(3))
    assert imported(content).wh == pytest.approx({"mains": 60})


def test_a_clamp_can_be_named_after_its_appliance_but_a_utility_meter_stays_the_mains():
    clamp = imported(SAMPLES[formats.shelly_gen1].content, appliance="oven")
    assert {name: origin.kind for name, origin in clamp.origins.items()} == {"oven": None, "oven export": None}
    assert imported(SAMPLES[formats.octopus].content, appliance="cottage").origins["cottage"].kind is Kind.MAINS


def test_import_and_export_of_each_interval_are_not_taken_for_homewizard_counters():
    content = table("time,Import kWh,Export kWh", ["0.5,0", "0.25,0.125", "0.75,0"], 900)
    assert imported(content).wh == pytest.approx({"mains": 1500, "mains export": -125})


def test_the_use_feed_of_emoncms_is_the_whole_house():
    content = '"Unix timestamp", "emontx:use", "emontx:fridge"\n' + f"{EPOCH}, 100, 60\n{EPOCH + 10}, 100, 60\n"
    assert [origin.kind is Kind.MAINS for origin in imported(content).origins.values()] == [True, False]
