from django.urls import path

from energy.live import views

urlpatterns = [
    path("connect/", views.connect, name="connect"),
    path("connect/mqtt/", views.mqtt_owner, name="mqtt-owner"),
]
