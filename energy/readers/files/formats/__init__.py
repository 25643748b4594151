"""The formats. Each module's `layout` describes a table that it recognises, and gives None for any other."""

from energy.readers.files.account import NoReadings
from energy.readers.files.formats import (
    any_table,
    billing_periods,
    calendar_columns,
    day_headings,
    day_rows,
    dsmr_reader,
    eiep13a,
    emoncms,
    emporia,
    enedis,
    eve,
    fritz,
    green_button,
    green_button_text,
    home_assistant,
    home_assistant_energy,
    homewizard,
    iotawatt,
    nem12,
    octopus,
    sense,
    shelly_gen1,
    shelly_gen2,
    time_columns,
    tracebase,
    utility_csv,
)
from energy.readers.files.layout import Layout
from energy.readers.files.table import Table, head_of
from energy.readers.files.unpacking import Entry

FORMATS = (
    home_assistant,
    home_assistant_energy,
    emporia,
    shelly_gen1,
    shelly_gen2,
    homewizard,
    dsmr_reader,
    green_button,
    nem12,
    eiep13a,
    fritz,
    enedis,
    utility_csv,
    octopus,
    eve,
    sense,
    iotawatt,
    emoncms,
    tracebase,
)
RESHAPED = (home_assistant_energy, green_button_text, day_rows, time_columns)
UNDATED = (nem12, eiep13a, fritz, calendar_columns, day_headings, billing_periods)


def table_of(entry: Entry) -> Table:
    """Reads a file as a table. One that has no column of dates and times is first given one."""
    head = head_of(entry)
    return next(filter(None, (each.dated(entry, head) for each in UNDATED)), None) or Table.of(entry)


def recognised(table: Table) -> tuple[Table, Layout]:
    """A table of another shape is first turned into one with a row for each time."""
    table = next(filter(None, (each.reshaped(table) for each in RESHAPED)), table)
    if not table.sample:
        raise NoReadings("The file has no rows of readings.")
    return table, next(filter(None, (each.layout(table) for each in FORMATS)), None) or any_table.layout(table)
