from django.apps import AppConfig


class NotificationsConfig(AppConfig):
    name = "energy.notifications"
