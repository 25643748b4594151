import numpy as np
import pytest

from energy.detection.episodes import find_episodes
from energy.detection.habits import Habits
from energy.detection.mending import mended
from energy.detection.outline import Flag
from energy.detection.rules import apply_rules
from energy.detection.thresholds import Thresholds
from energy.series.spans import Spans
from energy.series.trace import Trace
from households.kinds import Kind

LIMITS = Thresholds(5, 20, 200, 60)


def outline_of(*steps, empty=()):
    power = Trace.of(np.cumsum([0, *(seconds for seconds, _ in steps)]), [watts for _, watts in steps])
    absent = Spans.of(empty)
    occupied = Spans.of([(0, power.end)]) - absent
    return apply_rules(power, absent, LIMITS, needs_presence=True, occupied=occupied)[0]


def episodes(outline):
    return [(each.kind, each.start, each.end) for each in find_episodes(outline, Kind.TV, LIMITS, Habits())]


@pytest.mark.parametrize(("pause", "found"), [((4, 0), [("overrun", 3600, 6004)]), ((5, 0), []), ((2, 3), [])])
def test_only_a_brief_reading_of_zero_leaves_a_run_unbroken(pause, found):
    assert episodes(mended(outline_of((3000, 100), pause, (3000, 100)), LIMITS)) == found


def test_mending_keeps_every_overload_and_all_the_energy():
    outline = outline_of((3000, 100), (2, 0), (1, 900), (1, 0), (40, 300), (3000, 100))
    after = mended(outline, LIMITS)
    assert list(after.where(Flag.HIGH)) == list(outline.where(Flag.HIGH))
    assert after.stretches["energy_wh"].sum() == pytest.approx(outline.stretches["energy_wh"].sum())
    assert after.end == outline.end


@pytest.mark.parametrize(("every_s", "found"), [(200, [("vacancy", 0, 1798)]), (6, [])])
def test_flips_of_presence_hide_no_absence_but_constant_flapping_is_none(every_s, found):
    outline = outline_of((1800, 100), empty=[(at, at + every_s - 2) for at in range(0, 1800, every_s)])
    assert episodes(outline) == []
    assert episodes(mended(outline, LIMITS)) == found
