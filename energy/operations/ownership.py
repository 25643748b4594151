"""What a household owns, read off the models so that a new app is covered without being listed."""

from collections.abc import Iterator
from typing import Any

from django.db.models import CASCADE, Model, QuerySet

from households.models import Household


def owned_by(household: Household) -> Iterator[QuerySet[Any]]:
    """The rows of each table that would go with it, itself first and the furthest from it last."""
    paths: list[tuple[type[Model], str]] = [(Household, "pk")]
    for model, path in paths:
        yield model._base_manager.filter(**{path: household.pk})
        for relation in model._meta.get_fields(include_parents=False, include_hidden=True):
            child: Any = relation.related_model
            if getattr(relation, "on_delete", None) is CASCADE and all(child is not known for known, _ in paths):
                paths.append((child, f"{relation.remote_field.name}__{path}"))  # type: ignore[union-attr]
