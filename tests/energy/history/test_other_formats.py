"""Derived rows that another version wrote are rebuilt."""

import pytest

from energy.history.formats import discard_other_formats
from energy.history.jobs import sweep
from energy.history.models import DAY_FORMAT, RUNS_FORMAT, Day, LabelledDay, Profile
from energy.site.database import run_startup_work
from tests.feeds import report
from tests.homes import import_text, plain_file, work


def start_and_work():
    run_startup_work()
    sweep()
    work()


@pytest.fixture
def before(household, reader, settings):
    settings.JOB_LEASE_S = 0  # The sweep otherwise leaves new marks to whoever made them.
    import_text(household, plain_file(tv=[(600, 1), (7200, 120), (600, 1)], occupied=[(1200, 1), (7200, 0)]))
    body = report(reader)
    assert body["alerts"]
    return body


@pytest.mark.parametrize("version", [DAY_FORMAT - 1, DAY_FORMAT + 1])
def test_a_day_of_an_older_or_newer_format_is_derived_again_and_never_read(before, reader, version):
    Day.objects.update(format=version, outline=b"another layout")
    start_and_work()
    assert report(reader) == before
    assert {day.format for day in Day.objects.all()} == {DAY_FORMAT}


def test_habits_with_a_renamed_field_are_learned_again(before, reader):
    habits = Profile.objects.get().habits
    (name, value), *rest = habits.items()
    Profile.objects.update(habits={f"old_{name}": value, **dict(rest)})
    start_and_work()
    assert report(reader) == before
    assert Profile.objects.get().habits == habits


def test_rows_of_this_version_stay_and_the_cnns_labels_of_another_go(before):
    day = Day.objects.get()
    discard_other_formats()
    assert Day.objects.get().pk == day.pk
    assert Profile.objects.get().learned_at
    counts = dict.fromkeys(("day", "version", "revision", "labelled_s", "agreed_s"), 1)
    LabelledDay.objects.create(appliance_id=day.appliance_id, format=RUNS_FORMAT + 1, runs=b"", **counts)
    discard_other_formats()
    assert not LabelledDay.objects.exists()
