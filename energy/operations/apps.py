from django.apps import AppConfig


class OperationsConfig(AppConfig):
    name = "energy.operations"
    jobs = {"erase": ("energy.operations.erasing.erase_job", "imports")}
    periodic = {"energy.operations.housekeeping.prune": 600}
