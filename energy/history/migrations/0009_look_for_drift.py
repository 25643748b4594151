from typing import Any

from django.db import migrations
from django.db.models import Count, Max

FEWEST_DAYS = 22


def mark_last_days(apps: Any, schema_editor: Any) -> None:
    """Have each appliance's last day labelled again, which judges its whole history for drift."""
    alias, stale = schema_editor.connection.alias, apps.get_model("series", "Stale")
    days = apps.get_model("history", "Day").objects.using(alias).filter(appliance__estimate="")
    ends = days.values_list("appliance").annotate(Max("end_s"), Count("pk")).order_by()
    stale.objects.using(alias).bulk_create(
        stale(appliance_id=pk, start_s=end_s - 1, end_s=end_s, cause="relabel")
        for pk, end_s, count in ends
        if count >= FEWEST_DAYS
    )


class Migration(migrations.Migration):
    dependencies = [
        ("history", "0008_three_minutes"),
        ("households", "0008_estimates"),
        ("series", "0002_stale_cause"),
    ]

    operations = [migrations.RunPython(mark_last_days, migrations.RunPython.noop)]
