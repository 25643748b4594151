"""A file of any supported format becomes readings."""

from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
import pyarrow as pa
from pyarrow import csv

from energy.readers.account import Account
from energy.readers.options import Options
from energy.readers.readings import Form, Origin, Readings, Timing
from energy.readers.timing import infer_timing
from households.kinds import Sense
from households.refusal import Question, Refusal

__all__ = ["Account", "Options", "read"]


def read(file: BinaryIO, name: str, options: Options, account: Account) -> Iterator[Readings]:
    """Bounded chunks of each channel. After a `Refusal`, nothing that came before it may be kept."""
    if not options.timezone:
        raise Question("The times carry no zone.", "timezone")
    packed = file.read(2) == b"\x1f\x8b"
    file.seek(0)
    account.format = "Plain table"
    try:
        for block in csv.open_csv(
            pa.input_stream(file, compression="gzip" if packed else None), csv.ReadOptions(block_size=16 << 20)
        ):
            account.rows += len(block)
            spans = block.column_names[1] == "end"
            at = [_instants(block.column(i), options.timezone) for i in range(1 + spans)]
            for column in block.column_names[1 + spans :]:
                values = block.column(column).cast(pa.float32()).to_numpy(zero_copy_only=False)
                origin = Origin(column, Sense.OCCUPIED if column == "occupied" else None)
                if spans:
                    timing = Timing(Form.CHANGES, 1, int((at[1] - at[0]).max() // 1000), 1)
                    yield Readings(origin, timing, np.append(at[1], at[0]), np.append(values * np.nan, values))
                else:
                    yield Readings(origin, infer_timing(at[0], values), at[0], values)
    except pa.ArrowException as error:
        raise Refusal(f"{name} cannot be read: {error}") from error


def _instants(stamps: pa.Array, zone: str) -> np.ndarray:
    import pyarrow.compute as pc

    stamps = stamps if stamps.type.tz else pc.assume_timezone(stamps, zone)
    return stamps.cast(pa.timestamp("ms", "UTC")).cast(pa.int64()).to_numpy()
