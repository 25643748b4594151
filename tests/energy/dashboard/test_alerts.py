import pytest

from energy.alerts.models import Alert
from energy.history.suggestion import suggestion
from households.models import Appliance, Sensor
from tests.homes import START, import_text, plain_file


def test_the_list_is_filtered_and_paged(resident, household, tv):
    times = {"start_s": START, "end_s": START + 60, "due_s": START, "duration_s": 60}
    Alert.objects.bulk_create(Alert(household=household, channel=tv, kind="overrun", **times) for _ in range(30))
    assert len(resident.get("/h/home/alerts/?kind=overrun&page=2").context["page"]) == 5
    assert "No alerts match" in resident.get("/h/home/alerts/?appliance=fridge").text


def test_acknowledging_all_keeps_to_the_filter_and_to_what_was_there(resident, tv):
    vacancy, newest = Alert.objects.get(kind="vacancy"), Alert.objects.latest("pk").pk
    resident.post("/h/home/alerts/acknowledge/?kind=vacancy", {"up_to": vacancy.pk - 1 or ""})
    assert resident.post("/h/home/alerts/acknowledge/?kind=nonsense", {"up_to": newest}).status_code == 400
    assert Alert.objects.open().count() == 2
    resident.post("/h/home/alerts/acknowledge/?kind=vacancy", {"up_to": newest})
    assert Alert.objects.open().get().kind == "overload"


def test_acknowledging_goes_back_only_to_this_site(resident, tv):
    def back(to):
        return resident.post("/h/home/alerts/acknowledge/", {"alert": Alert.objects.first().pk, "next": to}).url

    assert (back("/h/home/"), back("//example.org/")) == ("/h/home/", "/h/home/alerts/")
    assert Alert.objects.open().count() == 1


def test_a_stranger_cannot_reach_an_alert_through_their_own_household(stranger, tv):
    pk = Alert.objects.first().pk
    assert stranger.get(f"/h/next-door/alerts/{pk}/").status_code == 404
    assert stranger.post(f"/h/next-door/alerts/{pk}/quieten/").status_code == 404
    stranger.post("/h/next-door/alerts/acknowledge/", {"alert": pk})
    assert Alert.objects.open().count() == 2


def test_an_alert_is_snoozed_and_reopened(resident, tv):
    url = Alert.objects.first().get_absolute_url()
    assert "Snoozed until" in resident.post(url, {"action": "snooze", "hours": 8}, follow=True).text
    assert Alert.objects.open().count() == 1
    resident.post(url, {"action": "reopen"})
    assert Alert.objects.open().count() == 2


def test_this_is_normal_offers_a_change_that_only_an_admin_applies(admin, resident, tv):
    url = Alert.objects.get(kind="overload").get_absolute_url()
    offer = resident.post(url, {"action": "normal"}, follow=True).text
    assert "340 W" in offer
    assert "Apply this change" not in offer
    assert resident.post(f"{url}quieten/").status_code == 403
    assert "Greatest power: 200 W → 340 W" in admin.post(f"{url}quieten/", follow=True).text
    assert Alert.objects.get().kind == "vacancy"


def test_quietening_a_vacancy_also_covers_the_overrun_that_it_hid(admin, tv):
    Appliance.objects.update(max_run_minutes=60)
    vacancy = Alert.objects.get(kind="vacancy")
    assert suggestion(vacancy) == {"needs_presence": False, "max_run_minutes": 130}
    admin.post(f"{vacancy.get_absolute_url()}quieten/")
    assert Alert.objects.get().kind == "overload"


def test_a_suggested_limit_ignores_a_moments_inrush(household):
    Appliance.objects.create(household=household, name="pump", active_max_w=100)
    import_text(household, plain_file(pump=[(600, 0), (1, 2000), (120, 150), (600, 0)]))
    assert suggestion(Alert.objects.get()) == {"active_max_w": 170}


@pytest.mark.parametrize("normal", [False, True])
def test_a_silent_presence_sensor_has_a_page(resident, household, tv, normal):
    times = {"start_s": START, "end_s": START + 900, "due_s": START, "duration_s": 900}
    alert = Alert.objects.create(
        household=household, channel=Sensor.objects.get(), kind="silent", cause="silent", normal=normal, **times
    )
    page = resident.get(alert.get_absolute_url()).text
    assert "silent for 15 min" in page
    assert "Peak" not in page
    assert "silent for 15 min" in resident.get("/h/home/").text


def left_on_three_times(household, name, watts):
    uses = [(3600, 0), (1800, watts)] * 3
    import_text(household, plain_file(START, 10, **{name: uses}, occupied=[(16_200, 0)]))
    return Alert.objects.first().get_absolute_url()


def test_an_offer_names_the_other_alerts_that_it_removes(household, admin):
    url = left_on_three_times(household, "lamp", 40)
    page = admin.post(url, {"action": "normal"}, follow=True)
    assert "never raise an alert for being left on" in page.text
    assert "2 other alerts would go too" in page.text
    assert admin.post(f"{url}quieten/", {"offer": "active_max_w=50"}).status_code == 400
    assert "3 alerts are gone" in admin.post(f"{url}quieten/", {"offer": page.context["offer"]}, follow=True).text
    assert "no longer applies" in admin.post(f"{url}quieten/", follow=True).text


@pytest.mark.parametrize("watts", [1000, 200])
def test_no_offer_disarms_a_hot_appliance(household, admin, watts):
    Appliance.objects.create(household=household, name="iron", kind="iron", active_max_w=2000)
    url = left_on_three_times(household, "iron", watts)
    page = admin.post(url, {"action": "normal"}, follow=True).text
    assert ("gets hot" in page, "Apply this change" in page) == (True, False)
    assert admin.post(f"{url}quieten/").status_code == 400
    assert Alert.objects.count() == 3


@pytest.mark.parametrize(("hours", "offer"), [(2, {"max_run_minutes": 130}), (72, {})])
def test_an_offer_lengthens_a_heaters_run_only_as_far_as_is_safe(household, hours, offer):
    Appliance.objects.create(household=household, name="heater", kind="heater", max_run_minutes=60)
    import_text(household, plain_file(START, 60, heater=[(hours * 3600, 1000)]))
    assert suggestion(Alert.objects.get()) == offer


def test_a_heater_keeps_its_one_urgent_alert_as_its_third_day_arrives(household):
    import_text(household, plain_file(START, 60, heater=[(48 * 3600, 1000)]))
    pk = Alert.objects.get().pk
    import_text(household, plain_file(START + 48 * 3600, 60, heater=[(24 * 3600, 1000)]))
    assert Alert.objects.values_list("pk", "urgent", "end_s").get() == (pk, True, START + 72 * 3600)
