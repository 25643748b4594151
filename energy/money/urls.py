from django.urls import path

from energy.money import views

urlpatterns = [
    path("tariffs/", views.tariffs, name="tariffs"),
    path("tariffs/new/", views.tariff, name="new-tariff"),
    path("tariffs/<int:pk>/", views.tariff, name="tariff"),
]
