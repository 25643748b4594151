"""Utilities' and solar portals' tables give each flow once, whatever else they hold, or else a question."""

import numpy as np
import pytest

from households.refusal import Question, Refusal
from tests.energy.readers.meaning.homes import Home, totals
from tests.energy.readers.reading import START, imported, table, workbook

PLAIN, SUNNY, STORING = Home(panels=False), Home(), Home(battery=True)
BOTH_WAYS = ("drawn", "exported")
FOUR = (*BOTH_WAYS, "solar", "home")
ALL = (*FOUR, "charge", "discharge")
USED, DRAWN, EXPORTED = PLAIN.kwh(PLAIN.load), SUNNY.kwh(SUNNY.drawn), SUNNY.kwh(SUNNY.exported)
SOLAR, LOAD = SUNNY.kwh(SUNNY.solar), SUNNY.kwh(SUNNY.load)
NOISE, ZERO = PLAIN.noise, 0 * USED


def roles(result):
    return {column["column"]: column["role"] for column in result.account.columns}


@pytest.mark.parametrize(
    "titles",
    [
        "PV(kWh);Purchased Energy(kWh);Feed-in(kWh);Load(kWh)",
        "Gesamterzeugung [kWh];Netzbezug [kWh];Einspeisung [kWh];Verbrauch [kWh]",
        "OPWEK_KWH;AFNAME_KWH;TERUGLEVERING_KWH;VERBRUIK_KWH",
        "Produzione (kWh);Prelievo (kWh);Immissione (kWh);Consumo (kWh)",
        "solarYieldKwh;fromGridKwh;toGridKwh;homeUsageKwh",
    ],
)
@pytest.mark.parametrize("daily", [False, True])
def test_generation_purchase_feed_in_and_load_are_not_added(titles, daily):
    columns = dict(zip(titles.split(";"), (SOLAR, DRAWN, EXPORTED, LOAD), strict=True))
    result = imported(SUNNY.table(columns | {"Self-consumption (kWh)": SOLAR - EXPORTED}, daily=daily))
    found = totals(result)
    assert found == SUNNY.truth(*FOUR)
    assert list(roles(result).values()) == ["solar", "import", "export", "home", "ignored"]


@pytest.mark.parametrize("grid", [1, -1])
@pytest.mark.parametrize("battery", [1, -1])
@pytest.mark.parametrize("with_load", [True, False])
def test_the_balance_gives_the_signs_of_the_meter_and_the_battery(grid, battery, with_load):
    home = STORING
    columns = {"PV (W)": home.solar, "Grid (W)": grid * home.grid, "Battery (W)": battery * home.battery}
    columns |= {"SoC": 100 * NOISE} | ({"Load (W)": home.load} if with_load else {})
    assert totals(imported(home.table(columns))) == home.truth(*(flow for flow in ALL if with_load or flow != "home"))


def test_a_meter_is_not_turned_round_because_some_generation_is_missing():
    found = totals(imported(STORING.table({"Grid (W)": STORING.grid, "PV (W)": STORING.solar / 10})))
    assert {flow: found[flow] for flow in BOTH_WAYS} == STORING.truth(*BOTH_WAYS)


def test_net_flows_beside_their_two_directions_are_counted_once():
    home = STORING
    columns = {"Production Power(W)": home.solar, "Consumption Power(W)": home.load, "Grid Power(W)": -home.grid}
    columns |= {"Purchasing Power(W)": -home.drawn, "Feed-in Power(W)": home.exported, "Battery Power(W)": home.battery}
    columns |= {"Charging Power(W)": -home.charge, "Discharging Power(W)": home.discharge}
    assert totals(imported(home.table(columns))) == home.truth(*ALL)


