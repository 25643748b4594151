"""The data behind a capture's figures."""

from typing import Any

from identification.methods.gaf_image import load_field
from identification.waveform.plots import cycle_series, waveform_series
from identification.waveform.survey import Survey

_FIELD_SIDE_PX = 96


def figures_of(found: Survey) -> dict[str, Any]:
    return {
        "rate_hz": found.capture.rate_hz,
        "mains_hz": found.capture.mains_hz,
        "duration_s": found.capture.duration_s,
        "phases": waveform_series(found.capture),
        "events": [{"at_s": event.at_s, "direction": event.direction} for event in found.events],
        "cycle": cycle_series(found.load),
        "gadf": load_field(found.load, "gadf", _FIELD_SIDE_PX).round(2).tolist(),
        "gasf": load_field(found.load, "gasf", _FIELD_SIDE_PX).round(2).tolist(),
    }
