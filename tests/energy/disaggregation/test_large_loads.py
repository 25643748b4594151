from zoneinfo import ZoneInfo

import numpy as np
import pytest

from energy.disaggregation.candidates import RUN, Candidates
from energy.disaggregation.loads.left_on import left_on
from energy.disaggregation.loads.names import descriptions
from energy.disaggregation.loads.recurring import matched, powers, recurring
from energy.disaggregation.loads.uses import uses_in
from energy.disaggregation.targets import DAY_SLOTS, TARGETS
from energy.evaluation.split.appliances import day_slots, windows_of
from energy.series.spans import DAY_S, Spans
from tests.large_loads import HOUR_S, add, fridge, means, quiet_home


def split(watts, step_s=5, named_w=0, sureness=0.9):
    """The loads, their descriptions and their energies in kWh. The network sees `named_w` of a dishwasher."""
    samples_w = means(np.repeat(means(watts, step_s), step_s), 5)
    named = np.zeros((len(TARGETS), DAY_SLOTS), np.float16)
    named[3] = named_w
    runs = np.array([(3, 0, DAY_SLOTS, DAY_SLOTS, sureness, (named_w, named_w))], RUN)
    windows = windows_of(0, samples_w)
    days = [uses_in(window_w, Candidates(runs, named)) for window_w in windows]
    summaries = {number: day.uses for number, day in enumerate(days)}
    loads = recurring(summaries)
    drawn_w = [powers(day, loads, day_slots(window_w)) for day, window_w in zip(days, windows, strict=True)]
    kwh = np.nansum(np.reshape(drawn_w, (len(days), len(loads), DAY_SLOTS)), axis=(0, 2)) / 120_000
    return loads, descriptions(summaries, loads, ZoneInfo("UTC")), list(kwh)


@pytest.mark.parametrize("step_s", [1, 10, 30, 60])
def test_a_shower_and_a_car_of_one_power_and_an_oven_are_three_loads(step_s):
    watts = quiet_home(6) + fridge(6)
    for day in range(5):
        add(watts, day, 7.01 + day / 7, 12 + day, 7200)
        add(watts, day, 7.08 + day / 7, 2.5, 2900)  # a kettle during the shower
        add(watts, day, 22.51, 7 * 60, 7200)
        add(watts, day, 18.02, 48, 2400, 240, 240)
    _, names, kwh = split(watts, step_s)
    assert names == [
        "Unnamed 7.2 kW load, mostly in the morning",
        "Unnamed 7.2 kW load, mostly at night",
        "Unnamed 2.4 kW load, mostly in the evening",
    ]
    assert kwh == pytest.approx([8.4, 252, 4.8], rel=0.04)


def test_kettles_single_uses_and_what_the_network_has_named_are_no_loads():
    watts = quiet_home(5)
    add(watts, 1, 12, 30, 6000)
    for day in range(5):
        add(watts, day, 8, 3, 2900 + 1300)  # with a toaster
        add(watts, day, 20, 20, 2100)
    assert [load.watts for load in split(watts)[0]] == [2100]
    assert split(watts, named_w=2100)[0] == []
    assert [load.watts for load in split(watts, named_w=2100, sureness=0.2)[0]] == [2100]
    assert split(np.full(DAY_S, np.nan))[0] == []


def test_a_load_whose_power_drifts_stays_one_and_is_known_again():
    watts = quiet_home(24)
    for day in range(24):
        add(watts, day, 7, 10, 9000 - 90 * day)
    (early,), ((late,), _, kwh) = split(watts[: 3 * DAY_S])[0], split(watts)
    assert kwh == pytest.approx([31.9], rel=0.05)
    assert matched([late], [early]) == [0]


def test_loads_with_one_description_say_how_long_they_run():
    watts = quiet_home(3)
    for day in range(3):
        add(watts, day, 0.5, 8, 7200)
        add(watts, day, 1, 240, 7200)
    assert [name.split(", ")[-1] for name in split(watts)[1]] == ["on for about 8 min", "on for about 4 h"]


def test_a_run_is_left_on_once_it_outlasts_the_earlier_ones_or_the_home_empties():
    on = Spans.of((day * DAY_S, day * DAY_S + int(hours * HOUR_S)) for day, hours in enumerate([1, 2.5, 2.5, 3, 5, 1]))
    empty = Spans.of([(5 * DAY_S + 600, 6 * DAY_S), (DAY_S, DAY_S + 900)])
    found = [(each.due, each.limit_s) for each in left_on(on, empty, 3 * HOUR_S, 6 * HOUR_S)]
    assert found == [(4 * DAY_S + 13_500, 13_500), (5 * DAY_S + 2400, None)]
