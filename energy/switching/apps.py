from django.apps import AppConfig


class SwitchingConfig(AppConfig):
    name = "energy.switching"
    clock_set = ["energy.switching.automatic.interrupt"]
    periodic = {"energy.switching.automatic.watch": 5}

    def ready(self) -> None:
        from energy.switching import signals  # noqa: F401
