from django.urls import path

from energy.imports import repair_views, views

urlpatterns = [
    path("uploads/", views.upload_list, name="uploads"),
    path("uploads/<int:pk>/", views.upload, name="upload"),
    path("imports/<int:pk>/undo/", views.undo, name="undo-import"),
    path("appliances/<int:pk>/repair/", repair_views.repair, name="repair"),
]
