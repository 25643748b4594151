from django.urls import path

from energy.homeassistant import views

urlpatterns = [
    path("home-assistant/", views.home_assistant, name="home-assistant"),
    path("home-assistant/found/", views.found, name="home-assistant-found"),
    path("home-assistant/look/", views.look_again, name="home-assistant-look"),
    path("home-assistant/disconnect/", views.disconnect, name="home-assistant-disconnect"),
]
