from django.apps import AppConfig


class ReportsConfig(AppConfig):
    name = "energy.reports"
