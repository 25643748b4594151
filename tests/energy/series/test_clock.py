from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from energy.detection.meter.load import Load
from energy.series.clock import iso_texts, on_the_clock, utc_texts


@pytest.mark.parametrize("name", ["America/Chicago", "Australia/Lord_Howe", "Asia/Kathmandu"])
def test_the_clock_changes_at_the_right_hour(name):
    zone = ZoneInfo(name)
    hours = 1_704_067_200 + 3600 * np.arange(366 * 24)
    local = np.array([datetime.fromtimestamp(at, zone).replace(tzinfo=UTC).timestamp() for at in hours.tolist()])
    assert (on_the_clock(hours, zone) == local).all()
    assert (Load.of(int(hours[0]), zone, 3600, np.ones(len(hours))).clock % 24 == local // 3600 % 24).all()


@pytest.mark.parametrize("name", ["UTC", "America/St_Johns", "Australia/Lord_Howe", "Africa/Monrovia"])
def test_instants_are_spelt_as_python_spells_them(name):
    zone, rng = ZoneInfo(name), np.random.default_rng(0)
    at_s = np.append(rng.integers(0, 2_000_000_000, 500), 1_712_415_600 + np.arange(-2, 2))
    assert iso_texts(at_s, zone).tolist() == [
        datetime.fromtimestamp(at, zone).isoformat().encode() for at in at_s.tolist()
    ]


def test_milliseconds_are_spelt_only_where_some_reading_has_them():
    assert utc_texts(np.array([86_399_000])).tolist() == [b"1970-01-01T23:59:59Z"]
    assert utc_texts(np.array([0, 7])).tolist() == [b"1970-01-01T00:00:00.000Z", b"1970-01-01T00:00:00.007Z"]
