"""Kinds of export that the blind trials showed to be misread."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from households.refusal import Question
from tests.energy.readers.meaning.homes import Home, totals
from tests.energy.readers.meaning.test_exports import BOTH_WAYS, DRAWN, EXPORTED, NOISE, PLAIN, SOLAR, SUNNY, USED
from tests.energy.readers.reading import START, imported, table


def test_a_nameless_series_that_rests_at_night_is_not_taken_for_the_meter():
    # A battery takes the noon sun, and lets a trickle out at night.
    exported = np.where((SUNNY.hour > 11) & (SUNNY.hour < 14), 0, EXPORTED) + 0.002
    with pytest.raises(Question, match="zero all night"):
        imported(SUNNY.table({"kWh": exported}))


def test_a_column_that_says_whether_readings_are_valid_marks_a_utilitys_download():
    assert totals(imported(SUNNY.table({"kWh": EXPORTED, "Status": "VALID"}))) == SUNNY.truth("exported")


@pytest.mark.parametrize("titles", ["A+ [kWh];A- [kWh]", "+A/7 [kWh];-A/7 [kWh]", "A+ kWh;A- kWh", "kWh del;kWh rec"])
def test_a_short_code_keeps_its_direction_beside_a_unit(titles):
    columns = dict(zip(titles.split(";"), (DRAWN, EXPORTED), strict=True))
    assert totals(imported(SUNNY.table(columns))) == SUNNY.truth(*BOTH_WAYS)


@pytest.mark.parametrize("title", ["Yield (kWh)", "PV energy (kWh)"])
@pytest.mark.parametrize("shares", [(0.7, 0.3), (0.34, 0.33, 0.33)])
def test_inverters_under_one_title_are_added(title, shares):
    columns = {f"{title}{'~' * at}": SOLAR * share + at * NOISE * SOLAR / 500 for at, share in enumerate(shares)}
    assert totals(imported(SUNNY.table(columns).replace("~", ""))) == SUNNY.truth("solar")


def test_a_plants_total_beside_its_one_inverter_is_no_appliance():
    columns = {"Inverter (kWh)": SOLAR, "Whole installation (kWh)": SOLAR}
    assert totals(imported(SUNNY.table(columns))) == SUNNY.truth("solar")


def test_an_unknown_energy_beside_a_portals_generation_is_asked_about():
    with pytest.raises(Question, match="Estimated"):
        imported(SUNNY.table({"Produced (kWh)": SOLAR, "Estimated (kWh)": 1.2 * SOLAR}, daily=True))


@pytest.mark.parametrize("title", ["Efficient neighbors (kWh)", "Verbruik vorig jaar (kWh)"])
def test_what_a_utility_compares_the_home_with_is_left_out(title):
    assert totals(imported(PLAIN.table({"Usage (kWh)": USED, title: USED[::-1] * 1.2}))) == PLAIN.truth("drawn")


def test_a_utilitys_third_register_may_be_export():
    columns = {"meter number": "E0007", "usage1": DRAWN * NOISE, "usage2": DRAWN * (1 - NOISE), "usage3": EXPORTED}
    content = SUNNY.table(columns, daily=True)
    with pytest.raises(Question, match="usage3 drawn or exported"):
        imported(content)
    assert totals(imported(content, columns={"usage3": {"role": "export"}})) == SUNNY.truth(*BOTH_WAYS)


def test_units_may_stand_above_the_header():
    columns = {"Pac": SUNNY.solar / 1000, "Grid1": 230 + NOISE, "Running": np.cumsum(0.25 + 0 * NOISE)}
    assert totals(imported(f";kW;Volt;Hours\n{SUNNY.table(columns)}")) == SUNNY.truth("solar")


def test_rows_padded_with_spaces_are_read():
    assert imported(table("time;mains (kWh)", ["1,5" + " " * 300] * 3, 3600, separator=";")).wh == {"mains": 4500}


def test_a_report_of_one_date_covers_that_day():
    result = imported("Date,PV (kWh)\n2026-03-14,12\n")
    assert (result.wh, result.known_s("PV")) == ({"PV": -12000}, 86400)


def test_a_bills_date_ends_its_period():
    result = imported("Bill Date,Usage (kWh)\n2026-01-31,300\n2026-03-02,280\n2026-04-01,250\n")
    assert result.first("mains") == datetime(2026, 1, 1, tzinfo=UTC)
    assert result.wh == pytest.approx({"mains": 830_000})


def test_titles_in_an_older_encoding_keep_their_meaning():
    columns = {"Förbrukning": DRAWN, "Rücklieferung": EXPORTED, "Lämpötila": 20 * NOISE}
    assert totals(imported(SUNNY.table(columns).encode("cp1252"))) == SUNNY.truth(*BOTH_WAYS)


def test_the_length_of_each_interval_is_no_appliance():
    assert totals(imported(PLAIN.table({"Interval Length": "900", "Value": USED}))) == PLAIN.truth("drawn")


@pytest.mark.parametrize(
    ("header", "stamp"), [("date;hour", "%Y-%m-%d;%H - {next:02}"), ("date", "%I:%M%p %dth %B %Y")]
)
def test_an_hour_may_be_a_range_or_come_before_its_date(header, stamp):
    hours = [START + timedelta(hours=hour) for hour in range(48)]
    rows = [f"{hour.strftime(stamp.format(next=(hour.hour + 1) % 24))};0.5\n" for hour in hours]
    result = imported("".join([f"{header};mains (kWh)\n", *rows]))
    assert (result.wh, result.first("mains")) == ({"mains": 24000}, START)


@pytest.mark.parametrize("unit", ["", " (kWh)"])
def test_columns_of_australian_streams_are_the_meters(unit):
    columns = {"E1": DRAWN * 0.7, "E2": DRAWN * 0.3, "B1": EXPORTED, "Q1": NOISE}
    assert totals(imported(SUNNY.table({code + unit: kwh for code, kwh in columns.items()}))) == SUNNY.truth(*BOTH_WAYS)


def test_rows_of_australian_streams_are_the_meters():
    streams = {"E1": DRAWN * 0.7, "E2": DRAWN * 0.3, "B1": EXPORTED}
    parts = [{"NMI": "4102000000", "Register": code, "Consumption (kWh)": kwh} for code, kwh in streams.items()]
    assert totals(imported(SUNNY.rows(parts))) == SUNNY.truth(*BOTH_WAYS)


def test_circuits_in_watts_may_be_called_as_streams_are():
    assert set(totals(imported(PLAIN.table({"E1": PLAIN.fridge, "B1": PLAIN.tv})))) == {"E1", "B1"}


@pytest.mark.parametrize(
    ("title", "step", "first_used", "steps_back"),
    [
        ("Ablesezeitpunkt", timedelta(minutes=15), "0.4", 1),
        ("meterreadingdate", timedelta(days=1), "", 0),
        ("Read date", timedelta(days=1), "0.4", 0),
        ("Time", timedelta(minutes=15), "0.4", 0),
    ],
)
def test_use_beside_a_counter_ends_when_the_counter_was_read(title, step, first_used, steps_back):
    start = START + (timedelta(0) if step.days else 3 * step)
    used = [0.4, 0.7, 0.2, 0.9, 0.5, 0.3]
    rows = [
        f"{start + at * step:{'%F' if step.days else '%F %T'}},{7000 + total:.1f},{kwh if at else first_used}"
        for at, (total, kwh) in enumerate(zip(np.cumsum(used), used, strict=True))
    ]
    result = imported("\n".join([f"{title},Import counter (kWh),Import (kWh)", *rows]))
    assert result.first("mains") == start - steps_back * step


@pytest.mark.parametrize(
    "titles", ["Verbrauch Gesamt (kWh);Zählerstand Gesamtverbrauch (kWh)", "Usage (kWh);Total (kWh)"]
)
def test_a_counter_repeats_the_use_beside_it_in_a_long_file_with_missing_days(titles):
    home = Home(days=60, panels=False)
    used = home.kwh(home.load)
    columns = dict(zip(titles.split(";"), (used, 9000 + used.cumsum()), strict=True))
    rows, kept = home.table(columns).splitlines(), np.delete(used, np.s_[960:1920])
    assert totals(imported("\n".join(rows[:961] + rows[1921:]))) == pytest.approx({"drawn": kept.sum()}, 0.001)


@pytest.mark.parametrize("mixed", [False, True])
@pytest.mark.parametrize("codes", [("IN", "OUT"), ("out", "in"), ("1", "2")])
def test_rows_may_be_told_apart_by_codes_that_look_like_values(codes, mixed):
    parts = [{"Direction": code, "kWh": kwh} for code, kwh in zip(codes, (DRAWN, EXPORTED), strict=True)]
    assert totals(imported(SUNNY.rows(parts, mixed=mixed))) == SUNNY.truth(*BOTH_WAYS)


def test_in_and_out_are_settled_by_the_sun_or_else_asked_about():
    columns = {"Energy in (kWh)": DRAWN, "Energy out (kWh)": EXPORTED}
    assert totals(imported(SUNNY.table(columns))) == SUNNY.truth(*BOTH_WAYS)
    with pytest.raises(Question, match="Energy in"):
        imported(SUNNY.table(columns, daily=True))
    roles = {title: {"role": role} for title, role in zip(columns, ("import", "export"), strict=True)}
    assert totals(imported(SUNNY.table(columns, daily=True), columns=roles)) == SUNNY.truth(*BOTH_WAYS)


@pytest.mark.parametrize("beside", [{"tv": PLAIN.tv}, {"Qqb": PLAIN.tv}, {"mains": PLAIN.load + SUNNY.solar}])
def test_an_unknown_name_that_follows_the_sun_is_asked_about_where_it_could_be_a_load(beside):
    with pytest.raises(Question, match="Qqa follows the sun"):
        imported(SUNNY.table({"Qqa": SUNNY.solar, **beside}))


def test_an_unknown_name_that_follows_the_sun_is_solar_where_the_meter_rules_out_a_load():
    found = totals(imported(SUNNY.table({"Qqa": SUNNY.solar, "mains": SUNNY.grid, "tv": SUNNY.tv})))
    assert found.pop("tv") > 0
    assert found == SUNNY.truth(*BOTH_WAYS, "solar")


@pytest.mark.parametrize(("third", "circuit"), [(PLAIN.tv, "Qqa"), (8 * NOISE, None)])
def test_only_a_true_sum_is_a_circuit_and_not_the_twin_of_a_load(third, circuit):
    own = PLAIN.load + (third if circuit else 8 * NOISE[::-1])
    result = imported(PLAIN.table({"Qqa": own, "heater": PLAIN.load, "router": third}))
    assert result.origins["heater"].part_of == circuit


@pytest.mark.parametrize(("step_s", "decimals"), [(900, 1), (3600, 0)])
def test_a_standby_that_is_rounded_to_zero_is_not_taken_for_gas_or_a_plug(step_s, decimals):
    home = Home(step_s, days=7, panels=False)
    used = np.diff(home.kwh(home.load).cumsum().round(decimals), prepend=0)
    assert totals(imported(home.table({"Consumption (kWh)": used}))) == pytest.approx({"drawn": used.sum()}, 0.001)


def test_days_before_a_meter_was_read_are_no_sign_of_gas():
    used = np.where(np.arange(len(PLAIN.hour)) < len(PLAIN.hour) // 3, 0, PLAIN.kwh(PLAIN.load))
    assert totals(imported(PLAIN.table({"Consumption (kWh)": used}))) == pytest.approx({"drawn": used.sum()}, 0.001)


@pytest.mark.parametrize("keeping_warm_kwh", [0.112, 0.4])
def test_a_boiler_that_fires_now_and_then_at_night_may_still_be_gas(keeping_warm_kwh):
    burnt = np.where(PLAIN.day, 1.5, keeping_warm_kwh * (PLAIN.noise < 0.3))
    with pytest.raises(Question, match="gas"):
        imported(PLAIN.table({"Consumption (kWh)": burnt}))
