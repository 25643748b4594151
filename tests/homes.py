"""Small households made through the real import path."""

import io
from datetime import UTC, datetime

import numpy as np

from energy.imports import importing
from energy.readers.files.reading import Options
from households.jobs import carry_out, no_progress
from households.models import Job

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
