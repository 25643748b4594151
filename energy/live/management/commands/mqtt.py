import signal
import threading
from typing import Any

from django.conf import settings

from energy.live.broker import Broker
from energy.live.subscriber import Subscriber
from energy.site.supervisor import follow_supervisor
from households.commands import Command as Base


class Command(Base):
    help = "Store the readings that come through the broker in WATTWARD_MQTT_URL, until Ctrl-C."

    def handle(self, **options: Any) -> None:
        broker, stopping = Broker.at(settings.MQTT_URL), threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stopping.set())
        follow_supervisor()
        with Subscriber(broker) as subscriber:
            subscriber.run(stopping)
