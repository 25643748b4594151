"""A load as bytes for the database, so that a library is learnt without reading its captures again."""

import struct
from typing import get_args

import numpy as np

from households.refusal import Refusal
from identification.waveform.load import POINTS, Direction, Load, Transient

FORMAT = 1
_HEADER = struct.Struct("<BBBBdd")  # Format, steady cycles, transient cycles, direction, mains_hz, power_w.


def pack(load: Load) -> bytes:
    transient = load.transient
    arrays = [load.voltage_v, load.current_a] + ([transient.voltage_v, transient.current_a] if transient else [])
    switching = (len(transient.voltage_v), get_args(Direction).index(transient.direction)) if transient else (0, 0)
    header = _HEADER.pack(FORMAT, len(load.voltage_v), *switching, load.mains_hz, load.power_w)
    return header + np.concatenate(arrays).astype("<f4").tobytes()


def unpack(data: bytes | memoryview) -> Load:
    version, steady, switching, direction, mains_hz, power_w = _HEADER.unpack_from(data)
    if version != FORMAT:
        raise Refusal("This library was saved by a newer Wattward. Upgrade to use it.")
    cycles = np.frombuffer(data, "<f4", offset=_HEADER.size).reshape(-1, POINTS).astype(float)
    voltage_v, current_a, transient_v, transient_a = np.split(cycles, np.cumsum([steady, steady, switching]))
    transient = Transient(transient_v, transient_a, get_args(Direction)[direction]) if switching else None
    return Load(voltage_v, current_a, mains_hz, transient, power_w)
