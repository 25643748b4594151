from django.apps import AppConfig


class DemoConfig(AppConfig):
    name = "energy.demo"
    jobs = {"demo": ("energy.demo.visits.fill_job", "imports")}
    periodic = {"energy.demo.expiry.remove_old": 3600}
