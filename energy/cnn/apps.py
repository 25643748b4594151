from django.apps import AppConfig


class CnnConfig(AppConfig):
    name = "energy.cnn"
    jobs = {
        "train_cnn": ("energy.cnn.jobs.train_job", "models"),
        "label_cnn": ("energy.cnn.jobs.label_job", "models"),
    }
    periodic = {"energy.cnn.upkeep.sweep": 30}
