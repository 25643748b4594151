"""The ways in which energy products misread their data, each with its right value."""

import random
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import numpy as np
import pytest

from energy.readers.readings import Form
from energy.series.trace import Quality
from households.kinds import Kind
from households.refusal import Question, Refusal
from tests.energy.readers.reading import START, imported, table

HISTORY_STAMP = "%Y-%m-%dT%H:%M:%S.000Z"


def history(values, **when):
    rows = [row.split(",") for row in table("", values, stamp=HISTORY_STAMP, **when).split()]
    return "entity_id,state,last_changed\n" + "".join(f"sensor.tv_power,{value},{at}\n" for at, value in rows)


def counter(values, step_s=3600, **when):
    return imported(table("time,meter", values, step_s, **when), unit="kWh", counter=True)


def test_change_only_rows_hold_until_the_next():
    values, at_s = [0, 1000, 0], [0, 36000, 36180]
    for content in (table("time,tv", values, at_s=at_s), history(values, at_s=at_s)):
        result = imported(content)
        assert result.wh == pytest.approx({"tv": 50})
        assert result.known_s("tv") == 36181


def test_a_plug_that_reports_each_minute_makes_one_run_and_a_long_silence_is_unknown():
    at_s = [60 * n + n % 3 for n in (*range(30), *range(300, 330))]
    trace = imported(table("time,tv", [120] * 60, at_s=at_s)).trace("tv")
    assert trace.known.tolist() == [True, False, True]
    assert trace.lengths_s[trace.known].tolist() == [1802, 1802]


def test_unavailable_is_a_gap():
    trace = imported(history([120, "unavailable", 120, 0], step_s=600)).trace("tv")
    np.testing.assert_array_equal(trace.values[:3], [120, np.nan, 120])
    assert trace.lengths_s[:3].tolist() == [600, 600, 600]


@pytest.mark.parametrize(
    ("values", "step_s", "wh", "aside"),
    [
        (["5.200", 0, "5.210"], 5, 10, [3]),
        (["5.200", 0, "5.210"], 3600, 10, [3]),
        ([900.0, 850.0, 900.1], 60, 100, [3]),
        ([900.0, 0, 0, 0, 0, 0, 900.1], 3600, 100, [3, 4, 5, 6, 7]),
        ([900.0, 900.1, 65535, 900.2], 3600, 200, [4]),
        ([0, 900.0, 900.1], 600, 100, [3]),
        ([900.0, "unavailable", 900.1], 600, 100, []),
        ([900.0, 900.0], 30 * 86400, 0, []),
        ([123456.001, 123456.002, 123456.004], 60, 3, []),
    ],
)
def test_a_counters_glitch_is_no_energy(values, step_s, wh, aside):
    result = counter(values, step_s)
    assert result.wh["meter"] == pytest.approx(wh, rel=1e-4)
    assert result.aside == aside
    assert not result.account.notes


def test_a_real_reset_counts_on_from_zero_and_is_noted():
    result = counter([100.0, 0.0, 0.2])
    assert result.wh["meter"] == pytest.approx(200)
    assert result.account.notes == ["The counter of meter was reset at row 3."]


def test_a_counter_that_starts_each_day_at_zero_keeps_every_day():
    days = [value for total in (1.2, 1.3, 1.1) for value in [0] * 12 + [total] * 12]
    assert counter(days).wh["meter"] == pytest.approx(3600)


def test_a_counter_read_faster_than_it_turns_shows_no_spikes():
    result = counter([f"{50 + n // 36 / 100:.2f}" for n in range(361)], 10)
    assert result.wh["meter"] == pytest.approx(100)
    assert np.nanmax(result.trace("meter").values) == pytest.approx(100)


def test_a_counter_is_known_by_its_values_and_interval_energy_is_not_taken_for_one():
    assert imported(table("time,Oven (kWh)", [7000.0, 7000.5, 7000.75], 3600)).wh == pytest.approx({"Oven": 750})
    assert imported(table("time,Oven (kWh)", [1, 2, 3], 3600)).wh == pytest.approx({"Oven": 6000})
    with pytest.raises(Refusal, match="not a running counter"):
        counter([0.5, 0.25] * 40)


