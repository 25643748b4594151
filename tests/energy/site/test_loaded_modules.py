import subprocess
import sys


def loaded_by(code):
    code = f"import django, sys; django.setup()\n{code}\nprint(*sys.modules)"
    return set(subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split())


def test_periodic_work_and_a_report_load_no_library_of_tables():
    loaded = loaded_by(
        "from django.apps import apps; from django.utils.module_loading import import_string\n"
        "[import_string(path) for app in apps.get_app_configs() for path in getattr(app, 'periodic', ())]\n"
        "import energy.reports.management.commands.report"
    )
    assert "energy.history.jobs" in loaded
    assert not {"pyarrow", "pandas"} & loaded
