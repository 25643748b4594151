"""Simulated captures, for the demo and for anyone who has no probe yet."""

import io
import zipfile
from functools import cache

import numpy as np
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction

from households.jobs import carry_out
from households.models import Household
from identification import batches, library
from identification.models import Batch
from identification.waveform.simulation import APPLIANCES, Run, samples, simulate

ZIP_NAME = "simulated-captures.zip"
_EXAMPLES_EACH = 3
_LEFT_TO_TEACH = ("kettle", "fan")


@cache
def simulated_zip() -> bytes:
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in samples().items():
            archive.writestr(name, data)
    return saved.getvalue()


def add_simulated_captures(household: Household) -> Batch:
    """A small library, so that every method has something to learn, and one upload already identified."""
    from identification.methods.answer import examine

    if batch := household.batches.filter(name=ZIP_NAME).first():
        return batch
    for name in (name for name in APPLIANCES if name not in _LEFT_TO_TEACH):
        for take in range(_EXAMPLES_EACH):
            saved = io.BytesIO()
            np.save(saved, simulate([Run(name, 0.3, 1.6)], seed=100 + take))
            found = examine(saved.getvalue())
            with transaction.atomic():
                library.teach(library.label_named(household, name), f"simulated {name} {take + 1}", found)
    batch = batches.start(household, [SimpleUploadedFile(ZIP_NAME, simulated_zip())])
    assert batch.job_id
    carry_out(batch.job_id)
    return batch