def test_one_absurd_value_is_set_aside_and_named():
    result = imported(table("time,tv", [100, 100, 8e9, 100, 100], 1))
    assert result.aside == [4]
    assert np.nanmax(result.trace("tv").values) == 100
    assert result.wh["tv"] == pytest.approx(500 / 3600)


def test_watts_read_as_kilowatts_are_a_question():
    with pytest.raises(Question, match="--unit"):
        imported(table("time,kettle", [0, 2000, 2010, 1990]), unit="kW")


def test_kilowatts_with_no_unit_are_a_question_only_where_watts_are_impossible():
    values = [0, 2.1, 2.1, 0]
    for header, options in (("time,kettle", {}), ("time,plug", {"kinds": {"plug": "kettle"}})):
        with pytest.raises(Question, match=r"peaks at 2\.1.*--unit"):
            imported(table(header, values), **options)
    assert imported(table("time,kettle", values), unit="kW").wh == pytest.approx({"kettle": 70})
    assert imported(table("time,kettle", values), unit="W").wh == pytest.approx({"kettle": 0.07})
    assert imported(table("time,charger", values)).wh == pytest.approx({"charger": 0.07})
    assert imported(table("time,microwave", [2.0, 2.1, 2.0])).wh == pytest.approx({"microwave": 6.1 / 60})


def test_watt_minutes_are_divided_by_sixty():
    assert imported(table("time,lamp (Wmin)", [6000, 6600], 600), counter=True).wh == pytest.approx({"lamp": 10})


def test_export_keeps_its_sign_and_is_totalled_apart():
    trace = imported(table("time,grid", [600, -1200, 600])).trace("grid")
    cell = trace.cells(trace.edges[[0, -1]])[0]
    assert (cell["energy_wh"], cell["export_wh"]) == pytest.approx((20, 20))


@pytest.mark.parametrize(
    ("header", "row", "wh"),
    [
        ("time,Mains L1,Mains L2,oven", "300,600,600", {"mains": 30, "oven": 20}),
        ("time,mains_1,mains_2,mains", "300,600,900", {"mains": 30}),
        ("time,Import (W),Export (W),Net (W)", "900,300,600", {"mains": 30, "mains export": -10}),
        ("time,Oven power (W),Oven energy (Wh),Oven voltage", "900,15,230", {"Oven power": 30}),
    ],
)
def test_each_watt_is_counted_once(header, row, wh):
    result = imported(table(header, [row] * 2))
    assert result.wh == pytest.approx(wh)
    assert all((origin.kind is Kind.MAINS) == ("mains" in name) for name, origin in result.origins.items())


def test_a_missing_phase_makes_the_mains_unknown():
    assert imported(table("time,L1 (W),L2 (W)", ["60,60", "60,", "60,60"], 600)).known_s("mains") == 1200


@pytest.mark.parametrize("step_min", [10, 60])
@pytest.mark.parametrize("direction", [1, -1], ids=["oldest first", "newest first"])
def test_both_passes_of_the_repeated_hour_are_kept(step_min, direction):
    clock = [(hour, minute) for hour in (0, 1, 2, *range(2, 24)) for minute in range(0, 60, step_min)]
    rows = [f"2025-10-26 {hour:02}:{minute:02},{100 + n % 7 + n}" for n, (hour, minute) in enumerate(clock)]
    result = imported("\n".join(["time,tv", *rows[::direction]]), timezone="Europe/Berlin")
    assert result.first("tv") == datetime(2025, 10, 25, 22, tzinfo=UTC)
    assert result.known_s("tv") == 25 * 3600
    assert result.trace("tv").values.tolist() == [100 + n % 7 + n for n in range(len(clock))]


def test_intervals_with_local_ends_keep_their_length_over_both_changes():
    for day, times in (
        ("2025-10-26", "01:30 02:00 02:30 02:00 02:30 03:00"),
        ("2026-03-29", "01:00 01:30 03:00 03:30"),
    ):
        times = times.split()
        rows = [f"{day} {start},{day} {end},50" for start, end in pairwise(times)]
        trace = imported("\n".join(["start,end,tv (Wh)", *rows]), timezone="Europe/Berlin").trace("tv")
        assert trace.values.tolist() == [100] * len(rows)


