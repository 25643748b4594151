from typing import Any

from django.db import connections

from energy.site.supervisor import follow_supervisor
from households.commands import Command as Base


class Command(Base):
    help = "Run Celery's scheduler, which sends the periodic work. One is enough for a site."

    def handle(self, **options: Any) -> None:
        from energy.site.celery import app

        follow_supervisor()
        connections.close_all()
        app.start(["--quiet", "beat"])
