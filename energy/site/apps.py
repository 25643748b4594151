from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "energy.site"
    periodic = {"energy.site.database.checkpoint": 5, "energy.site.database.prune_queue": 60}
