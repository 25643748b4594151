import numpy as np
import pytest
from django.contrib.auth.models import User

from energy.demo import household as demo
from energy.demo import meter_household
from energy.demo.simulation import METER, simulate_day
from energy.history.meter.absences import unanswered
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
    quiet = START + 3600 + 60 * int(np.argmax(simulate_day(START // 86_400)[METER][3600:].reshape(-1, 60).max(1) < 50))
    demo.load(quiet)
    assert recorded(demo.load(quiet + 60))[1] == quiet + 60  # too little in it to show that it is in watts
    assert client.login(username=demo.USERNAME, password=demo.new_password(household))
    assert "Simulated household" in client.get(household.get_absolute_url()).text
    assert not User.objects.get().is_staff


@pytest.mark.parametrize("season", [0, 120])
def test_the_meter_only_home_shows_each_finding_and_asks_about_a_weekend(db, season):
    now = START + season * 86_400
    household = meter_household.load(now)
    assert sorted(household.alerts.values_list("kind", flat=True)) == ["drift", "unusual", "vacancy"]
    assert unanswered(household)[0][0] == pytest.approx(now - 27 * 86_400, abs=3600)
    assert recorded(meter_household.load(now + 86_400))[1] == now + 86_400
