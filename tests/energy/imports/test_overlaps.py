import io

import pytest

from energy.history.periods import recorded
from energy.imports import importing
from energy.readers.files.reading import Options
from energy.reports.report import report
from energy.series.preview import preview
from households.jobs import no_progress
from tests.energy.readers.reading import table, zipped

HEADER, STAMP = "Time Bucket (UTC),Home-Mains_A ({})", "%m/%d/%Y %H:%M:%S"
# A steady kilowatt, exported at 12:30 on the third day.
EMPORIA = {
    "Home-1DAY.csv": table(HEADER.format("kWhs"), [24, 24, 12.5], 86_400, stamp=STAMP).encode(),
    "Home-1H.csv": table(HEADER.format("kWhs"), [1] * 60 + [0.5], 3600, stamp=STAMP).encode(),
    "Home-15MIN.csv": table(HEADER.format("kWatts"), [1] * 242, 900, stamp=STAMP).encode(),
}


@pytest.mark.parametrize(
    "files",
    [EMPORIA, {"export.zip": zipped(EMPORIA)}, dict(reversed(EMPORIA.items())), *(dict([f]) for f in EMPORIA.items())],
    ids=",".join,
)
def test_emporias_unfinished_day_and_hour_are_counted_once(household, files):
    opened = [(io.BytesIO(data), name, Options()) for name, data in files.items()]
    with importing.reading(opened, no_progress) as spools:
        importing.finish(household, importing.keep(household, spools))
    (mains,) = report(household, recorded(household))["appliances"]
    assert mains["energy_wh"] == pytest.approx(60_500)


def test_the_preview_of_such_an_archive_shows_the_total_that_is_stored():
    shown = preview(io.BytesIO(zipped(EMPORIA)), "export.zip", Options())
    assert [channel["energy_wh"] for channel in shown["channels"]] == [pytest.approx(60_500)]
