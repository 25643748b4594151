"""Readings that are timed on arrival, when the clock steps back."""

import time

import numpy as np
import pytest

from energy.history.live.compaction import compact
from energy.live import watch
from energy.live.writing import write
from energy.readers.live.batch import Batch
from energy.readers.live.json_batch import read_json
from energy.readers.live.lines import read_lines
from energy.readers.live.messages import MessageReader
from energy.series import store
from energy.series.outages import Transport
from energy.series.spans import DAY_S
from households.models import Appliance


def by_json(now_ms, watts):
    return read_json([{"appliance": "iron", "power_w": watts}], None, now_ms)


def by_line(now_ms, watts):
    return read_lines(f"power,appliance=iron value={watts}".encode(), "s", now_ms)


def by_mqtt(now_ms, watts):
    MessageReader().read(batch := Batch(now_ms), "shellies/iron/relay/0/power", b"%d" % watts, now_ms - 200)
    return batch


def counting(now_ms, total_wh):
    return read_json([{"appliance": "iron", "counter_wh": total_wh}], None, now_ms)


@pytest.fixture
def send(household, clock):
    def each_ten_seconds(values, batch_of=by_json):
        for value in values:
            clock.now += 10
            write(household, batch_of(int(time.time() * 1000), value), Transport.HTTP)

    return each_ten_seconds


def stored():
    compact(pk := Appliance.objects.get().pk)
    (parts,) = store.readings(pk, *store.ALL_TIME).values()
    at_ms, values = (np.concatenate([getattr(part, name) for part in parts]) for name in ("at_ms", "values"))
    rows = np.argsort(at_ms)
    rows = rows[~np.isnan(values[rows])]
    return at_ms[rows] // 1000, values[rows].tolist()


@pytest.mark.parametrize("batch_of", [by_json, by_line, by_mqtt])
def test_none_is_lost_moved_or_mixed_and_the_clock_catches_up(send, clock, batch_of):
    send(range(100, 110), batch_of)
    before_s, _ = stored()
    clock.now -= 40
    send(range(110, 160), batch_of)
    at_s, values = stored()
    assert (values, at_s[:10].tolist(), at_s[-1]) == (list(range(100, 160)), before_s.tolist(), clock.now)
    assert set(np.diff(at_s[10:])) == {9, 10}


def test_a_board_that_starts_months_behind_does_not_write_into_its_history(send, clock):
    send([100] * 10)
    clock.now += 90 * DAY_S
    send([200])
    clock.now -= 90 * DAY_S + 60
    send([300, 400])
    assert stored()[1] == [100] * 10 + [200, 300, 400]


def test_a_reading_from_a_stray_date_does_not_draw_later_ones_after_it(send, clock):
    clock.now += 900 * DAY_S
    send([100])
    clock.now -= 900 * DAY_S
    send([200])
    assert stored()[0][0] == clock.now


def test_lists_of_values_with_no_time_stay_where_they_arrived(send, clock):
    send([[100] * 12] * 5)
    assert stored()[0][-1] == clock.now + 11


def test_a_counter_loses_no_energy_and_shows_no_spike(send, clock):
    send(range(1000, 1020), counting)
    clock.now -= 100
    send(range(1020, 1040), counting)
    clock.now += 300
    compact(pk := Appliance.objects.get().pk)
    trace = store.trace(pk, clock.now - 1000, clock.now + 1000)
    assert trace.energy_wh(np.array([trace.start, trace.end]))[0] == pytest.approx(39)
    assert np.nanmax(trace.values) < 1.2 * 360


def test_an_overload_alerts_while_the_clock_is_still_behind(send, clock, household):
    Appliance.objects.create(household=household, name="iron", kind="iron", active_min_w=100, active_max_w=1500)
    send([0, 1] * 40)
    clock.now -= 600
    for watts in range(2500, 2506):
        send([watts])
        watch.watch()
    assert [(alert.kind, alert.ongoing) for alert in household.alerts.all()] == [("overload", True)]
