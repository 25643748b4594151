from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


def record_decisions(apps: Any, schema_editor: Any) -> None:
    decision = apps.get_model("alerts", "Decision")
    handled = apps.get_model("alerts", "Alert").objects.exclude(acknowledged_at=None, snoozed_until=None, normal=False)
    same = (
        "household_id",
        "kind",
        "start_s",
        "end_s",
        "acknowledged_at",
        "acknowledged_by_id",
        "snoozed_until",
        "normal",
    )
    rows = handled.values(*same, alert_id=models.F("pk"), channel_key=models.F("channel__key"))
    decision.objects.bulk_create((decision(**row) for row in rows), batch_size=500)


class Migration(migrations.Migration):
    dependencies = [
        ("alerts", "0001_initial"),
        ("households", "0003_ingest_scope"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="alert",
            name="merged_key",
            field=models.CharField(
                blank=True, help_text="Of the appliance that raised it, if that was merged into this.", max_length=260
            ),
        ),
        migrations.AddField(
            model_name="alert",
            name="off_since_s",
            field=models.BigIntegerField(blank=True, help_text="If they show the appliance off.", null=True),
        ),
        migrations.AddField(
            model_name="alert",
            name="paused",
            field=models.BooleanField(default=False, help_text="Readings since its end are without its condition."),
        ),
        migrations.AddField(
            model_name="alert",
            name="snoozed_by",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("acknowledged_at", models.DateTimeField(blank=True, null=True)),
                ("snoozed_until", models.DateTimeField(blank=True, null=True)),
                ("normal", models.BooleanField(default=False, help_text="A resident said that this is normal.")),
                ("channel_key", models.CharField(max_length=260)),
                ("kind", models.CharField(max_length=10)),
                ("start_s", models.BigIntegerField()),
                ("end_s", models.BigIntegerField()),
                ("alert_id", models.BigIntegerField(db_index=True)),
                (
                    "acknowledged_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "household",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="households.household",
                    ),
                ),
                (
                    "snoozed_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
                "indexes": [
                    models.Index(fields=["household", "channel_key", "end_s"], name="alerts_deci_househo_ade653_idx")
                ],
            },
        ),
        migrations.CreateModel(
            name="WithdrawnAlert",
            fields=[
                ("channel_key", models.CharField(max_length=260)),
                ("kind", models.CharField(max_length=10)),
                ("start_s", models.BigIntegerField()),
                ("end_s", models.BigIntegerField()),
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("channel_name", models.CharField(max_length=120)),
                (
                    "household",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="households.household",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "indexes": [
                    models.Index(fields=["household", "channel_key", "end_s"], name="alerts_with_househo_8aa14a_idx")
                ],
            },
        ),
        migrations.RunPython(record_decisions, migrations.RunPython.noop),
    ]
