"""The sample rate among a file's settings, given as a rate or as the time between samples."""

import re
from collections.abc import Iterable

from identification.waveform.sampling import is_readable

_SETTING = re.compile(
    r"\b(?:(?P<rate>sampl[a-z]*[ _]?(?:rate|freq[a-z]*)|fs|sr|rate|^freq(?:uency)?)"
    r"|sampl[a-z]*[ _]?(?:interval|period)|increment|tinc|dt|delta_[tx])"
    r"[\W_]{0,9}(?P<before>[kmuµ]?)(?:hz|sa?/s|s)?\W{0,9}"
    r"(?P<number>\d+(?:[.,]\d+)?(?:e[-+]?\d\d?)?)\s*(?P<after>k|[muµ](?=s))?"
)
_PLAINLY_NAMED = re.compile(r"sampl|tinc|^(?:fs|sr|rate|dt)")
_PREFIXES = {"k": 1e3, "m": 1e-3, "u": 1e-6, "µ": 1e-6}


def stated_rate_hz(settings: Iterable[str]) -> float | None:
    """From lines such as `Sample rate: 6.4 kHz` or `tInc = 2e-05`.

    A rate beyond the limits counts only if there is no other, and if its name could not be another setting's.
    """
    rates_hz, named_hz = [], []
    for match in (match for line in settings for match in _SETTING.finditer(line.lower())):
        number, prefix = match["number"], match["before"] or match["after"]
        if match["rate"] and not prefix:
            number = re.sub(r"^(\d{1,3})[.,](\d{3})$", r"\1\2", number)  # Grouped digits, as in 30,000 Hz.
        if value := float(number.replace(",", ".")) * _PREFIXES.get(prefix, 1):
            rates_hz.append(value if match["rate"] else 1 / value)
            named_hz += rates_hz[-1:] if _PLAINLY_NAMED.match(match.string, match.start()) else []
    return next(iter([*filter(is_readable, rates_hz), *named_hz]), None)
