from typing import Any

from django.db import migrations, models


def rename_in_cadences(apps: Any, schema_editor: Any) -> None:
    for feed in apps.get_model("live", "Feed").objects.iterator():
        feed.cadence["fluctuates"] = feed.cadence.pop("restless")
        feed.save(update_fields=["cadence"])


class Migration(migrations.Migration):
    dependencies = [("live", "0001_initial")]

    operations = [
        migrations.RenameField("feed", "doubtful", "needs_retiming"),
        migrations.RenameField("feed", "restless", "fluctuates"),
        migrations.RenameField("feed", "loose_from_ms", "uncompacted_from_ms"),
        migrations.RenameField("feed", "loose_until_ms", "uncompacted_until_ms"),
        migrations.AlterField(
            "feed",
            "needs_retiming",
            models.BooleanField(default=False, help_text="The latest readings do not fit its cadence."),
        ),
        migrations.AlterField(
            "feed", "fluctuates", models.BooleanField(default=False, help_text="Its value varies while it works.")
        ),
        migrations.AlterField(
            "feed",
            "uncompacted_from_ms",
            models.BigIntegerField(null=True, help_text="With the next, the stamps still in small segments."),
        ),
        migrations.AlterField(
            "feed", "check_s", models.BigIntegerField(help_text="When it is next checked for alerts.")
        ),
        migrations.RunPython(rename_in_cadences),
    ]
