"""Gathers the evidence on a table's columns, with what a person says of them laid over what the file says."""

from dataclasses import replace
from datetime import datetime

from energy.readers.files.layout import Column, Layout
from energy.readers.files.series import Series
from energy.readers.files.table import Table
from energy.readers.meaning.claims import claimed
from energy.readers.meaning.evidence import Evidence
from energy.readers.options import ROLES, Correction, Number, Options
from energy.readers.timing import CHANGE_ONLY
from households.kinds import Kind, Sense
from households.refusal import Refusal
from households.roles import Flow, Role
from households.times import zone_named


class Evidences:
    def __init__(self, table: Table, layout: Layout, options: Options) -> None:
        self._options = options
        self._kinds = {name.casefold(): Kind(kind) for name, kind in options.kinds.items()}
        self._roles = {name.casefold(): role for name, role in options.roles.items() if role in ROLES}
        self._shared = Evidence(
            "",
            file_name=table.stem,
            preamble=tuple(cell for row in table.above[:30] for cell in row[:20] if cell),
            beside=tuple(filter(None, table.header)),
            of_a_hub=layout.timing is CHANGE_ONLY,
            of_a_utility=layout.whole_house,
            has_ends=bool(layout.end),
            by_date=layout.by_date,
            default_name=options.appliance,
            default_unit=options.unit,
            default_counter=options.counter,
        )

    def of(self, column: Column) -> Evidence:
        """All but the values."""
        correction = self._options.columns.get(column.title, Correction())
        evidence = replace(
            self._shared,
            title=column.label or column.title,
            stated=column,
            shown=column.shown,
            meter_id=column.meter_id,
            by_person=bool(correction.role),
            wanted=bool(correction.role or correction.unit or correction.number),
        )
        name = claimed(evidence)[0].name
        given = correction.appliance if correction.appliance != name else None
        stated = _corrected(column, correction, name)
        stated = replace(stated, room=correction.room or stated.room or (self._options.room if stated.sense else None))
        known = (given or name).casefold()
        return replace(
            evidence,
            stated=replace(stated, name=given, device="") if given and stated.sense else stated,
            given_name=given,
            known_kind=self._kinds.get(known),
            known_role=self._roles.get(known),
        )

    def with_values(self, evidence: Evidence, series: Series | None) -> Evidence:
        if series is None:
            return evidence
        zone = self._options.timezone
        offset = datetime.fromtimestamp(series.at_ms[0] / 1000, zone_named(zone)).utcoffset() if zone else None
        offset_s = None if offset is None else int(offset.total_seconds())
        return replace(evidence, values=series.values, at_ms=series.at_ms, utc_offset_s=offset_s)


def _corrected(column: Column, correction: Correction, name: str) -> Column:
    if correction.skip or correction.role == Role.IGNORED:
        return replace(column, name=name, skipped="left out on request")
    if correction.sense or correction.number == Number.PRESENCE:
        sense = Sense(correction.sense or column.sense or Sense.OCCUPIED)
        return Column(column.title, name, None, Number.PRESENCE, sense=sense, room=column.room, absence=column.absence)
    if not (correction.role or correction.unit or correction.number):
        return column
    if column.skipped or column.sense:
        column = Column(column.title, role=None)
    if correction.role:
        role, flow = ROLES[correction.role]
        kept = column.flow if role is column.role or column.flow is Flow.FEEDS else Flow.BOTH
        column = replace(column, role=role, flow=flow or kept)
    column = column.with_unit(correction.unit) if correction.unit else column
    column = column.with_number(Number(correction.number)) if correction.number else column
    if correction.unit and not column.unit:
        wanted = "W or kW" if column.number in (Number.POWER, Number.MEAN) else "Wh or kWh"
        raise Refusal(f"As {column.number}, {column.title} must be in {wanted}, not {correction.unit}.")
    return column
