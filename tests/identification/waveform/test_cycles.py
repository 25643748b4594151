import io

import numpy as np
import pytest

from identification.methods.answer import examine
from identification.waveform.cleaning import Hints
from identification.waveform.signature import signature


@pytest.mark.parametrize("start_deg", range(0, 360, 45))
def test_a_single_cycle_gives_the_same_load_wherever_it_starts(start_deg):
    angle = np.radians(start_deg) + 2 * np.pi * np.arange(128) / 128
    data = io.BytesIO()
    np.save(data, [325 * np.sin(angle), 8 * np.sin(angle) + np.sin(3 * angle)])
    *_, first_a, third_a, fifth_a, _, _, _ = signature(examine(data.getvalue(), hints=Hints(rate_hz=6400)).load)
    assert (first_a, third_a, fifth_a) == pytest.approx((8, 1, 0), abs=0.02)
