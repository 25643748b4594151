from django.apps import AppConfig


class HistoryConfig(AppConfig):
    name = "energy.history"
    jobs = {
        "refresh": ("energy.history.jobs.refresh_job", "imports"),
        "split": ("energy.history.split.upkeep.split_job", "imports"),
    }
    periodic = {
        "energy.history.jobs.sweep": 10,
        "energy.history.jobs.judge_new_meters": 300,
        "energy.history.split.upkeep.sweep": 5,
        "energy.history.stuck.check_live_sensors": 120,
    }
    startup = ["energy.history.formats.discard_other_formats"]

    def ready(self) -> None:
        from energy.history import signals  # noqa: F401
