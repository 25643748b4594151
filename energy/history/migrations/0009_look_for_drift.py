from typing import Any

from django.db import migrations
from django.db.models import Count, Min

FEWEST_DAYS = 22


def mark_first_days(apps: Any, schema_editor: Any) -> None:
    """Have each appliance's first day labelled again, which judges its whole history for drift."""
    alias, stale = schema_editor.connection.alias, apps.get_model("series", "Stale")
    days = apps.get_model("history", "Day").objects.using(alias).filter(appliance__estimate="")
    starts = days.values_list("appliance").annotate(Min("first_s"), Count("pk")).order_by()
    stale.objects.using(alias).bulk_create(
        stale(appliance_id=pk, start_s=first_s, end_s=first_s + 1, cause="relabel")
        for pk, first_s, count in starts
        if count >= FEWEST_DAYS
    )


class Migration(migrations.Migration):
    dependencies = [
        ("history", "0008_three_minutes"),
        ("households", "0008_estimates"),
        ("series", "0002_stale_cause"),
    ]

    operations = [migrations.RunPython(mark_first_days, migrations.RunPython.noop)]
