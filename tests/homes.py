"""Small households made through the real import path."""

import io
import uuid
from datetime import UTC, datetime

import numpy as np

from energy.history.refresh import catch_up, refresh
from energy.history.staleness import mark_power
from energy.history.whole import whole
from energy.imports import importing
from energy.readers.files.reading import Options
from energy.readers.readings import Form, Origin, Timing
from energy.series import store
from energy.series.channels import channel_for
from energy.series.codec import pack
from energy.series.models import Segment
from energy.series.tracing import Points
from households.jobs import carry_out, no_progress
from households.models import Appliance, Job

START = int(datetime(2026, 3, 2, tzinfo=UTC).timestamp())


def plain_file(start=START, step_s=1, **columns):
    """CSV text with UTC times. Each column is a list of (seconds, value); None is a missing value."""
    cells = [
        [("" if value is None else str(value)) for seconds, value in rows for _ in range(seconds // step_s)]
        for rows in columns.values()
    ]
    times = np.datetime_as_string(np.datetime64(start, "s") + step_s * np.arange(len(cells[0])), timezone="UTC")
    return "\n".join([",".join(["time", *columns]), *map(",".join, zip(times, *cells, strict=True))]) + "\n"


def import_text(household, text, name="file.csv", **options):
    """Gives the import's summary."""
    options = importing.settled(Options.from_dict(options), household)
    with importing.reading([(io.BytesIO(text.encode()), name, options)], no_progress) as spools:
        kept = importing.keep(household, spools)
    return importing.finish(household, kept)[0]


def work():
    """Carry out the queued jobs in this process."""
    while job := Job.objects.filter(state=Job.State.QUEUED).order_by("pk").first():
        carry_out(job.pk)


def store_power(household, name, watts, start=START, step_s=60, **described):
    """Mean powers at a regular step, under an `Origin` that is given and not read from a file."""
    channel, _ = channel_for(household, Origin(name, **described))
    source = household.sources.create(name=name, digest=uuid.uuid4().hex)
    at_ms = 1000 * (start + step_s * np.arange(len(watts)))
    points = Points(Timing.regular(step_s, Form.MEANS), at_ms, np.asarray(watts, np.float32))
    Segment.objects.bulk_create(store.segment(channel.pk, source.pk, packed) for packed in pack(points))
    mark_power(channel.pk)
    refresh([channel.pk])
    return Appliance.objects.get(pk=channel.pk)


def totals(household, start=START, days=40):
    """Watt-hours drawn, exported, generated and used. None is unknown."""
    catch_up(household)
    found = whole(list(Appliance.objects.filter(household=household)), np.array([start, start + days * 86_400]))
    each = (found.energy_wh[0], found.export_wh[0], found.solar_wh[0], found.used_wh[0])
    return [None if np.isnan(wh) else round(float(wh), 1) for wh in each]
