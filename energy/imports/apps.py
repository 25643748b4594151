from django.apps import AppConfig


class ImportsConfig(AppConfig):
    name = "energy.imports"
    jobs = {"import": ("energy.imports.uploads.import_job", "imports")}
