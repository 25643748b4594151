from django.apps import AppConfig


class ImportsConfig(AppConfig):
    name = "energy.imports"
    jobs = {
        "preview": ("energy.imports.uploads.preview_job", "imports"),
        "import": ("energy.imports.uploads.import_job", "imports"),
    }
