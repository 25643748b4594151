"""Small simulated captures, and the ways in which they reach the site."""

import io
import zipfile
from functools import cache

import numpy as np
from django.core.files.uploadedfile import SimpleUploadedFile

from identification.models import Batch
from identification.waveform.simulation import Run, as_csv, simulate
from tests.homes import work

PAGES = "/h/home/identify/"
API = "/api/v1/households/home/identification/"
RATE_HZ = 3200


def rows(*appliances, seed=0, on_s=-np.inf, off_s=np.inf, duration_s=0.3):
    return simulate([Run(name, on_s, off_s) for name in appliances], duration_s=duration_s, rate_hz=RATE_HZ, seed=seed)


@cache
def capture(*appliances, **options):
    return as_csv(rows(*appliances, **options))


def switched(appliance, seed=0):
    return capture(appliance, seed=seed, on_s=0.3, off_s=1.3, duration_s=1.6)


def bare(appliance, divide_by=(1, 1)):
    """Two columns, with no heading and no time."""
    text = io.BytesIO()
    np.savetxt(text, rows(appliance)[:, 1:] / divide_by, "%.5f", ",")
    return text.getvalue()


def zipped(files):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return saved.getvalue()


def uploaded(files):
    return [SimpleUploadedFile(name, data) for name, data in files.items()]


def upload(client, files, *, finish=True, **fields):
    """Through the page."""
    response = client.post(PAGES, {"files": uploaded(files), "method": "wattward", **fields})
    assert response.status_code == 302, response.content
    if finish:
        work()
    return Batch.objects.first()


def teach(client, label, *files):
    return upload(client, {f"{label}-{at}.csv": data for at, data in enumerate(files)}, label=label)


def labels(batch):
    return {each.file: each.result["label"] for each in batch.captures.all()}
