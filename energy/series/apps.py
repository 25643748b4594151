from django.apps import AppConfig


class SeriesConfig(AppConfig):
    name = "energy.series"
