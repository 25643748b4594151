"""Django admin, for site admins. Residents make and change these on the household's own pages."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from identification import library
from identification.models import Batch, Label


@admin.register(Batch)
class ListedAdmin(admin.ModelAdmin):
    list_display = ["name", "household"]
    list_select_related = ["household"]
    search_fields = ["name", "household__name"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(Label)
class LabelAdmin(ListedAdmin):
    def delete_model(self, request: HttpRequest, obj: Label) -> None:
        library.forget(obj.household, label=obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Label]) -> None:
        for label in queryset:
            self.delete_model(request, label)