ONE_METER = {
    "a counter beside its usage": {"Zählerstand (kWh)": PLAIN.counter(PLAIN.load), "Verbrauch (kWh)": USED},
    "a running sum in unknown words": {"Qqa (kWh)": USED, "Qqb (kWh)": PLAIN.counter(PLAIN.load)},
    "registers beside their total": {
        "Peak (kWh)": USED * PLAIN.day,
        "Off-peak (kWh)": USED * ~PLAIN.day,
        "Usage (kWh)": USED,
    },
    "registers in unknown words": {"Qqa (kWh)": USED * PLAIN.day, "Qqb (kWh)": USED * ~PLAIN.day, "Qqc (kWh)": USED},
    "OBIS codes": {
        "1.8.0": PLAIN.counter(PLAIN.load),
        "1.8.1": PLAIN.counter(PLAIN.load * PLAIN.day, 3000),
        "1.8.2": PLAIN.counter(PLAIN.load * ~PLAIN.day, 2000),
        "2.8.0": ZERO + 12,
    },
    "a controlled load": {"General usage (kWh)": USED * 0.75, "Controlled load (kWh)": USED * 0.25},
    "tariffs with no unit": {"afname_dag": USED * PLAIN.day, "afname_nacht": USED * ~PLAIN.day, "buitentemp": NOISE},
    "gas and temperature": {"StromverbrauchKwh": USED, "GasverbrauchKwh": NOISE, "Außentemperatur": NOISE},
    "codes and constants": {"Qqa": "643000000000000024", "Qqb": "87168670001", "Qqc": "kWh", "Qqd": USED, "Qqe": "4"},
    "a second time": {
        "EAN": "8712",
        "qqa": START.timestamp() + np.arange(288) * 900.0,
        "value": PLAIN.counter(PLAIN.load),
    },
    "power beside energy": {"Energy (kWh)": USED, "Power (kW)": PLAIN.load * NOISE / 500},
    "an unknown word": {"Qqa (kWh)": USED, "Qqb": 20 * NOISE},
    "usage among unknown words": {"Qqa usage qqb (kWh)": USED, "Avg/Day (kWh)": NOISE},
    "a meter's number as the title": {"qqa_735999000000000017": USED},
    "an unused counter": {"NMI": "3120", "RegisterCode": "7#E1", "Qqa": USED, "RegisterReadValue": ZERO},
    "an empty column": {"Zähler": "", "Verbrauch (kWh)": USED},
    "no unit or name": {"value": USED},
}


@pytest.mark.parametrize("columns", ONE_METER.values(), ids=ONE_METER)
def test_a_lone_households_load_is_the_meter_and_nothing_else_is_read(columns):
    assert totals(imported(PLAIN.table(columns))) == PLAIN.truth("drawn")


@pytest.mark.parametrize("above", ["Einheit;Wh", "Verbrauch [Wh];", "Mesure;Energie active;Wh"])
def test_a_unit_may_stand_in_the_preamble(above):
    assert totals(imported(f"{above}\n\n" + PLAIN.table({"Qqa": 1000 * USED}))) == PLAIN.truth("drawn")


def test_groups_of_counters_and_usage_in_a_workbook_are_counted_once():
    above = [None, "Elektriciteit [kWh]", None, None, "Teruglevering [kWh]", None, None]
    titles = ["Datum", *["Meterstand", "Verbruik", "Geschat"] * 2]
    rows = [
        [f"2026-03-{day + 1:02}", 900 + 9 * day + day % 2, 10 - day % 2 * 2, "N", 70 + 2 * day, 2, "N"]
        for day in range(20)
    ]
    assert totals(imported(workbook(A=[above, titles, *rows]), "a.xlsx")) == pytest.approx(
        {"drawn": 180, "exported": 40}
    )


@pytest.mark.parametrize("mixed", [False, True])
@pytest.mark.parametrize("sorts", ["Bezug Einspeisung Gas", "A+ A- Ri+", "Consumption Generation Water"])
def test_rows_of_import_export_and_other_things_are_told_apart(sorts, mixed):
    parts = [
        {"Qqa": sort, "Volume (kWh)": each} for sort, each in zip(sorts.split(), (DRAWN, EXPORTED, NOISE), strict=True)
    ]
    assert totals(imported(SUNNY.rows(parts, mixed=mixed))) == SUNNY.truth(*BOTH_WAYS)


def test_the_numbers_tell_the_flows_in_any_language():
    four = {"Qqa (kWh)": EXPORTED, "Qqb (kWh)": LOAD, "Qqc (kWh)": SOLAR, "Qqd (kWh)": DRAWN}
    assert totals(imported(SUNNY.table(four))) == SUNNY.truth(*FOUR)
    rows = [{"Qqa": "Qqb", "kWh": DRAWN}, {"Qqa": "Qqc", "kWh": EXPORTED}]
    assert totals(imported(SUNNY.rows(rows))) == SUNNY.truth(*BOTH_WAYS)
    assert totals(imported(SUNNY.table({"Qqa": SUNNY.solar}))) == SUNNY.truth("solar")


def test_a_nameless_series_beside_import_and_export_is_the_one_that_it_can_be():
    both = {"Import (kWh)": DRAWN, "Export (kWh)": EXPORTED}
    assert totals(imported(SUNNY.table(both | {"Energy (kWh)": SOLAR}))) == SUNNY.truth(*BOTH_WAYS, "solar")
    assert totals(imported(SUNNY.table(both | {"Energy (kWh)": LOAD}))) == SUNNY.truth(*BOTH_WAYS, "home")
    with pytest.raises(Question, match="--column"):
        imported(SUNNY.table(both | {"Energy (kWh)": SOLAR}, daily=True))


