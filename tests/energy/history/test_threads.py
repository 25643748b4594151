"""A large relabelling is shared between two threads."""

import threading

import pytest

from energy.history import refresh
from energy.history.models import Day
from energy.history.threads import in_two_threads
from energy.series.models import Stale
from households.models import Household
from tests.homes import import_text, plain_file

PLUGS = {
    "tv": [(600, 1), (3000, 120), (600, 1)],
    "iron": [(1200, 0), (2400, 1100), (600, 0)],
    "kettle": [(300, 0), (120, 2000), (3780, 0)],
    "lamp": [(4200, 40)],
}


def test_two_threads_store_the_same_days_and_alerts_as_one(transactional_db, monkeypatch):
    def imported(name):
        home = Household.objects.create(name=name, timezone="UTC")
        import_text(home, plain_file(occupied=[(1500, 1), (2700, 0)], **PLUGS))
        days = Day.objects.filter(appliance__household=home).values_list("appliance__name", "day", "outline")
        alerts = home.alerts.values_list("channel__name", "kind", "start_s", "end_s", "energy_wh")
        return sorted((name, day, bytes(outline)) for name, day, outline in days), sorted(alerts)

    alone, threads, draft_of = imported("One"), set(), refresh.draft_of
    monkeypatch.setattr(refresh, "_WORTH_TWO_THREADS", 0)
    monkeypatch.setattr(refresh, "draft_of", lambda *given: threads.add(threading.get_ident()) or draft_of(*given))
    assert imported("Two") == alone
    assert (len(threads), Stale.objects.count()) == (2, 0)
    assert "iron" in {alert[0] for alert in alone[1]}


@pytest.mark.parametrize("failing", [0, 1], ids=["this thread", "the other"])
def test_an_error_in_either_thread_is_raised(failing):
    def work(ids, progress):
        if failing in ids:
            raise KeyError(failing)

    with pytest.raises(KeyError):
        in_two_threads(work, [0, 1], lambda share, stage: None)


@pytest.mark.timeout(30)
def test_the_other_thread_stops_when_this_one_is_interrupted():
    def work(ids, progress):
        while True:
            progress(0, "")

    def cancelled(share, stage):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        in_two_threads(work, [0, 1], cancelled)
