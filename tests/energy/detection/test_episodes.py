from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from energy.detection.episodes import CONTEXT_S, find_episodes
from energy.detection.learning import Habits, Learned
from energy.detection.outline import Label
from energy.detection.rules import apply_rules
from energy.detection.thresholds import Thresholds
from energy.series.spans import DAY_S, Spans
from energy.series.trace import Quality, Trace
from households.kinds import Kind

MINUTE, HOUR, GAP = 60, 3600, np.nan
LIMITS = Thresholds(5, 20, 200, 120)
HEAT_LIMITS = Thresholds(5, 20, 2000, 120)
NO_HABITS = Habits()
ALWAYS = [(0, 100 * DAY_S)]


def power(*steps):
    """From (seconds, watts) or (seconds, watts, quality)."""
    trace = Trace.of(np.cumsum([0, *(step[0] for step in steps)]), [step[1] for step in steps])
    return replace(trace, quality=np.array([(*step, Quality.SAMPLED)[2] for step in steps], np.uint8))


def episodes(trace, kind=Kind.TV, limits=LIMITS, habits=NO_HABITS, empty=()):
    outline, _ = apply_rules(trace, Spans.of(empty), limits, needs_presence=kind.needs_presence)
    return find_episodes(outline, kind, limits, habits)


def bounds(found):
    return [(episode.kind, episode.start, episode.end) for episode in found]


def test_an_overload_says_its_bounds_reading_limit_and_energy():
    (episode,) = episodes(power((100, 100), (60, 300), (60, 360), (100, 100)))
    assert (episode.kind, episode.cause, episode.start, episode.end, episode.due) == (
        "overload",
        "high_power",
        100,
        220,
        130,
    )
    assert (episode.duration_s, episode.peak_w, episode.limit) == (120, 360, 190)
    assert episode.energy_wh == pytest.approx(11)


@pytest.mark.parametrize(("seconds", "count"), [(29, 0), (30, 1)])
def test_an_overload_needs_thirty_seconds(seconds, count):
    assert len(episodes(power((100, 100), (seconds, 300), (100, 100)))) == count


@pytest.mark.parametrize(("seconds", "count"), [(599, 0), (600, 1)])
def test_a_vacancy_needs_ten_minutes(seconds, count):
    assert len(episodes(power((HOUR, 100)), empty=[(100, 100 + seconds)])) == count


@pytest.mark.parametrize(("pause_s", "count"), [(299, 1), (300, 2)])
def test_pauses_under_five_minutes_belong_to_one_episode(pause_s, count):
    found = episodes(power((40, 300), (pause_s, 100), (40, 300)))
    assert len(found) == count
    assert sum(episode.duration_s for episode in found) == 80


def test_a_fridges_inrush_is_labelled_but_raises_no_alert():
    trace = power(*[(1200, 0), (1, 70), (1, 900), (600, 70)] * 48)
    outline, _ = apply_rules(trace, Spans.of(), LIMITS, needs_presence=False)
    assert outline.label_seconds(0, trace.end)[Label.OVERLOAD] == 48
    assert find_episodes(outline, Kind.FRIDGE, LIMITS, Habits()) == []


def test_a_slow_meters_lone_reading_breaks_an_admins_limit_but_not_a_learned_one():
    trace = power((600, 0), (60, 900), (600, 70))
    assert episodes(trace, Kind.FRIDGE, habits=Habits(active_max_w=200, surge_s=75)) == []
    assert len(episodes(trace, Kind.FRIDGE, habits=Habits(active_max_w=130, surge_s=75))) == 1


@pytest.mark.parametrize(("learned_w", "again_w", "count"), [(200, 195, 1), (200, 250, 2), (None, 195, 2)])
def test_grazing_a_learned_limit_soon_after_an_overload_is_not_announced(learned_w, again_w, count):
    trace = power((60, 300), (HOUR, 100), (60, again_w))
    assert len(episodes(trace, habits=Habits(active_max_w=learned_w))) == count


