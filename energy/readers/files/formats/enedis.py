"""Enedis, for France's Linky: two lines say what the table below holds, which is an index or a value for each step."""

from dataclasses import replace
from itertools import pairwise

from energy.readers.files.layout import Layout, meter
from energy.readers.files.table import Table
from energy.readers.files.timing import timed
from energy.readers.meaning.units import ENERGY_UNITS, SCALES
from energy.readers.options import Number


def layout(table: Table) -> Layout | None:
    pairs = (pair for pair in pairwise(filter(any, table.above)) if pair[0][0].lower() == "identifiant prm")
    facts = {title.lower().replace("é", "e"): fact for pair in pairs for title, fact in zip(*pair, strict=False)}
    unit, export = facts.get("unite", ""), facts.get("grandeur metier", "").lower() == "production"
    if unit not in SCALES or "maximale" in facts.get("type de donnees", "").lower():
        return None
    times = replace(timed(table, "Enedis"), whole_house=True)
    filled = {name: place for place, name in enumerate(table.names) if table.cells(place)}
    if "valeur" in filled:
        number = Number.ENERGY if unit in ENERGY_UNITS else Number.MEAN
        column = meter(table.header[filled["valeur"]], unit, number, export=export)
        # The load curve's stamps end their half hours.
        return replace(times, columns={filled["valeur"]: column}, stamp="end" if number is Number.MEAN else times.stamp)
    # The total, the supplier's registers and the network's registers each count all the energy.
    for prefix in ("eas t", "eas f", "eas d"):
        if places := [place for name, place in filled.items() if name.startswith(prefix)]:
            part = "tariff" if len(places) > 1 else None
            columns = {at: meter(table.header[at], unit, Number.COUNTER, export=export, part=part) for at in places}
            return replace(times, columns=columns)
    return None
