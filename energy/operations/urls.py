from django.urls import path

from energy.operations import views

urlpatterns = [
    path("data/", views.household_data, name="household-data"),
    path("data/export/", views.household_export, name="household-export"),
]
