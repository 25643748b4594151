from django.apps import AppConfig


class IdentificationConfig(AppConfig):
    name = "identification"
    jobs = {
        "identify": ("identification.jobs.identify", "imports"),
        "identify-by-image": ("identification.jobs.identify", "models"),
        "ask-methods": ("identification.jobs.ask_methods", "models"),
        "compare-methods": ("identification.jobs.compare_methods", "models"),
    }
