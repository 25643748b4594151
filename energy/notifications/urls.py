from django.urls import path

from energy.notifications import finish_views, views

urlpatterns = [
    path("notifications/", views.notifications, name="notifications"),
    path("notifications/<int:pk>/", views.subscription, name="subscription"),
    path("appliances/<int:pk>/finished/", finish_views.finish_request, name="finish-request"),
]
