from typing import Any

from django.db import migrations, models

from households.kinds import guess_kind


def guess_again(apps: Any, schema_editor: Any) -> None:
    """Give the new kinds to appliances whose names suggest them, unless somebody chose a kind."""
    for appliance in apps.get_model("households", "Appliance").objects.filter(kind_guessed=True, role="appliance"):
        if (kind := guess_kind(appliance.name).value) in ("car_charger", "heat_pump", "pump"):
            appliance.kind = kind
            appliance.save(update_fields=["kind"])


class Migration(migrations.Migration):
    dependencies = [
        ("households", "0008_estimates"),
    ]

    operations = [
        migrations.AlterField(
            model_name="appliance",
            name="kind",
            field=models.CharField(
                choices=[
                    ("tv", "TV"),
                    ("laptop", "Laptop"),
                    ("desktop", "Desktop"),
                    ("lamp", "Lamp"),
                    ("fan", "Fan"),
                    ("air_conditioner", "Air conditioner"),
                    ("heater", "Heater"),
                    ("iron", "Iron"),
                    ("oven", "Oven"),
                    ("kettle", "Kettle"),
                    ("microwave", "Microwave"),
                    ("coffee_maker", "Coffee maker"),
                    ("dishwasher", "Dishwasher"),
                    ("washing_machine", "Washing machine"),
                    ("dryer", "Dryer"),
                    ("fridge", "Fridge"),
                    ("freezer", "Freezer"),
                    ("water_heater", "Water heater"),
                    ("car_charger", "Car charger"),
                    ("heat_pump", "Heat pump"),
                    ("pump", "Pump"),
                    ("mains", "Whole-house meter"),
                    ("other", "Other"),
                ],
                default="other",
                max_length=20,
            ),
        ),
        migrations.RunPython(guess_again, migrations.RunPython.noop),
    ]
