import threading
from typing import Any

from django.conf import settings

from energy.live.broker import Broker
from energy.live.subscriber import listen
from energy.site.supervisor import stop_on_signals
from households.commands import Command as Base


class Command(Base):
    help = "Store the readings that come through the broker in WATTWARD_MQTT_URL, until Ctrl-C."

    def handle(self, **options: Any) -> None:
        Broker.at(settings.MQTT_URL)  # which refuses a missing address
        stopping = threading.Event()
        stop_on_signals(stopping)
        listen(stopping)
