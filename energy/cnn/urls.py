from django.urls import path

from energy.cnn import views

urlpatterns = [
    path("appliances/<int:pk>/model/", views.model, name="model"),
    path("appliances/<int:pk>/model/<int:number>/", views.model, name="model-version"),
    path("appliances/<int:pk>/model/train/", views.train, name="model-train"),
    path("appliances/<int:pk>/model/source/", views.choose_source, name="model-source"),
]
