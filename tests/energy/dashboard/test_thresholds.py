import pytest

from energy.alerts.models import Alert
from energy.history.models import SettingChange
from households.models import Appliance, Room

SAVED = {"name": "tv", "kind": "tv", "alert_source": "rules", "needs_presence": "unknown"}
SAVED |= {"standby_max_w": 5, "active_min_w": 10, "active_max_w": 200}


def post(client, appliance, **changes):
    return client.post(f"/h/home/thresholds/{appliance.pk}/", SAVED | changes)


def test_the_list_tells_set_limits_from_learned_ones(resident, tv):
    [(_, limits)] = resident.get("/h/home/thresholds/").context["rows"]
    assert [limit.chosen for limit in limits] == [True, True, True, False]


def test_a_resident_looks_but_cannot_change(resident, tv):
    assert "200 W" in resident.get(f"/h/home/thresholds/{tv.pk}/").text
    assert post(resident, tv, active_max_w=999).status_code == 403


@pytest.mark.parametrize(
    "changes",
    [
        {"active_max_w": 400},
        {"active_max_w": 90},
        {"kind": "fridge"},
        {"needs_presence": "false", "max_run_minutes": 20},
    ],
)
def test_a_preview_saves_nothing_and_foretells_what_saving_does(admin, tv, changes):
    def alerts():
        return sorted(Alert.objects.values_list("kind", "start_s", "end_s"))

    before = alerts()
    foretold = post(admin, tv, preview=1, **changes).context["preview"]["latest"]
    assert alerts() == before
    assert not SettingChange.objects.exists()
    post(admin, tv, **changes)
    assert alerts() == sorted((episode.kind, episode.start, episode.end) for episode, _ in foretold) != before


def test_only_what_changed_is_recorded_and_a_guessed_kind_stays_a_guess(admin, tv):
    post(admin, tv, active_max_w="")
    assert list(SettingChange.objects.values_list("field", "before", "after", "by")) == [
        ("active_max_w", "200", "", "admin")
    ]
    assert Appliance.objects.get().kind_guessed


@pytest.mark.parametrize(
    "changes", [{"standby_max_w": 50}, {"active_max_w": "nan"}, {"active_min_w": -1}, {"name": ""}]
)
def test_settings_that_make_no_sense_are_shown_as_errors(admin, tv, changes):
    assert post(admin, tv, **changes).context["form"].errors
    assert not SettingChange.objects.exists()


def test_another_households_room_is_not_a_choice(admin, stranger, tv):
    room = Room.objects.create(household=stranger.user.memberships.get().household, name="Cellar")
    assert "room" in post(admin, tv, room=room.pk).context["form"].errors
