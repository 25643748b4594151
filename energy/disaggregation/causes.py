"""Why an alert that rests on an estimate was raised."""

from enum import StrEnum


class Cause(StrEnum):
    """These are stored, so their values never change."""

    NO_COOLING = "probably_no_cooling"
    LONG_COOLING = "probably_long_cooling"
    LONG_RUN = "probably_long_run"
    LEFT_ON = "probably_left_on"
