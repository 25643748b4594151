"""The store, through the database, against a plain list of seconds."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from energy.imports.importing import undo
from energy.reports.report import report
from energy.series import store
from households.models import Appliance
from tests.furnished import undone
from tests.homes import START, import_text, plain_file, work

FIRST, LENGTH_S = START - 200, 600  # across a midnight, where segments end

runs = st.tuples(st.sampled_from([1, 7, 30, 61]), st.sampled_from([None, 0, 40, 900]))
files = st.tuples(st.integers(0, 300), st.lists(runs, max_size=4).map(lambda runs: [(3, 10), *runs, (3, 20)]))


def modelled(kept):
    """The newest file wins a second, and a gap of up to a minute takes the mean of its two sides."""
    watts = np.full(LENGTH_S, np.nan)
    for offset, rows in kept:
        for second, value in enumerate((value for seconds, value in rows for _ in range(seconds)), offset):
            watts[second] = watts[second] if value is None else value
    known = np.flatnonzero(~np.isnan(watts))
    for before, after in pairwise(known):
        if after - before <= 61:
            watts[before + 1 : after] = (watts[before] + watts[after]) / 2
    return watts


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(files | st.integers(0, 5), min_size=2, max_size=6), st.integers(0, LENGTH_S - 1))
def test_any_order_of_imports_and_undos_leaves_the_seconds_of_the_files_that_remain(household, steps, skip_s):
    with undone():
        tv, kept = Appliance.objects.create(household=household, name="tv", active_max_w=500), {}
        tv.setting_changes.create(field="active_max_w", by="a test")  # so that it outlives its last import
        for step in steps:
            if isinstance(step, tuple):
                kept.setdefault(import_text(household, plain_file(FIRST + step[0], tv=step[1]))["id"], step)
            elif kept:
                undo(household.sources.get(pk=(pk := list(kept)[step % len(kept)])))
                del kept[pk]
        work()
        watts, period = modelled(kept.values())[skip_s:], (FIRST + skip_s, FIRST + LENGTH_S)
        assert_allclose(store.trace(tv.pk, *period).seconds(), watts)
        (row,) = report(household, period)["appliances"]
        known_s = np.count_nonzero(~np.isnan(watts))
        assert sum(row["seconds"].values()) == known_s
        assert row["energy_wh"] == (pytest.approx(np.nansum(watts) / 3600, abs=0.002) if known_s else None)
