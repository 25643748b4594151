from django.urls import path

from energy.switching import views

urlpatterns = [
    path("alerts/<int:pk>/switch-off/", views.switch_off, name="switch-off"),
    path("alerts/<int:pk>/keep-on/", views.keep_on, name="keep-on"),
    path("switching/", views.overview, name="switching"),
    path("switching/appliances/<int:pk>/", views.rule, name="switching-rule"),
]