def test_a_utilitys_series_that_is_zero_all_night_is_not_taken_for_use():
    with pytest.raises(Question, match="zero all night"):
        imported(PLAIN.table({"EAN": "8712", "Verbrauch (kWh)": (NOISE > 0.9) * PLAIN.day * (PLAIN.hour < 16) * USED}))


def test_production_is_export_where_consumption_gives_way_to_it():
    assert totals(imported(SUNNY.table({"Consumed kWh": DRAWN, "Produced kWh": EXPORTED}))) == SUNNY.truth(*BOTH_WAYS)
    assert totals(imported(SUNNY.table({"Consumed kWh": LOAD, "Produced kWh": SOLAR}))) == SUNNY.truth("home", "solar")


def test_where_the_totals_could_be_either_the_question_names_the_column_and_its_answer_settles_it():
    content = SUNNY.table({"Consumed kWh": DRAWN, "Produced kWh": EXPORTED}, daily=True)
    with pytest.raises(Question, match=r"--column 'Produced kWh=solar' \(or in place of solar: export"):
        imported(content)
    assert totals(imported(content, columns={"Produced kWh": {"role": "export"}})) == SUNNY.truth(*BOTH_WAYS)
    assert set(totals(imported(content, columns={"Produced kWh": {"role": "solar"}}))) == {"home", "solar"}
    assert set(totals(imported(content, roles={"produced": "solar"}))) == {"home", "solar"}


def test_days_of_a_households_size_in_unknown_words_are_asked_about_until_each_is_known():
    home, columns = Home(3600, days=7), {}
    content = home.table({"Qqa (kWh)": home.kwh(home.drawn), "Qqb (kWh)": home.kwh(home.exported)}, daily=True)
    for title, role in (("Qqa (kWh)", "import"), ("Qqb (kWh)", "export")):
        with pytest.raises(Question) as asked:
            imported(content, columns=columns)
        assert asked.value.column == title
        columns[title] = {"role": role}
    assert totals(imported(content, columns=columns)) == home.truth(*BOTH_WAYS)


def test_two_imports_that_differ_are_a_question_and_two_meters_add_up():
    content = PLAIN.table({"Import qqa (kWh)": USED * 0.7, "Import qqb (kWh)": USED * 0.3})
    with pytest.raises(Question, match="two meters"):
        imported(content)
    result = imported(content, columns={f"Import {each} (kWh)": {"role": "grid"} for each in ("qqa", "qqb")})
    assert totals(result) == PLAIN.truth("drawn")
    assert len({origin.supply for origin in result.origins.values()}) == 2


def test_a_person_can_give_any_column_a_role_and_a_unit():
    content = PLAIN.table({"Forecast": 1000 * USED, "mains": NOISE})
    result = imported(content, columns={"Forecast": {"role": "grid", "unit": "Wh"}, "mains": {"role": "ignored"}})
    assert totals(result) == PLAIN.truth("drawn")


def test_a_title_that_names_an_appliance_outweighs_the_numbers():
    for title, values in (("Pool pump (kWh)", SOLAR), ("Heat pump (kWh)", USED), ("Wärmepumpe (kWh)", USED)):
        assert list(roles(imported(SUNNY.table({title: values}))).values()) == ["appliance"]


def test_a_plain_table_of_watts_is_all_appliances_with_no_question():
    office = np.where((PLAIN.hour > 8) & (PLAIN.hour < 17), 200 + 50 * NOISE, 0)
    columns = {"qqa": office, "qqb": 2 * office, "qqc": 3 * office, "qqd": PLAIN.load, "qqe": ZERO + 5}
    columns |= dict.fromkeys(("home office", "gas fire", "heat", "alarm", "Max's desk", "battery", "PAC"), PLAIN.fridge)
    result = imported(PLAIN.table(columns))
    assert {name: (origin.role, origin.part_of) for name, origin in result.origins.items()} == dict.fromkeys(
        columns, ("appliance", None)
    )


def test_a_plug_is_part_of_the_circuit_that_moves_with_it():
    result = imported(PLAIN.table({"kitchen circuit": PLAIN.kitchen, "fridge": PLAIN.fridge, "tv": PLAIN.tv}))
    assert [origin.part_of for origin in result.origins.values()] == [None, "kitchen circuit", None]


