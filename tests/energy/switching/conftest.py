import json

import pytest

from energy.history.refresh import refresh_household
from energy.live import relays
from energy.notifications import announcing, sending
from energy.switching import automatic
from households.models import Appliance
from tests.energy.live.conftest import clock  # noqa: F401
from tests.plugs import Plug
from tests.receivers import web_server


@pytest.fixture
def broker(mosquitto, settings):
    settings.MQTT_URL = mosquitto.url
    return mosquitto


@pytest.fixture
def home(household, writer, resident, admin, broker, clock, settings):  # noqa: F811
    """An iron on a Tasmota plug, on for eleven minutes in an empty home. Its readings take the quicker REST route."""

    class Home:
        iron = Appliance.objects.create(household=household, name="iron", kind="iron", active_min_w=50)
        watts, presence = 1000, {"sensor": "phone", "sense": "person", "occupied": False}

        def send(self, seconds):
            stamps = range(clock.now - seconds + 5, clock.now + 1, 5)
            readings = [{"appliance": "iron", "time": at, "power_w": self.watts} for at in stamps if self.watts != ""]
            readings += [{"time": at, **self.presence} for at in stamps if self.presence]
            writer.post("/api/v1/households/home/readings/", {"readings": readings}, "application/json")

        def leave(self, seconds=660):
            clock.now += seconds
            self.send(seconds)
            refresh_household(household)
            relays.record(household, "mqtt", {self.iron.pk: json.dumps(["cmnd/iron/POWER", "OFF"])})
            self.url = household.alerts.latest("pk").get_absolute_url()

        def allow(self, *triggers):
            chosen = dict.fromkeys(triggers or ["on_vacancy"], "on") | {"warning_minutes": 1}
            data = {f"{self.iron.pk}-{name}": value for name, value in chosen.items()}
            return admin.post(f"/h/home/switching/appliances/{self.iron.pk}/", data)

        def wait(self, seconds):
            for _ in range(seconds // 10):
                clock.now += 10
                self.send(10)
                automatic.watch()
                now = automatic.timezone.now()
                announcing.announce_alerts(now)
                for pk in sending.due(now):
                    sending.send(pk, now)

        @property
        def told(self):
            bodies = (json.loads(body) for _, body in self.hook.received)
            return [body["subject"] for body in bodies if body["event"] == "switching"]

    settings.WEBHOOK_ALLOWED_NETWORKS = ["127.0.0.1"]
    with Plug(broker) as Home.plug, web_server() as Home.hook:
        address = f"http://127.0.0.1:{Home.hook.server_port}/"
        household.subscriptions.create(user=resident.user, medium="webhook", address=address)
        yield Home()
