import pytest

from energy.detection.cnn import training
from energy.detection.cnn.detector import shipped
from energy.detection.cnn.scores import Epoch
from energy.history.configure import save_appliance
from energy.history.refresh import refresh
from households.models import Appliance
from tests.homes import import_text, plain_file

LIMITS = {"standby_max_w": 5, "active_min_w": 20, "active_max_w": 200, "max_run_minutes": 60}


@pytest.fixture
def change():
    def change(appliance, **changes):
        save_appliance(appliance, changes, by="a test")
        refresh([appliance.pk])

    return change


@pytest.fixture
def television(household, change):
    """Imports columns as `plain_file` takes them, and gives the television with known thresholds."""

    def television(**columns):
        import_text(household, plain_file(**columns))
        appliance = Appliance.named(household, "tv")
        change(appliance, **LIMITS)
        return appliance

    return television


@pytest.fixture
def instant_training(monkeypatch):
    """For tests of what surrounds a training: it gives the shipped weights, plus the biases in the list given."""
    biases = [0.0] * 5

    def train(recordings, scale, schedule, on_epoch):
        on_epoch(schedule.epochs)
        *weights, last = shipped().weights
        return training.Detector([*weights, (last + biases).astype("f4")], shipped().scale), [Epoch(1, 1, 1)] * 2

    monkeypatch.setattr(training, "train", train)
    return biases
