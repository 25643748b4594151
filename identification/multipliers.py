"""Correcting the probe multipliers of captures that are already read, from their kept waveforms."""

from collections.abc import Sequence

from django.db import transaction

from households.refusal import Refusal
from identification import batches, following, kept, library
from identification.models import SCALE_FIELDS, Batch, Capture, Samples
from identification.waveform.cleaning import Hints, rescaled
from identification.waveform.survey import survey


def correct(
    batch: Batch, captures: Sequence[Capture], voltage_scale: float | None = None, current_scale: float | None = None
) -> list[str]:
    """Give captures new multipliers, and say why any kept its own. One that is not given stays as it is."""
    if not captures:
        raise Refusal("Tick at least one capture.")
    if voltage_scale is None and current_scale is None:
        raise Refusal("Give a voltage multiplier, a current multiplier or both.")
    hints, refusals = Hints(None, voltage_scale, current_scale), []
    try:
        for capture in captures:
            try:
                _rescale(capture, hints)
            except Refusal as refusal:
                refusals.append(f"{capture} is unchanged. {refusal}")
    finally:
        if len(refusals) < len(captures):
            _note_scales(batch, [name for name in SCALE_FIELDS if getattr(hints, name) is not None])
            batches.again(batch)
    if len(refusals) == len(captures):
        raise Refusal(refusals[0])
    return refusals


def _note_scales(batch: Batch, names: Sequence[str]) -> None:
    """Give the batch each multiplier that all its captures now share. While files wait, it holds theirs."""
    if not batch.uploads.exists():
        for name in names:
            used = set(batch.captures.filter(readable=True).values_list(name, flat=True))
            if len(used) == 1:
                Batch.objects.filter(pk=batch.pk).update(**{name: used.pop()})


def _rescale(capture: Capture, hints: Hints) -> None:
    """Survey the capture afresh, since what counts as a switching depends on its size. What it taught changes too."""
    before, household = batches.survey_of(capture), capture.batch.household
    found = survey(rescaled(before.capture, hints))
    with transaction.atomic():
        following.lock(household)
        if not (stored := Capture.objects.filter(pk=capture.pk).first()):
            raise Refusal("It was deleted meanwhile.")
        Samples.objects.filter(capture=stored).update(data=kept.pack(found))
        stored.set_scales(found.capture.scales)
        stored.answer |= {"power_w": round(found.load.power_w, 1), "corrections": list(found.capture.corrections)}
        if stored.example:
            stored.example = library.teach(stored.example.label, stored.file, found, replacing=stored.example)
        stored.save()
        if stored.opinions or stored.opinions_job_id:
            following.ask(household, [stored.pk])
