"""Starting and stopping a listener for each household's Home Assistant."""

import threading
import time
from typing import Any

from energy.homeassistant.models import Hub
from energy.live import uptime
from energy.series.outages import Transport

LOOK_EVERY_S = uptime.EVERY_S


def listen(stop: threading.Event) -> None:
    """Follow every hub whose findings were accepted, until stopped. With none, it only looks for one now and then."""
    running: dict[int, Any] = {}
    try:
        while not stop.is_set():
            wanted = dict(Hub.objects.filter(seen__isnull=False).values_list("pk", "revision"))
            if wanted:
                from energy.homeassistant.listener import Listener  # here, so that a site with no hub never loads it

                uptime.receiving(Transport.HUB, since_s=None if running else int(time.time()))
            for pk, listener in list(running.items()):
                if wanted.get(pk) != listener.revision:
                    listener.stop.set()
                    listener.join(1)
                    if not listener.is_alive():
                        del running[pk]
            for pk in wanted.keys() - running.keys():
                running[pk] = Listener(pk, wanted[pk])
                running[pk].start()
            stop.wait(LOOK_EVERY_S)
    finally:
        for listener in running.values():
            listener.stop.set()
        for listener in running.values():
            listener.join(5)
