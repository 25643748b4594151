"""Writing a batch's results, a few at a time, so that work cut short is taken up where it stopped."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from django.db import transaction

from households.refusal import Question, Refusal
from identification import following, kept, library
from identification.methods.answer import Identifier
from identification.models import LONGEST_FILE_NAME, Batch, Capture, Label, Samples
from identification.reading import entry_for, refused_entry
from identification.waveform.survey import Survey

_FIELD_OF_OPTION = {"rate": "rate_hz", "voltage-scale": "voltage_scale", "current-scale": "current_scale"}
_REVISED = ("answer", "method", "sure", "recognised_id")
_revisable = attrgetter(*_REVISED)
_WRITE_EVERY_S = 0.5
_WRITE_EVERY_BYTES = 32 * 2**20


class Superseded(Exception):
    """The batch was deleted, or a later job has taken it over."""


@dataclass(frozen=True, eq=False)
class Outcome:
    capture: Capture
    samples: bytes = b""


def outcome_of(
    batch: Batch, identifier: Identifier, place: tuple[int, int], file: str, found: Survey | Refusal
) -> Outcome:
    file = file[-LONGEST_FILE_NAME:]
    readable = isinstance(found, Survey)
    capture = Capture(batch=batch, upload_number=place[0], place=place[1], file=file, readable=readable)
    if isinstance(found, Question):
        capture.needs, capture.answer = _FIELD_OF_OPTION.get(found.option, ""), refused_entry(file, found.text)
    else:
        capture.answer = entry_for(identifier, file, found)
        capture.set_scales(found.capture.scales if isinstance(found, Survey) else None)
    return Outcome(capture, kept.pack(found) if isinstance(found, Survey) else b"")


def add(batch: Batch, outcomes: Iterable[Outcome]) -> None:
    for chunk in _chunks(outcomes):
        with transaction.atomic():
            hold(batch)
            # A worker that lost its lease may still be writing beside the one that took over.
            present = places_done(batch)
            new = [each for each in chunk if (each.capture.upload_number, each.capture.place) not in present]
            if batch.label:
                _teach(batch, [each for each in new if each.samples])
            _settle(batch, [each.capture for each in new])
            Capture.objects.bulk_create(each.capture for each in new)
            Samples.objects.bulk_create(
                Samples(capture=each.capture, data=each.samples) for each in new if each.samples
            )


def revise(batch: Batch, identifier: Identifier, captures: Iterable[Capture]) -> None:
    """Answer stored captures again. A change to the library leaves most as they were, and those are not written."""

    def answered() -> Iterator[Outcome]:
        for capture in captures:
            for samples in Samples.objects.filter(pk=capture.pk).values_list("data", flat=True):
                before[capture.pk] = _revisable(capture)
                capture.answer = entry_for(identifier, capture.file, kept.unpack(samples, waveforms=False))
                yield Outcome(capture)

    before: dict[int, tuple[Any, ...]] = {}
    for chunk in _chunks(answered()):
        with transaction.atomic():
            hold(batch)
            _settle(batch, [each.capture for each in chunk])
            changed = [each.capture for each in chunk if _revisable(each.capture) != before.pop(each.capture.pk)]
            Capture.objects.bulk_update(changed, _REVISED, batch_size=100)


def places_done(batch: Batch) -> set[tuple[int, int]]:
    return set(batch.captures.values_list("upload_number", "place"))


def hold(batch: Batch) -> None:
    """Lock the batch until the transaction ends, if it still belongs to the job that loaded it."""
    following.lock(batch.household)
    labels = Batch.objects.filter(pk=batch.pk, job=batch.job_id).values_list("label", flat=True)
    if (label := labels.first()) is None:
        raise Superseded
    batch.label = label  # It may have been renamed or removed meanwhile.


def _teach(batch: Batch, outcomes: list[Outcome]) -> None:
    if outcomes:
        label = library.label_named(batch.household, batch.label)
        for each in outcomes:
            each.capture.example = library.teach(label, each.capture.file, kept.unpack(each.samples))


def _settle(batch: Batch, captures: list[Capture]) -> None:
    """Fill in the columns that follow from each answer."""
    labels: dict[Any, Label] = {label.name: label for label in batch.household.labels.all()}
    for capture in captures:
        capture.method, capture.sure = batch.method, bool(capture.answer["label"] or capture.answer["family"])
        capture.recognised = labels.get(capture.answer["label"]) if capture.answer["taught"] else None


def _chunks(outcomes: Iterable[Outcome]) -> Iterator[list[Outcome]]:
    chunk: list[Outcome] = []
    size, since = 0, time.monotonic()
    for outcome in outcomes:
        chunk.append(outcome)
        size += len(outcome.samples)
        if size > _WRITE_EVERY_BYTES or time.monotonic() - since > _WRITE_EVERY_S:
            yield chunk
            chunk, size, since = [], 0, time.monotonic()
    if chunk:
        yield chunk
