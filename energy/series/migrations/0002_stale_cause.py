from typing import Any

from django.db import migrations, models

OPEN_END = 2**40


def name_causes(apps: Any, schema_editor: Any) -> None:
    marks = apps.get_model("series", "Stale").objects
    marks.filter(live=False, relearn=True).update(cause="relearn")
    marks.filter(live=True, relearn=False).update(cause="live")
    marks.filter(live=True, relearn=True).update(cause="backlog")
    marks.filter(cause="live", end_s=OPEN_END).update(cause="held")
    schema_editor.connection.check_constraints()  # PostgreSQL alters no table that has checks pending.


class Migration(migrations.Migration):
    dependencies = [("series", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="stale",
            name="cause",
            field=models.CharField(
                choices=[
                    ("relabel", "Presence or the CNN's labels changed"),
                    ("relearn", "Readings or settings changed, so thresholds are learned again"),
                    ("live", "Live readings arrived"),
                    ("backlog", "Old readings arrived live, so thresholds are learned again"),
                    ("held", "The latest live value goes on counting as the clock runs"),
                ],
                default="relabel",
                max_length=7,
            ),
            preserve_default=False,
        ),
        migrations.RunPython(name_causes),
        migrations.RemoveField(model_name="stale", name="live"),
        migrations.RemoveField(model_name="stale", name="relearn"),
    ]
