from django.apps import AppConfig


class AlertsConfig(AppConfig):
    name = "energy.alerts"

    def ready(self) -> None:
        from energy.alerts import signals  # noqa: F401
