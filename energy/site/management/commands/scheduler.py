from typing import Any

from django.db import connections

from energy.site.scheduling import listeners, listening, schedule
from energy.site.supervisor import stop_on_signals
from households.commands import Command as Base


class Command(Base):
    help = "Send the periodic work to the workers, and keep the connections to hubs. A site has one."

    def handle(self, **options: Any) -> None:
        from energy.site.celery import send_periodic

        connections.close_all()
        with listening(listeners("listeners")) as stopping:
            stop_on_signals(stopping)
            schedule(send_periodic, stopping)
