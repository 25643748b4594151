from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def drop_repeated_hours(apps: Any, schema_editor: Any) -> None:
    rows = apps.get_model("presence", "UsualAbsence").objects
    firsts = rows.order_by().values("household", "weekday", "start", "end").annotate(first=models.Min("pk"))
    rows.exclude(pk__in=firsts.values("first")).delete()


class Migration(migrations.Migration):
    dependencies = [
        ("households", "0006_no_aliases"),
        ("presence", "0001_initial"),
    ]

    operations = [
        migrations.RunPython(drop_repeated_hours, migrations.RunPython.noop),
        migrations.CreateModel(
            name="Return",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at_s", models.BigIntegerField()),
            ],
        ),
        migrations.AddConstraint(
            model_name="usualabsence",
            constraint=models.UniqueConstraint(fields=("household", "weekday", "start", "end"), name="same_hours_once"),
        ),
        migrations.AddField(
            model_name="return",
            name="household",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="returns", to="households.household"
            ),
        ),
    ]