def test_a_vacancy_of_a_few_watts_falls_due_once_it_has_used_five_watt_hours():
    dim = Thresholds(1, 2)
    assert episodes(power((HOUR, 4)), Kind.LAMP, dim, empty=ALWAYS) == []
    assert [each.due for each in episodes(power((HOUR, 10)), Kind.LAMP, dim, empty=ALWAYS)] == [1800]


def test_an_admins_limit_is_applied_to_the_letter_even_if_it_equals_the_learned_one():
    chosen = Learned(LIMITS, Habits(active_max_w=200, surge_s=75)).overridden({"active_max_w": 200})
    assert len(episodes(power((600, 0), (60, 900), (600, 70)), Kind.FRIDGE, chosen.thresholds, chosen.habits)) == 1


def test_a_heater_that_draws_too_much_in_every_burst_is_one_alert():
    (episode,) = episodes(power(*[(240, 2500), (720, 0)] * 6), Kind.HEATER, HEAT_LIMITS)
    assert (episode.kind, episode.duration_s, episode.pause_s) == ("overload", 1440, 720)


def test_filled_seconds_alone_raise_nothing():
    assert episodes(power((100, 100), (1, 900), (55, 900, Quality.FILLED), (1, 900), (100, 100))) == []
    assert len(episodes(power((100, 100), (14, 900), (5, 900, Quality.FILLED), (14, 900), (100, 100)))) == 1


def test_a_plug_that_slows_down_does_not_delay_a_vacancy():
    (episode,) = episodes(power(*[(1, 100), (4, 100, Quality.FILLED)] * 140), empty=ALWAYS)
    assert (episode.kind, episode.due) == ("vacancy", 600)


def test_an_hourly_mean_can_prove_an_overload():
    means = Trace.of(np.arange(4) * HOUR, [0, 400, 0], Quality.AVERAGED, HOUR)
    assert bounds(episodes(means)) == [("overload", HOUR, 2 * HOUR)]


def test_hourly_means_cannot_prove_an_unbroken_run():
    means = Trace.of(np.arange(25) * HOUR, [40] * 24, Quality.AVERAGED, HOUR)
    assert episodes(means, Kind.HEATER, habits=Habits(cycling=True, max_run_minutes=120)) == []


def test_an_admins_longest_run_alerts_whatever_the_habits_say():
    found = episodes(power((HOUR, 0), (3 * HOUR, 100), (HOUR, 0)), habits=Habits(always_on=True))
    assert bounds(found) == [("overrun", 3 * HOUR, 4 * HOUR)]
    assert found[0].limit == 120


def test_a_vacancy_absorbs_the_overrun_and_keeps_all_its_energy():
    (episode,) = episodes(power((6 * HOUR, 100)), empty=[(HOUR, 5 * HOUR)])
    assert (episode.kind, episode.start, episode.end) == ("vacancy", HOUR, 5 * HOUR)
    assert episode.energy_wh == pytest.approx(400)


def test_an_overrun_that_was_announced_does_not_vanish_when_everyone_leaves():
    assert [e.kind for e in episodes(power((6 * HOUR, 100)), empty=[(4 * HOUR, 5 * HOUR)])] == ["overrun", "vacancy"]


def test_an_overload_does_not_split_a_vacancy():
    found = episodes(power((900, 100), (900, 300), (900, 100)), empty=ALWAYS)
    assert bounds(found) == [("vacancy", 0, 2700), ("overload", 900, 1800)]


def test_presence_that_flaps_raises_nothing():
    assert episodes(power((HOUR, 100)), empty=[(600, 620)]) == []


def test_a_dropout_during_a_vacancy_leaves_one_alert_and_adds_no_energy():
    (episode,) = episodes(power((1800, 100), (1200, GAP), (1800, 100)), empty=ALWAYS)
    assert (episode.start, episode.end, episode.duration_s) == (0, 4800, 3600)
    assert episode.energy_wh == pytest.approx(100)


def test_a_dropout_during_an_overrun_leaves_one_alert():
    found = episodes(power((3 * HOUR, 100), (1200, GAP), (3 * HOUR, 100), (HOUR, 0)))
    assert bounds(found) == [("overrun", 2 * HOUR, 6 * HOUR + 1200)]


