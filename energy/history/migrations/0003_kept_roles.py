"""Gives each channel the role that keeps its household's totals."""

import re
from collections import defaultdict
from typing import Any

import numpy as np
from django.db import migrations

PHASE = re.compile(r"[\W_]+(?:phase[\W_]*)?([abc]|l?[123])\W*$")
EXPORT = re.compile(r"[\W_]+export\W*$")
ENERGY_WH, EXPORT_WH = 2, 3  # among the five numbers of a rollup's cell


def keep_totals(apps: Any, schema_editor: Any) -> None:
    appliances, days = apps.get_model("households", "Appliance").objects, apps.get_model("history", "Day").objects
    appliances.update(placement="kept")
    meters: dict[Any, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for meter in appliances.filter(kind="mains").order_by("name", "pk"):
        cells = b"".join(days.filter(appliance=meter).values_list("three_hourly", flat=True))
        draws, feeds = (bool(np.frombuffer(cells, "<f4")[place::5].any()) for place in (ENERGY_WH, EXPORT_WH))
        meter.role, meter.flow, meter.nets = "grid", "feeds" if feeds and not draws else "both", draws and feeds
        name = meter.name.casefold()
        name = EXPORT.sub("", name) if meter.flow == "feeds" else name
        suffix = PHASE.search(name)
        meter.phase = suffix and "abc123".index(suffix[1][-1]) % 3 + 1
        meters[meter.household_id, meter.flow][PHASE.sub(" phases", name)].append(meter)
    for groups in meters.values():
        for phases in groups.values():
            repeated = len({meter.phase for meter in phases}) < len(phases)
            for number, meter in enumerate(phases, 1):
                if len(phases) == 1 and len(groups) > 1:
                    meter.phase = None  # it stood in for the other meters, and was never added to them
                elif repeated and meter.phase:
                    meter.phase = number
                if len(phases) > 1 and any(each.nets for each in phases):
                    meter.register = f"Phase {meter.phase}"  # registers are added as these were, without netting
                meter.save()


class Migration(migrations.Migration):
    dependencies = [("history", "0002_format_index"), ("households", "0006_no_aliases")]

    operations = [migrations.RunPython(keep_totals)]
