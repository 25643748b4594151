from django.urls import path

from energy.notifications import views

urlpatterns = [
    path("notifications/", views.notifications, name="notifications"),
    path("notifications/<int:pk>/", views.subscription, name="subscription"),
]
