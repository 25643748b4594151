from django.apps import AppConfig


class HouseholdsConfig(AppConfig):
    name = "households"
    clock_set = ["households.jobs.shorten_leases"]
    periodic = {"households.jobs.sweep": 5, "households.uploads.discard_abandoned": 600}
