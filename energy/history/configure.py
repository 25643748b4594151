"""Changing an appliance's settings, with a record of who changed what."""

from typing import Any

from django.db import transaction

from energy.history.models import SettingChange
from energy.series.channels import origin_named
from households.kinds import Kind
from households.models import Appliance


@transaction.atomic
def save_appliance(appliance: Appliance, changes: dict[str, Any], *, by: str) -> None:
    """Validate and save. `appliance` holds the old values; `refresh` then relabels its history."""
    if changes.get("kind") == Kind.MAINS != appliance.kind and not changes.get("phase", appliance.phase):
        changes = changes | {"phase": origin_named(appliance.name).phase}
    records = [
        SettingChange(
            appliance=appliance, field=field, before=_text(getattr(appliance, field)), after=_text(value), by=by
        )
        for field, value in changes.items()
        if getattr(appliance, field) != value
    ]
    if "kind" in changes and appliance.kind_guessed:
        changes = changes | {"kind_guessed": False}
    elif not records:
        return
    for field, value in changes.items():
        setattr(appliance, field, value)
    appliance.full_clean()
    appliance.save(update_fields=changes)
    SettingChange.objects.bulk_create(records)


def _text(value: Any) -> str:
    return "" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
