from django.urls import path

from energy.presence import views

urlpatterns = [
    path("presence/", views.presence, name="presence"),
    path("presence/away/", views.away, name="away"),
    path("presence/schedule/<int:pk>/remove/", views.remove_absence, name="remove-absence"),
    path("presence/sensors/<int:pk>/", views.sensor, name="sensor"),
]
