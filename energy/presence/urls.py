from django.urls import path

from energy.presence import views

urlpatterns = [
    path("presence/", views.presence, name="presence"),
    path("presence/away/", views.away, name="away"),
    path("presence/were-you-away/", views.were_you_away, name="were-you-away"),
    path("presence/absences/", views.new_absence, name="new-absence"),
    path("presence/absences/<int:pk>/", views.absence, name="absence"),
    path("presence/schedule/<int:pk>/", views.schedule_row, name="schedule-row"),
    path("presence/schedule/<int:pk>/remove/", views.remove_schedule_row, name="remove-absence"),
    path("presence/sensors/<int:pk>/", views.sensor, name="sensor"),
]
