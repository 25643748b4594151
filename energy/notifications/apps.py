from django.apps import AppConfig


class NotificationsConfig(AppConfig):
    name = "energy.notifications"
    periodic = {
        "energy.notifications.sending.notify": 2,
        "energy.notifications.announcing.announce_weeks": 600,
        "energy.notifications.finished.announce_finished": 30,
    }
    clock_set = ["energy.notifications.clock_steps.pull_in"]
    media = {
        "ntfy": "energy.notifications.media.ntfy.Ntfy",
        "telegram": "energy.notifications.media.telegram.Telegram",
        "email": "energy.notifications.media.email.Email",
        "apprise": "energy.notifications.media.apprise.Apprise",
        "webhook": "energy.notifications.media.webhook.Webhook",
    }

    def ready(self) -> None:
        from energy.notifications import signals  # noqa: F401
