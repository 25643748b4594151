from django.urls import path

from energy.api import alerts, appliances, now, readings, uploads

urlpatterns = [
    path("report/", readings.Report.as_view(), name="api-report"),
    path("now/", now.Present.as_view(), name="api-now"),
    path("series/", readings.Series.as_view(), name="api-series"),
    path("appliances/", appliances.Appliances.as_view(), name="api-appliances"),
    path("appliances/<int:pk>/", appliances.OneAppliance.as_view(), name="api-appliance"),
    path("appliances/<int:pk>/export/", readings.Export.as_view(), name="api-export"),
    path("appliances/<int:pk>/runs/", readings.Runs.as_view(), name="api-runs"),
    path("alerts/", alerts.Alerts.as_view(), name="api-alerts"),
    path("alerts/<int:pk>/", alerts.OneAlert.as_view(), name="api-alert"),
    path("uploads/", uploads.Uploads.as_view(), name="api-uploads"),
    path("uploads/<int:pk>/", uploads.OneUpload.as_view(), name="api-upload"),
    path("jobs/", uploads.Jobs.as_view(), name="api-jobs"),
    path("jobs/<int:pk>/", uploads.OneJob.as_view(), name="api-job"),
]
