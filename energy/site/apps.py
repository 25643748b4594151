from django.apps import AppConfig
from django.db.backends.signals import connection_created

from energy.site.write_lock import wait_fairly


class SiteConfig(AppConfig):
    name = "energy.site"
    periodic = {
        "energy.site.database.checkpoint": 30,
        "energy.site.database.checkpoint_long_log": 5,
        "energy.site.memory.give_back": 20,
    }

    def ready(self) -> None:
        connection_created.connect(wait_fairly)
