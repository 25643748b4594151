from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from energy.detection.meter.load import Load
from energy.series.clock import on_the_clock


@pytest.mark.parametrize("name", ["America/Chicago", "Australia/Lord_Howe", "Asia/Kathmandu"])
def test_the_clock_changes_at_the_right_hour(name):
    zone = ZoneInfo(name)
    hours = 1_704_067_200 + 3600 * np.arange(366 * 24)
    local = np.array([datetime.fromtimestamp(at, zone).replace(tzinfo=UTC).timestamp() for at in hours.tolist()])
    assert (on_the_clock(hours, zone) == local).all()
    assert (Load.of(int(hours[0]), zone, 3600, np.ones(len(hours))).clock % 24 == local // 3600 % 24).all()
