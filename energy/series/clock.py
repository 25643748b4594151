"""Instants as times on a local clock."""

from datetime import tzinfo

import numpy as np

from energy.series.spans import Seconds


def on_the_clock(at_s: Seconds, zone: tzinfo) -> Seconds:
    """Each instant's local date and time, in seconds since the local midnight that began 1970."""
    import pandas as pd  # here, as it takes a quarter of a second and most commands have no use for it

    local = pd.DatetimeIndex(at_s.astype("datetime64[s]"), tz="UTC").tz_convert(zone).tz_localize(None)
    return np.asarray(local.to_numpy("datetime64[s]").astype(np.int64))
