from django.shortcuts import render
from django.urls import path

from households.access import household_page

_blank = household_page()(lambda request, household, **kwargs: render(request, "base.html"))

urlpatterns = [
    path("", _blank, name="overview"),
    path("alerts/", _blank, name="alerts"),
    path("alerts/<int:pk>/", _blank, name="alert"),
    path("appliances/<int:pk>/", _blank, name="appliance"),
    path("thresholds/", _blank, name="thresholds"),
]
