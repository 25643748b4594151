from django.apps import AppConfig


class NotificationsConfig(AppConfig):
    name = "energy.notifications"
    periodic = {"energy.notifications.sending.notify": 2, "energy.notifications.announcing.announce_weeks": 600}

    def ready(self) -> None:
        from energy.notifications import signals  # noqa: F401
