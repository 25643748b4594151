from django.apps import AppConfig


class CnnConfig(AppConfig):
    name = "energy.cnn"
