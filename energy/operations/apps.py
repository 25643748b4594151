from django.apps import AppConfig


class OperationsConfig(AppConfig):
    name = "energy.operations"
    jobs = {"erase": ("energy.operations.erasing.erase_job", "imports")}
    periodic = {"energy.operations.housekeeping.prune": 600, "energy.operations.disk_warning.warn": 5}
    startup = ["energy.operations.backups.drafts.clear"]
