"""A file of any supported format becomes readings."""

import hashlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import BinaryIO

import numpy as np

from energy.readers.files import workbook
from energy.readers.files.account import Account, NoReadings
from energy.readers.files.channels import MOST_COLUMNS, Channels
from energy.readers.files.formats import green_button, recognised, side_by_side, table_of
from energy.readers.files.row_times import settled
from energy.readers.files.rows import REMARK_ROW, Rows
from energy.readers.files.stamps import is_stamp
from energy.readers.files.table import Table
from energy.readers.files.unfinished import cut_short
from energy.readers.files.unpacking import Entry, entries
from energy.readers.options import Options
from energy.readers.readings import Readings
from households.refusal import Question, Refusal

__all__ = ["Account", "Options", "read"]


def read(file: BinaryIO, name: str, options: Options, account: Account) -> Iterator[Readings]:
    """Bounded chunks of each channel. After a `Refusal`, nothing that came before it may be kept."""
    passed_over, found = [], False
    for entry in entries(file, name):
        for label, opened in tables_in(entry):
            where = " ".join(filter(None, (entry.name if entry.name not in name else "", label)))
            try:
                for table in side_by_side.parted(opened()):
                    for readings in _of_table(table, options, account):
                        found = True
                        yield readings
            except NoReadings as refusal:
                passed_over.append(f"{where}: {refusal}" if where else str(refusal))
            except Question:
                raise
            except Refusal as refusal:
                raise Refusal(f"{where}: {refusal}") if where else refusal from None
    if not found:
        raise Refusal(passed_over[0] if passed_over else "The file holds no readings.")
    yield from account.unfinished.withdrawn([account.unfinished])
    for reason in passed_over:
        account.note(f"Passed over {reason}")


def tables_in(entry: Entry) -> Iterator[tuple[str, Callable[[], Table]]]:
    start = entry.start(512)
    if start.startswith(workbook.SIGNATURES):
        yield from ((f"sheet “{name}”", partial(table_of, sheet)) for name, sheet in workbook.sheets(entry))
    elif start.lstrip(b"\xef\xbb\xbf \r\n\t").startswith(b"<"):
        yield "", partial(green_button.table_of, entry)
    else:
        yield "", partial(table_of, entry)


def _of_table(table: Table, options: Options, account: Account) -> Iterator[Readings]:
    if len(table.header) > MOST_COLUMNS and not is_stamp(table.header[-1]):
        raise Refusal(f"The file has more than {MOST_COLUMNS} columns. Export fewer at a time.")
    for note in table.notes:
        account.note(note)
    table, layout = recognised(table)
    stated, layout = options.stamp or layout.stamp, settled(table, layout, options)
    if layout.stamp != stated:
        account.note("Going by where they fall in the day, the times are read as the ends of their intervals.")
    if not account.format:
        account.format = layout.format
        account.fingerprint = hashlib.sha256(repr((layout.format, table.names)).encode()).hexdigest()[:16]
    told = options.appliance or any(each.role or each.appliance for each in options.columns.values())
    account.clamp |= layout.clamp and not told
    if "\ufffd" in "".join(table.header):
        account.note("Some letters in the header could not be read. Save the file as UTF-8 to keep them.")
    channels = Channels(table, layout, options, account)
    found = False
    chunks = channels.readings(Rows(table, layout, options, account, channels.add).series())
    for readings in cut_short(chunks, account.note) if layout.unfinished else chunks:
        found = found or not np.isnan(readings.values).all()
        if layout.unfinished:
            account.unfinished.note(readings)
        yield readings
    if not found:
        raise NoReadings(_why_empty(account))


def _why_empty(account: Account) -> str:
    aside = [each for each in account.set_aside if each["reason"] != REMARK_ROW]
    # A few bad rows are not the cause where no column could be read anyway.
    unread = account.columns and all(each["skipped"] for each in account.columns)
    if aside and not (unread and 2 * sum(each["count"] for each in aside) < account.rows):
        return f"No reading is left: row {aside[0]['rows'][0]} has {aside[0]['reason']}."
    reasons = [f"{each['column']}: {each['skipped']}" for each in account.columns if each["skipped"]]
    return f"The file holds no readings ({'; '.join(reasons[:3]) or 'a counter needs two rows'})."
