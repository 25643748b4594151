from django.apps import AppConfig


class AlertsConfig(AppConfig):
    name = "energy.alerts"
