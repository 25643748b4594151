from django.apps import AppConfig


class PresenceConfig(AppConfig):
    name = "energy.presence"
    periodic = {"energy.presence.stuck.check_live_sensors": 120}
