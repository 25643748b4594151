import numpy as np
import pytest

from energy.detection.cnn.comparison import runs_of
from energy.history import days
from energy.history.configure import save_appliance
from energy.history.models import LabelledDay
from energy.history.refresh import refresh
from energy.series.codec import zstd
from energy.series.spans import DAY_S
from households.models import Appliance
from tests.homes import START, import_text, plain_file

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
def cnn_says():
    """Stores the rules' labels as the CNN's, but for each (first second, end, label) given."""

    def cnn_says(appliance, *differences):
        rules = days.outline(appliance.pk, START, START + DAY_S).second_labels(START, START + DAY_S)
        labels = np.array(rules)
        for first, end, label in differences:
            labels[first:end] = label
        fields = {"version": 1, "revision": 0, "labelled_s": 0, "agreed_s": 0}
        fields["runs"] = zstd.compress(runs_of(labels, rules).tobytes())
        LabelledDay.objects.update_or_create(fields, appliance=appliance, day=START // DAY_S)

    return cnn_says


@pytest.fixture
def brief_training(monkeypatch):
    """The real network on a schedule too short to learn much, for tests of what surrounds it."""
    monkeypatch.setattr("energy.detection.cnn.examples.DRILLS", 2)
    monkeypatch.setattr("energy.detection.cnn.training.EPOCHS", 2)
    monkeypatch.setattr("energy.detection.cnn.training.STEPS", 20)
