from types import SimpleNamespace

import numpy as np
import pytest

from energy.history.periods import recorded
from energy.history.whole import whole
from households.models import Appliance


@pytest.fixture
def home():
    """Two days of a solar home with a battery, a minute at a time, in watts that are positive when drawn."""
    random, hours = np.random.default_rng(1), np.arange(2880) / 60 % 24
    used = 200 + 2000 * (random.random(2880) < 0.15) + 600 * ((hours > 17) & (hours < 22))
    solar = -np.maximum(3000 * np.sin((hours - 6) / 12 * np.pi), 0) * random.uniform(0.5, 1, 2880)
    battery = 500.0 * ((hours > 10) & (hours < 14)) - 400 * ((hours > 18) & (hours < 22))
    grid = used + solar + battery
    truth = np.array([np.maximum(grid, 0), np.maximum(-grid, 0), -solar, used]).sum(axis=1) / 60
    return SimpleNamespace(used=used, solar=solar, battery=battery, grid=grid, truth=pytest.approx(truth, rel=1e-4))


@pytest.fixture
def totals_of():
    def totals(household):
        """Drawn, exported, generated and used."""
        found = whole(list(Appliance.objects.filter(household=household)), np.array(recorded(household)))
        return np.concatenate((found.energy_wh, found.export_wh, found.solar_wh, found.used_wh))

    return totals
