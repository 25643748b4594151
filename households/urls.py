from django.urls import path

from households import views

urlpatterns = [
    path("members/", views.members, name="members"),
    path("members/<int:pk>/", views.member, name="member"),
    path("invitations/<int:pk>/withdraw/", views.withdraw_invitation, name="withdraw-invitation"),
    path("tokens/", views.tokens, name="tokens"),
    path("tokens/<int:pk>/revoke/", views.revoke_token, name="revoke-token"),
    path("settings/", views.household_settings, name="household-settings"),
    path("rooms/", views.rooms, name="rooms"),
    path("rooms/<int:pk>/remove/", views.remove_room, name="remove-room"),
]
