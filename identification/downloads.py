"""Files that the pages and the API hand out."""

from typing import Any

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from households.formats import to_csv
from identification.batches import captures_of
from identification.models import SCALE_FIELDS, Batch


def attachment(content: str | bytes, content_type: str, name: str) -> HttpResponse:
    return HttpResponse(content, content_type, headers={"Content-Disposition": content_disposition_header(True, name)})


def results_csv(batch: Batch) -> HttpResponse:
    header = ["file", "label", "confidence", "power_w", "appliance", "corrected", "method"]
    family = ["family", "family_confidence"]
    rows: list[list[Any]] = [
        [*header, "candidates", "events", "corrections", "error", "status", *SCALE_FIELDS, *family]
    ]
    for capture in captures_of(batch.household).filter(batch=batch):
        result, label = capture.result, capture.known_as
        rows.append(
            [
                *(result[column] for column in header[:4]),
                label.appliance.name if label and label.appliance else "",
                "yes" if result["corrected"] else "no",
                capture.method,
                "; ".join(f"{each['label']} {each['confidence']}" for each in result["candidates"]),
                "; ".join(f"{each['direction']} at {each['at_s']} s" for each in result["events"]),
                " ".join(result["corrections"]),
                result["error"],
                capture.status,
                *(getattr(capture, field) for field in SCALE_FIELDS),
                *(result[column] for column in family),
            ]
        )
    return attachment(to_csv(rows), "text/csv; charset=utf-8", f"identified-{batch.pk}.csv")