def test_an_inverters_log_is_one_channel_of_generation():
    watts, today = SUNNY.solar, np.cumsum(SOLAR.reshape(3, -1), axis=1).ravel()
    columns = {"Vpv1(V)": NOISE, "Ppv1(W)": 0.6 * watts, "Ppv2(W)": 0.4 * watts, "Pac(W)": watts, "qqa": 9e5 * NOISE}
    columns |= {"EacToday(kWh)": today, "EacTotal(kWh)": SUNNY.counter(watts)}
    assert totals(imported(SUNNY.table(columns))) == SUNNY.truth("solar")
    hourly = Home(3600)
    today = np.cumsum(hourly.kwh(hourly.solar).reshape(3, -1), axis=1).ravel()
    assert totals(imported(hourly.table({"E-Today (kWh)": today}))) == hourly.truth("solar")


def test_a_plugs_flags_and_stray_text_are_no_appliances_and_refuse_nothing():
    content = table("time,Power,qqa,Watt (W)", [f"1,{'E7' if n % 3 else 4},120" for n in range(20)] + ["1,4,120"] * 40)
    assert imported(content, appliance="tv").wh == pytest.approx({"tv": 120})


def test_a_supplier_s_download_is_electricity_unless_its_name_says_otherwise():
    def download(values):
        ends = [f"{START.timestamp() + 900 * (n + 1):.0f}" for n in range(len(values))]
        rows = [f"{value:.4f},{int(end) - 900},{end}" for value, end in zip(values, ends, strict=True)]
        return "\n".join(["Consumption (kWh),Start,End", *rows])

    assert totals(imported(download(USED), "export.csv")) == PLAIN.truth("drawn")
    assert totals(imported(download(EXPORTED), "export.csv")) == SUNNY.truth("exported")
    assert totals(imported(download(USED), "British Gas.csv")) == PLAIN.truth("drawn")
    with pytest.raises(Refusal, match="download of gas"):
        imported(download(USED), "gas_2026.csv")


def test_a_standby_counter_is_not_taken_for_kilowatt_hours():
    standby = PLAIN.counter(ZERO + 0.8, 1) * 1000
    with pytest.raises(Question, match=r"--unit Wh\|kWh"):
        imported(PLAIN.history({"plug_energy": standby}))
    assert imported(PLAIN.history({"tv_energy": standby})).wh == pytest.approx({"tv": 57.4})


@pytest.mark.parametrize("seed", range(4))
def test_a_homes_table_and_history_both_give_its_true_totals(seed):
    home = Home(days=2, battery=True, seed=seed)
    shares = np.random.default_rng(seed).dirichlet([3, 3, 3])
    watts = {f"grid_l{phase + 1}": home.grid * share for phase, share in enumerate(shares)}
    watts |= {"grid": home.grid} if seed % 2 else {}
    watts |= {"pv_east": home.solar / 2, "pv_west": home.solar / 2, "battery": home.battery * (-1) ** (seed // 2)}
    watts |= {"house": home.load, "kitchen_circuit": home.kitchen, "fridge": home.fridge}
    entities = {f"{name}_power": values for name, values in watts.items()}
    entities |= {"fridge_energy": home.counter(home.fridge, 9), "power_production_now": 2 * home.solar}
    for content in (home.table(watts), home.history(entities | {"phone_battery_power": home.noise})):
        found = totals(imported(content))
        assert [found.pop(name) > 0 for name in ("kitchen_circuit", "fridge")] == [True, True]
        assert found == home.truth(*ALL)


def test_an_energy_download_has_its_grid_solar_and_battery():
    home = Home(3600, days=1, battery=True)
    flows = {"grid_consumption": home.drawn, "grid_return": home.exported, "solar_production": home.solar}
    flows |= {"battery_in": home.charge, "battery_out": home.discharge}
    lines = ["entity_id,type,unit," + ",".join(f"2026-03-14T{hour:02}:00:00.000Z" for hour in range(24))]
    lines += [
        f"sensor.q{n},{flow},kWh,{','.join(map(str, home.kwh(watts)))}" for n, (flow, watts) in enumerate(flows.items())
    ]
    assert totals(imported("\n".join(lines))) == home.truth(*BOTH_WAYS, "solar", "charge", "discharge")


def test_real_hourly_meters_are_the_grid_with_no_question(datasets):
    for path in sorted(set((datasets / "meters").iterdir()) - set((datasets / "meters").glob("*prices*"))):
        origins = imported(path.read_bytes(), path.name).origins
        expected = ["mains", "mains export"] if "solar" in path.name else ["mains"]
        assert {name: origin.role for name, origin in origins.items()} == dict.fromkeys(expected, "grid")