@pytest.mark.parametrize(("learned", "gap_s", "count"), [(120, 200, 1), (120, HOUR, 0), (None, 200, 0)])
def test_only_a_learned_longest_run_is_timed_across_a_brief_dropout(learned, gap_s, count):
    trace = power((90 * MINUTE, 100), (gap_s, GAP), (90 * MINUTE, 100))
    assert len(episodes(trace, habits=Habits(max_run_minutes=learned))) == count


def test_a_thermostats_bursts_are_one_run():
    (episode,) = episodes(power(*[(12, 800), (88, 0)] * 864), Kind.IRON, HEAT_LIMITS)
    assert (episode.kind, episode.cause, episode.start, episode.end) == ("overrun", "long_cycling", 7200, DAY_S - 88)


def test_a_heater_cycling_in_an_empty_home_is_one_urgent_alert_and_a_television_is_not_urgent():
    (heater,) = episodes(power(*[(240, 1500), (720, 0)] * 20), Kind.HEATER, HEAT_LIMITS, empty=ALWAYS)
    (television,) = episodes(power((HOUR, 100)), empty=ALWAYS)
    assert (heater.kind, heater.cause, heater.urgent, television.urgent) == ("vacancy", "left_cycling", True, False)
    assert heater.energy_wh == pytest.approx(2000)
    assert heater.pause_s > 720


def test_two_uses_of_a_heater_are_not_taken_for_a_thermostat():
    trace = power((900, 1500), (600, 0), (900, 1500))
    assert len(episodes(trace, Kind.HEATER, HEAT_LIMITS, empty=ALWAYS)) == 2
    assert len(episodes(trace, Kind.HEATER, HEAT_LIMITS, Habits(cycling=True), empty=ALWAYS)) == 1


def test_a_compressor_that_keeps_failing_to_start_has_stopped_cooling():
    trace = power((900, 70), *[(595, 0), (5, 150)] * 30, (900, 70))
    (episode,) = episodes(trace, Kind.FREEZER, habits=Habits(max_rest_minutes=120))
    assert (episode.kind, episode.start, episode.due, episode.urgent) == ("stopped", 900, 900 + 2 * HOUR, True)


def test_a_silent_plug_is_not_a_stopped_fridge():
    trace = power((900, 70), (HOUR + 60, 0), (HOUR, GAP), (HOUR + 60, 0), (900, 70), (DAY_S, GAP))
    assert episodes(trace, Kind.FRIDGE, habits=Habits(max_rest_minutes=120)) == []


STEPS = st.lists(
    st.tuples(st.sampled_from([5, 40, 280, 700, 4000]), st.sampled_from([0, 0, 100, 100, 300, GAP])),
    min_size=1,
    max_size=25,
)


@given(STEPS, st.sampled_from([Kind.TV, Kind.HEATER]), st.booleans())
def test_an_episode_appears_as_soon_as_the_readings_reach_its_due_time(steps, kind, cycling):
    trace, habits, limits = power(*steps), Habits(cycling=cycling), replace(LIMITS, max_run_minutes=None)
    for episode in episodes(trace, kind, limits, habits, ALWAYS):
        so_far = episodes(trace.between(0, episode.due), kind, limits, habits, ALWAYS)
        assert (episode.kind, episode.start) in [(each.kind, each.start) for each in so_far]
        assert episode.start < episode.due <= episode.end


@given(STEPS, STEPS, st.sampled_from([Kind.TV, Kind.HEATER, Kind.FRIDGE]))
def test_readings_beyond_the_context_change_nothing(before, steps, kind):
    habits = Habits(max_run_minutes=120, max_rest_minutes=30)
    trace = power(*before, (CONTEXT_S, GAP), *steps)
    start = sum(seconds for seconds, _ in before)
    later = [episode for episode in episodes(trace, kind, habits=habits) if episode.start >= start]
    assert episodes(trace.between(start, trace.end), kind, habits=habits) == later
