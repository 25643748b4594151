from django.apps import AppConfig


class HouseholdsConfig(AppConfig):
    name = "households"
    periodic = {"households.jobs.sweep": 5, "households.uploads.discard_abandoned": 600}
