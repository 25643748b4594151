from datetime import UTC, datetime
from typing import Any

from django.db import migrations


def keep_as_duplicates(apps: Any, schema_editor: Any) -> None:
    """Every stored repair applied to the readings that came under an alias, so the merge is dated before them all."""
    appliances, long_ago = apps.get_model("households", "Appliance").objects, datetime(2000, 1, 1, tzinfo=UTC)
    channels = apps.get_model("households", "Channel").objects
    for alias in apps.get_model("households", "Alias").objects.select_related("appliance"):
        household_id = alias.appliance.household_id
        if not channels.filter(household_id=household_id, key=alias.key).exists():
            appliances.create(
                household_id=household_id,
                key=alias.key,
                name=alias.key.removeprefix("power:")[:120],
                kind=alias.appliance.kind,
                merged_into_id=alias.appliance_id,
                merged_at=long_ago,
            )


class Migration(migrations.Migration):
    dependencies = [("households", "0004_roles")]

    operations = [migrations.RunPython(keep_as_duplicates)]
