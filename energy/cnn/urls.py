from django.urls import path

from energy.cnn import views

urlpatterns = [
    path("appliances/<int:pk>/model/", views.model, name="cnn-model"),
    path("appliances/<int:pk>/model/<int:number>/", views.model, name="cnn-model-version"),
    path("appliances/<int:pk>/model/train/", views.train, name="cnn-model-train"),
    path("appliances/<int:pk>/model/shipped/", views.back_to_shipped, name="cnn-model-shipped"),
    path("appliances/<int:pk>/model/source/", views.choose_source, name="cnn-model-source"),
]
