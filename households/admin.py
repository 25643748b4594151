"""Django admin, for site admins."""

from django.contrib import admin
from django.http import HttpRequest

from households.forms import HouseholdForm
from households.models import Appliance, Household, Job, Membership, Room, Sensor, Token

admin.site.site_header = admin.site.site_title = "Wattward"


class MembershipInline(admin.TabularInline):
    model = Membership
    autocomplete_fields = ["user"]
    extra = 0


@admin.register(Household)
class HouseholdAdmin(admin.ModelAdmin):
    form = HouseholdForm
    list_display = ["name", "slug", "timezone", "created_at"]
    search_fields = ["name"]
    inlines = [MembershipInline]


class _OwnedAdmin(admin.ModelAdmin):
    """These are made by a household's own pages and readings, and never move to another household."""

    list_display = ["__str__", "household"]
    list_select_related = ["household"]
    search_fields = ["name", "household__name"]
    readonly_fields = ["household"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False


@admin.register(Appliance, Sensor)
class ChannelAdmin(_OwnedAdmin):
    readonly_fields = ["household", "room"]


@admin.register(Room)
class RoomAdmin(_OwnedAdmin):
    pass


@admin.register(Token)
class TokenAdmin(_OwnedAdmin):
    list_display = ["__str__", "household", "scope", "created_at", "revoked_at"]


@admin.register(Job)
class JobAdmin(_OwnedAdmin):
    list_display = ["__str__", "household", "state", "attempts", "created_at", "error"]
    list_filter = ["state", "kind"]
    search_fields = ["household__name"]

    def has_change_permission(self, request: HttpRequest, obj: Job | None = None) -> bool:
        return False
