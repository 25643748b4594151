"""A surveyed capture as bytes for the database.

The loads, which the methods read, keep their full precision. The waveforms are kept to 16 bits of each channel's peak.
"""

import json
import struct

import numpy as np
import zstandard

from households.refusal import Refusal
from identification.waveform import stored
from identification.waveform.capture import Capture
from identification.waveform.load import Event
from identification.waveform.survey import Survey

FORMAT = 1
_PREFIX = struct.Struct("<BI")  # Format, and the length of the JSON header. The loads follow it, then the waveforms.


def pack(found: Survey) -> bytes:
    capture = found.capture
    loads = list(dict.fromkeys([found.load, *(event.load for event in found.events)]))
    packed = [stored.pack(load) for load in loads]
    channels = [*capture.voltage_v, *capture.current_a]
    steps = [float(np.abs(channel).max()) / 32767 or 1.0 for channel in channels]
    counts = np.array([np.rint(channel / step).astype("<i2") for channel, step in zip(channels, steps, strict=True)])
    counts[:, 1:] = np.diff(counts)  # A difference may wrap round, and the sum that undoes it wraps back.
    header = json.dumps(
        {
            "rate_hz": float(capture.rate_hz),
            "mains_hz": float(capture.mains_hz),
            "corrections": capture.corrections,
            "scales": capture.scales,
            "origin": capture.origin,
            "steps": steps,
            "load_bytes": [len(each) for each in packed],
            "events": [[event.at_s, event.direction, loads.index(event.load)] for event in found.events],
        }
    ).encode()
    waveforms = zstandard.compress(counts.view(np.uint8).reshape(-1, 2).T.tobytes(), 1)
    return b"".join([_PREFIX.pack(FORMAT, len(header)), header, *packed, waveforms])


def unpack(data: bytes | memoryview, *, waveforms: bool = True) -> Survey:
    """Without `waveforms` the capture holds no samples, which is enough for an answer and much quicker."""
    version, length = _PREFIX.unpack_from(data)
    if version != FORMAT:
        raise Refusal("This capture was saved by a newer Wattward. Upgrade to open it.")
    at = _PREFIX.size + length
    header = json.loads(bytes(data[_PREFIX.size : at]))
    loads = []
    for size in header["load_bytes"]:
        loads.append(stored.unpack(data[at : at + size]))
        at += size
    samples = zstandard.decompress(data[at:]) if waveforms else b""
    planes = np.frombuffer(samples, np.uint8).reshape(2, len(header["steps"]), -1)
    counts = np.cumsum(planes[0] | planes[1].astype(np.int16) << 8, axis=1, dtype=np.int16)
    voltage_v, current_a = np.split(counts * np.array(header["steps"])[:, None], 2)
    # Release 0.1.0 kept neither of the last two.
    reading = tuple(header["corrections"]), tuple(header.get("scales") or ()) or None, header.get("origin", "")
    capture = Capture(voltage_v, current_a, header["rate_hz"], header["mains_hz"], *reading)
    return Survey(capture, loads[0], tuple(Event(at_s, way, loads[place]) for at_s, way, place in header["events"]))
