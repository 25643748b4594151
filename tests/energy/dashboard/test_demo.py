from django.contrib.auth.models import User

from energy.demo import household as demo
from energy.history.periods import recorded
from tests.homes import START


def test_the_demo_has_one_alert_for_each_fault_and_catches_up_later(db, client):
    household = demo.load(START)
    found = sorted(household.alerts.values_list("channel__name", "kind", "urgent"))
    assert found == [
        ("Floor lamp", "vacancy", False),
        ("Fridge", "overrun", False),
        ("Iron", "vacancy", True),
        ("Kettle", "overload", False),
        ("TV", "vacancy", False),
    ]

    assert recorded(demo.load(START + 3600)) == (START - 14 * 86_400, START + 3600)
    assert client.login(username=demo.USERNAME, password=demo.new_password(household))
    assert "Simulated household" in client.get(household.get_absolute_url()).text
    assert not User.objects.get().is_staff
