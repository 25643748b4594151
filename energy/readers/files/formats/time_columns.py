"""A table with a row for each appliance and a column for each time."""

from itertools import zip_longest

from energy.readers.files.stamps import is_stamp
from energy.readers.files.table import Table, entry_of, rows_of


def reshaped(table: Table) -> Table | None:
    if len(table.header) < 5 or not all(map(is_stamp, table.header[1:5])):
        return None
    rows = [["time", *table.header[1:]], *(row for row in rows_of(table) if any(row))]
    return Table.of(entry_of(table.entry.name, zip_longest(*rows, fillvalue=""), table.separator))
