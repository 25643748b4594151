from django.urls import path

from energy.dashboard.views import alerts, appliance, devices, estimates, meter, overview, settings, thresholds

urlpatterns = [
    path("", overview.overview, name="overview"),
    path("alerts/", alerts.alerts, name="alerts"),
    path("alerts/acknowledge/", alerts.acknowledge, name="alerts-acknowledge"),
    path("alerts/<int:pk>/", alerts.alert, name="alert"),
    path("alerts/<int:pk>/quieten/", alerts.quieten, name="alert-quieten"),
    path("appliances/<int:pk>/", appliance.appliance, name="appliance"),
    path("appliances/<int:pk>/rename/", appliance.rename, name="rename"),
    path("appliances/<int:pk>/scatter/", appliance.scatter_data, name="appliance-scatter"),
    path("appliances/<int:pk>/heatmap/", appliance.heatmap_data, name="appliance-heatmap"),
    path("channels/<int:pk>/timeline/", appliance.timeline_data, name="channel-timeline"),
    path("devices/", devices.devices, name="devices"),
    path("devices/answer/", devices.answer, name="answer-doubt"),
    path("devices/<int:pk>/", devices.role, name="role"),
    path("devices/<int:pk>/undo/", devices.undo, name="undo-role"),
    path("estimates/", estimates.estimates, name="estimates"),
    path("estimates/<int:pk>/none/", estimates.deny, name="deny-estimate"),
    path("estimates/<int:pk>/reject/", estimates.reject, name="reject-run"),
    path("estimates/<int:pk>/name/", estimates.name, name="name-load"),
    path("connection/", meter.connection, name="connection"),
    path("setup/", settings.settings, name="settings"),
    path("thresholds/", thresholds.thresholds, name="thresholds"),
    path("thresholds/<int:pk>/", thresholds.appliance_thresholds, name="appliance-thresholds"),
]
