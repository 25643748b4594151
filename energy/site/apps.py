from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "energy.site"
    periodic = {
        "energy.site.database.checkpoint": 30,
        "energy.site.database.checkpoint_long_log": 5,
        "energy.site.memory.give_back": 20,
    }
