import pytest
from hypothesis import given
from hypothesis import strategies as st

from energy.alerts import feedback
from energy.alerts.matching import matched_ids, overlaps
from energy.alerts.models import Alert, Decision, WithdrawnAlert
from energy.history.configure import save_appliance
from energy.history.refresh import refresh
from energy.history.repairing import add_repair, merge, undo_merge, undo_repair
from energy.imports.importing import undo
from households.models import Appliance
from tests.homes import START, import_text, plain_file, work

HOUR = 3600
LEFT_ON = plain_file(START, 10, tv=[(HOUR, 1), (3 * HOUR, 100), (HOUR, 1)], occupied=[(5 * HOUR, 0)])


def states():
    return list(Alert.objects.order_by("start_s").values_list("pk", "start_s", "end_s", "normal", "acknowledged_at"))


def change(**settings):
    save_appliance(tv := Appliance.objects.get(), settings, by="test")
    refresh([tv.pk])


def undone(source):
    undo(source)
    work()


def cover_with_a_wrong_file(household):
    import_text(household, plain_file(START, 10, tv=[(5 * HOUR, 1)]), "wrong.csv")
    return lambda: undone(household.sources.get(name="wrong.csv"))


def exclude_its_hours(household):
    repair = add_repair(Appliance.objects.get(), "exclude", (START, START + 5 * HOUR))
    return lambda: undo_repair(repair)


def change_a_threshold(household):
    change(standby_max_w=150)
    return lambda: change(standby_max_w=None)


def undo_its_import(household):
    undone(household.sources.get())
    assert not household.channels.exists()
    return lambda: import_text(household, LEFT_ON)


@pytest.mark.parametrize("action", ["normal", "acknowledge", "snooze"])
@pytest.mark.parametrize("remove", [cover_with_a_wrong_file, exclude_its_hours, change_a_threshold, undo_its_import])
def test_an_alert_that_goes_and_returns_keeps_its_link_and_its_handling(household, resident, remove, action):
    import_text(household, LEFT_ON)
    url = Alert.objects.get().get_absolute_url()
    resident.post(url, {"action": action, "hours": 8})
    before = Alert.objects.get()

    restore = remove(household)
    assert not Alert.objects.exists()
    assert "This alert no longer applies" in resident.get(url).text
    restore()

    after = Alert.objects.get()
    assert (after.pk, after.handling) == (before.pk, before.handling)
    assert not (Alert.objects.open().exists())
    assert not (WithdrawnAlert.objects.exists())


def test_a_withdrawn_alert_is_explained_only_to_its_household(household, reader, stranger):
    import_text(household, LEFT_ON)
    pk = Alert.objects.get().pk
    exclude_its_hours(household)
    assert "keeps its id" in reader.get(f"/api/v1/households/home/alerts/{pk}/").json()["detail"]
    assert stranger.get(f"/h/next-door/alerts/{pk}/").status_code == 404


def test_an_alert_that_returns_with_other_bounds_is_the_same_and_a_later_one_is_not(household):
    import_text(household, LEFT_ON)
    feedback.mark_normal(Alert.objects.all(), None)
    pk = Alert.objects.get().pk
    undone(household.sources.get())
    watts = [(2 * HOUR, 1), (3 * HOUR, 100), (HOUR, 1), (HOUR, 100)]
    import_text(household, plain_file(START, 60, tv=watts, occupied=[(7 * HOUR, 0)]))
    assert [(found == pk, normal) for found, _, _, normal, _ in states()] == [(True, True), (False, False)]


@pytest.fixture
def two_alerts(household):
    """Lowering the limit to 200 W makes them one."""
    Appliance.objects.create(household=household, name="tv", active_max_w=300)
    import_text(household, plain_file(START, 10, tv=[(600, 0), (600, 400), (HOUR, 250), (1200, 400), (600, 0)]))
    return [Alert.objects.filter(pk=pk) for pk, *_ in states()]


@pytest.mark.parametrize("which", [0, 1])
def test_two_alerts_that_were_one_for_a_while_each_get_their_own_handling_back(two_alerts, resident, which):
    feedback.mark_normal(two_alerts[which], None)
    before, second = states(), two_alerts[1].get().get_absolute_url()
    change(active_max_w=200)
    assert Alert.objects.get().normal
    assert Alert.objects.get().get_absolute_url() in resident.get(second).text
    change(active_max_w=300)
    assert states() == before


def test_the_latest_decision_holds_for_all_of_the_time_that_it_was_about(two_alerts):
    feedback.mark_normal(two_alerts[1], None)
    change(active_max_w=200)
    feedback.reopen(Alert.objects.all())
    change(active_max_w=210)
    assert Alert.objects.open().count() == 1
    feedback.acknowledge(Alert.objects.all(), None)
    change(active_max_w=300)
    assert [(normal, bool(at)) for *_, normal, at in states()] == [(False, True), (False, True)]


def test_an_alert_raised_and_handled_during_a_merge_goes_back_with_its_readings(household):
    import_text(household, plain_file(START + 9 * HOUR, 10, tv=[(HOUR, 1)], television=[(HOUR, 1)]))
    duplicate, into = (Appliance.named(household, name) for name in ("tv", "television"))
    merge(duplicate, into, by="test")
    import_text(household, LEFT_ON)
    feedback.mark_normal(into.alerts.all(), None)
    before = states()
    undo_merge(duplicate, by="test")
    assert (states(), duplicate.alerts.get().normal) == (before, True)


def test_a_deleted_household_leaves_no_record_of_its_alerts(household):
    import_text(household, LEFT_ON)
    feedback.mark_normal(Alert.objects.all(), None)
    household.delete()
    assert not (Decision.objects.exists())
    assert not (WithdrawnAlert.objects.exists())


def _periods(edges):
    edges = sorted(400 * edge for edge in edges)
    return list(zip(edges[::2], edges[1::2], strict=False))


periods = st.sets(st.integers(0, 30), max_size=12).map(_periods)


@given(periods, periods, periods)
def test_overlaps_are_those_that_comparing_every_pair_finds(some, others, more):
    others += more
    expected = [[i for i, (start, end) in enumerate(others) if start < last and end > first] for first, last in some]
    assert [sorted(found) for found in overlaps(some, others)] == expected


@given(periods, periods)
def test_no_id_is_given_twice_and_unchanged_episodes_keep_theirs(first, second):
    known = dict(enumerate(first, 1))
    assert matched_ids(first, known) == list(known)
    taken = list(filter(None, matched_ids(second, known)))
    assert len(taken) == len(set(taken))


@given(periods, periods)
def test_a_change_and_its_reversal_give_each_episode_its_id_back(first, second):
    known = dict(enumerate(first, 1))
    ids = [pk or 100 + index for index, pk in enumerate(matched_ids(second, known))]
    assert matched_ids(first, known | dict(zip(ids, second, strict=True))) == list(known)


def test_marking_normal_ends_the_all_clear_of_who_did_it_and_not_of_who_acknowledged(household, admin, resident):
    import_text(household, LEFT_ON)
    link = Alert.objects.get().get_absolute_url()
    admin.post(link, {"action": "acknowledge"})
    resident.post(link, {"action": "normal"})
    alert = Alert.objects.get()
    assert [alert.silenced_by(each.user.pk, alert.created_at) for each in (admin, resident)] == [False, True]
