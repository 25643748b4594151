import numpy as np

from energy.disaggregation.slow_plugs import without


def test_a_slow_plugs_bursts_are_taken_from_where_they_were_and_its_steady_draw_evenly():
    plug_w = np.full(600, 40.0)
    plug_w[130:150] += 2000
    others_w = np.full(600, 200.0)
    others_w[400:410] += 900
    others_w[500:505] = np.nan
    read_w = np.repeat(plug_w.reshape(-1, 60).mean(axis=1), 60)
    np.testing.assert_allclose(without(others_w + plug_w, read_w, 60), others_w)
