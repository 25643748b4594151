from django.urls import path

from energy.operations import health, metrics, views

urlpatterns = [
    path("healthz", health.healthz, name="healthz"),
    path("readyz", health.readyz, name="readyz"),
    path("metrics", metrics.metrics, name="metrics"),
    path("jobs/", views.failed_jobs, name="failed-jobs"),
]
