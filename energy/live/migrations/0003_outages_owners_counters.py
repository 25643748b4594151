from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def store_the_owner(apps: Any, schema_editor: Any) -> None:
    """An only household had every topic. Of several, none had any, and none must inherit them."""
    real = list(apps.get_model("households", "Household").objects.filter(simulated=False)[:2])
    if len(real) > 1 or apps.get_model("live", "Feed").objects.filter(channel__household__in=real).exists():
        owner = real[0] if len(real) == 1 else None
        apps.get_model("live", "BrokerState").objects.create(pk=1, owner=owner, owner_settled=True)


class Migration(migrations.Migration):
    dependencies = [
        ("households", "0003_ingest_scope"),
        ("live", "0002_plain_names"),
    ]

    operations = [
        migrations.AddField(
            model_name="feed",
            name="counter",
            field=models.TextField(blank=True, help_text="The id of the energy counter that stands in for its power."),
        ),
        migrations.AddField(
            model_name="feed",
            name="measures",
            field=models.TextField(blank=True, help_text="Its first sender's own id, which says what it measures."),
        ),
        migrations.AddField(
            model_name="feed",
            name="transport",
            field=models.SmallIntegerField(choices=[(0, "HTTP"), (1, "MQTT")], default=0),
        ),
        migrations.CreateModel(
            name="BrokerState",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "owner_settled",
                    models.BooleanField(default=False, help_text="From then on, only a site admin changes the owner."),
                ),
                ("trouble", models.TextField(blank=True, help_text="Why there is no connection.")),
                (
                    "refused",
                    models.JSONField(default=list, help_text="The filters that the broker would not subscribe to."),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="households.household",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Outage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("transport", models.SmallIntegerField(choices=[(0, "HTTP"), (1, "MQTT")])),
                ("start_s", models.BigIntegerField(db_index=True)),
                ("end_s", models.BigIntegerField(null=True)),
                (
                    "certain_s",
                    models.BigIntegerField(help_text="Until then, the receiver may only be slow to postpone it."),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("end_s", None)), fields=("transport",), name="one_next_outage"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="CounterBlock",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("day", models.IntegerField()),
                (
                    "converted",
                    models.BooleanField(help_text="Its mean powers are stored, and it is its day's only block."),
                ),
                (
                    "data",
                    models.BinaryField(
                        help_text="Zstd of little-endian pairs: milliseconds as int64, watt-hours as float64."
                    ),
                ),
                (
                    "channel",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="counter_blocks",
                        to="households.channel",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["channel", "converted", "day"], name="live_counte_channel_e235ee_idx")
                ],
            },
        ),
        migrations.CreateModel(
            name="Unused",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("why", models.TextField()),
                ("seen_s", models.BigIntegerField()),
                (
                    "household",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="unused",
                        to="households.household",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("household", "name"), name="one_unused_a_name")],
            },
        ),
        migrations.RunPython(store_the_owner),
    ]
