"""The public recordings that evaluations run on, read as an upload of them would be."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from energy.readers.files.reading import Account, Options, read
from energy.series.spans import DAY_S
from energy.series.trace import Trace
from energy.series.tracing import Points, trace_of
from households.kinds import Kind, guess_kind
from households.refusal import Refusal

ECO_MONTHS = ("2012-06", "2012-07", "2012-08")


@dataclass(frozen=True, eq=False)
class Recording:
    """One appliance over whole UTC days."""

    name: str
    power: Trace
    occupied: Trace  # over the same period; unknown throughout where nobody recorded it

    @property
    def kind(self) -> Kind:
        return guess_kind(self.name)

    def days(self) -> list[Trace]:
        """The days that have readings."""
        days = (self.power.between(at, at + DAY_S) for at in range(self.power.start, self.power.end, DAY_S))
        return [day for day in days if day.known.any()]

    def between(self, start: int, end: int) -> "Recording":
        return replace(self, power=self.power.between(start, end), occupied=self.occupied.between(start, end))


def eco(datasets: Path, *months: str) -> list[Recording]:
    """The nine plugs of ECO's house 2 over these of `ECO_MONTHS`, or over all of them."""
    (occupied,) = _traces([datasets / "eco" / "occupancy.csv"]).values()
    plugs = _traces([datasets / "eco" / f"{month}.csv.gz" for month in months or ECO_MONTHS])
    return [Recording(name, power, occupied.between(power.start, power.end)) for name, power in plugs.items()]


def tracebase(datasets: Path) -> list[Recording]:
    """An appliance for each file. Its days are not all consecutive."""
    recordings = []
    for path in sorted((datasets / "tracebase").glob("*.csv.gz")):
        name = path.name.removesuffix(".csv.gz")
        power = next(iter(_traces([path], name).values()))
        recordings.append(Recording(name, power, Trace.unknown(power.start, power.end)))
    if not recordings:
        raise Refusal(f"There are no tracebase recordings in {datasets}.")
    return recordings


def _traces(paths: list[Path], appliance: str | None = None) -> dict[str, Trace]:
    channels: dict[str, list[Points]] = defaultdict(list)
    for path in paths:
        if not path.is_file():
            raise Refusal(f"The data set's file {path} is missing.")
        with path.open("rb") as file:
            for chunk in read(file, path.name, Options(timezone="UTC", appliance=appliance), Account()):
                if len(chunk.at_ms):
                    channels[chunk.origin.name].append(Points.ordered(chunk.timing, chunk.at_ms, chunk.values))
    return {name: over_whole_days(channels.pop(name)) for name in list(channels)}


def over_whole_days(parts: list[Points]) -> Trace:
    days = np.array([part.at_ms[[0, -1]] for part in parts]) // (DAY_S * 1000)
    return trace_of([parts], int(days.min()) * DAY_S, (int(days.max()) + 1) * DAY_S)