def test_rows_in_the_missing_spring_hour_are_named_and_the_rest_imports():
    rows = [f"2026-03-29 {time},100" for time in ("01:00", "01:30", "02:00", "02:30", "03:00", "03:30")]
    result = imported("\n".join(["time,tv", *rows]), timezone="Europe/Berlin")
    assert result.aside == [4, 5]
    assert result.wh == pytest.approx({"tv": 200})


def test_a_stamp_can_mark_the_end_of_its_interval():
    values = [10, 30, 20]
    assert imported(table("time,tv (Wh)", values, 900)).first("tv") == START
    for result in (
        imported(table("time,tv (Wh)", values, 900), stamp="end"),
        imported(table("Interval end,tv (Wh)", values, 900)),
    ):
        assert result.first("tv") == START - timedelta(minutes=15)
        assert result.trace("tv").values.tolist() == [40, 120, 80]


def test_a_comma_among_semicolons_is_the_decimal_mark():
    assert imported(table("time;tv", ["4,030"] * 2, 1800, separator=";")).wh == pytest.approx({"tv": 4.03})


@pytest.mark.parametrize(
    ("separator", "values", "point", "comma"),
    [(",", ['"4,030"'] * 2, 8060, 8.06), ("\t", ["4,030"] * 2, 8060, 8.06), (";", ["1.253", "950"], 951.253, 2203)],
)
def test_a_mark_that_the_file_cannot_settle_is_a_question(separator, values, point, comma):
    content = table(f"time{separator}tv", values, 3600, separator=separator)
    with pytest.raises(Question, match="--decimal"):
        imported(content)
    assert imported(content, decimal="point").wh == pytest.approx({"tv": point})
    assert imported(content, decimal="comma").wh == pytest.approx({"tv": comma})


def test_day_and_month_are_settled_by_the_other_rows_or_else_asked():
    content = "time,tv\n03/04/2026 23:00,100\n03/04/2026 23:30,100\n"
    with pytest.raises(Question, match="--day-order"):
        imported(content)
    for more, options, month in (
        ("", {"day_order": "dmy"}, 4),
        ("", {"day-order": "mdy"}, 3),
        ("13/04/2026 00:00,100", {}, 4),
        ("03/13/2026 00:00,100", {}, 3),
        ("04/04/2026 00:00,100", {}, 4),
        ("03/05/2026 00:00,100", {}, 3),
    ):
        assert imported(content + more, **options).first("tv").month == month


def test_repeated_and_shuffled_rows_change_no_total():
    header, *rows = table("time,tv (Wh)", [n % 9 for n in range(100)], 600).splitlines()
    rows += rows[20:60]
    random.Random(1).shuffle(rows)
    assert imported("\n".join([header, *rows])).wh == pytest.approx({"tv": sum(n % 9 for n in range(100))})


@pytest.mark.parametrize(("title", "coarse", "fine"), [("tv (Wh)", 20, 2), ("tv (W)", 120, 120)])
def test_each_row_has_its_own_interval_where_the_step_changes(title, coarse, fine):
    at_s = [*range(0, 3600, 600), *range(3600, 4200, 60)]
    result = imported(table(f"time,{title}", [coarse] * 6 + [fine] * 10, at_s=at_s))
    assert set(result.trace("tv").values.tolist()) == {120}
    assert result.known_s("tv") == 4200


def test_missing_rows_do_not_stretch_the_interval_before_them():
    result = imported(table("time,tv (Wh)", [20] * 8, at_s=[600 * n for n in (0, 1, 2, 3, 50, 51, 52, 53)]))
    assert result.known_s("tv") == 8 * 600


def test_averages_are_never_taken_for_samples():
    assert set(imported(table("time,tv (Wh)", [50, 70, 60], 3600)).trace("tv").quality) == {Quality.AVERAGED}
    means, changes = imported(history([80] * 24 + [90, 0], at_s=[*range(0, 86400, 3600), 86410, 86500])).chunks["tv"]
    assert (means.timing.form, len(means.values), changes.timing.form) == (Form.MEANS, 24, Form.CHANGES)
