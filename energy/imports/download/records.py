"""A download's records: checked against the models, then copied into a household under new ids."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from django.apps import apps
from django.core.exceptions import ValidationError
from django.db import IntegrityError, models

from energy.imports.download.archive import Archive, changed, records_name, weights_name
from energy.imports.download.tables import CARRIED, Carried
from energy.series.store import ALL_TIME
from households.models import Household

Row = dict[str, Any]
Table = type[models.Model]
HOUSEHOLD = "households.household"


def rows_of(archive: Archive, label: str) -> list[Row]:
    """A table's rows with checked values. A column that the download lacks is left to its default."""
    table, carried, rows = apps.get_model(label), CARRIED.get(label, Carried()), []
    for given in archive.records(label):
        row: Row = {}
        for field in table._meta.local_concrete_fields:
            try:
                if isinstance(field, models.BinaryField):
                    row[field.attname] = archive.read(weights_name(row["id"]))
                elif field.attname in given or field.primary_key:
                    row[field.attname] = _checked(field, given.get(field.attname))
            except (ValidationError, TypeError, ValueError, OverflowError) as error:
                raise changed(records_name(label), f"see its {field.name}") from error
        if not carried.sound(row):
            raise changed(records_name(label))
        rows.append(row | carried.reset)
    return rows


def _checked(field: Any, given: Any) -> Any:
    value = field.to_python(given)
    if value is None and field.null:
        return None
    field.run_validators(value)
    unlisted = field.choices and value != "" and value not in dict(field.flatchoices)
    unstorable = isinstance(value, str) and ("\0" in value or value != value.encode(errors="replace").decode())
    endless = isinstance(value, float) and not math.isfinite(value)
    out_of_time = isinstance(value, int) and abs(value) > 2 * ALL_TIME[1] and field.name.endswith("_s")
    if value is None or unlisted or unstorable or endless or out_of_time:
        raise ValueError(field.name)
    return value


class Copy:
    """Adds rows to a household. A row that the household has already stays as it is. Use it in a transaction."""

    def __init__(self, household: Household, former_id: int) -> None:
        self._ids: dict[Table, dict[Any, Any]] = defaultdict(dict, {Household: {former_id: household.pk}})
        self.added: set[tuple[Table, Any]] = set()

    def id_of(self, table: Table, former_id: Any) -> Any:
        return self._ids[table].get(former_id)

    def is_new(self, table: Table, former_id: Any) -> bool:
        return (table, former_id) in self.added

    def match(self, table: Table, former_id: Any, pk: Any) -> None:
        """Take a row of the download for this row of the household."""
        self._ids[table][former_id] = pk

    def add(self, tables: Mapping[str, list[Row]]) -> None:
        for label, rows in tables.items():
            try:
                self._add_table(apps.get_model(label), CARRIED[label], rows)
            except IntegrityError as error:
                raise changed(records_name(label), "a row is incomplete or repeated") from error
        # A row may point to one that was added after it, as an appliance does to its circuit.
        for label, rows in tables.items():
            table = apps.get_model(label)
            for link in (link for link in _links(table) if link.null):
                for row in rows:
                    target = self.id_of(link.related_model, row.get(link.attname))
                    if target is not None and self.is_new(table, former_id := row[table._meta.pk.attname]):
                        table._base_manager.filter(pk=self.id_of(table, former_id)).update(**{link.attname: target})

    def _add_table(self, table: Table, carried: Carried, rows: list[Row]) -> None:
        key, links = table._meta.pk.attname, _links(table)
        parents = [link for link in links if not link.null]
        identity = carried.identity or tuple(name for name in next(iter(rows), ()) if name != "id")
        present = {} if carried.with_parent or not rows else self._present(table, parents[0], identity)
        for row in rows:
            values = row | {link.attname: self.id_of(link.related_model, row.get(link.attname)) for link in links}
            values |= {name: self.id_of(apps.get_model(of), row.get(name)) or 0 for name, of in carried.numbers.items()}
            if any(values[link.attname] is None for link in parents):
                continue
            known_as = repr([values.get(name) for name in identity])
            if carried.with_parent and not self.is_new(parents[0].related_model, row[parents[0].attname]):
                if parents[0].primary_key and table._base_manager.filter(pk=values[key]).exists():
                    self.match(table, row[key], values[key])
            elif known_as in present:
                self.match(table, row[key], present[known_as])
            elif row[key] not in self._ids[table]:
                values.pop("id", None)
                # As a fixture is loaded: its times are kept, and no signal marks anything stale.
                (record := table(**values)).save_base(raw=True, force_insert=True)
                self.match(table, row[key], record.pk)
                self.added.add((table, row[key]))
                if carried.identity:  # 0.1.0 could hold a schedule's row twice
                    present[known_as] = record.pk

    def _present(self, table: Table, parent: Any, identity: tuple[str, ...]) -> dict[str, Any]:
        rows = table._base_manager.filter(**{f"{parent.attname}__in": self._ids[parent.related_model].values()})
        return {repr(values): pk for pk, *values in rows.values_list("pk", *identity)}


def _links(table: Table) -> list[Any]:
    return [field for field in table._meta.local_concrete_fields if field.is_relation]
