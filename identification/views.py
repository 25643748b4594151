"""The identification pages."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Prefetch, Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from households.access import household_page
from households.models import Household
from households.refusal import Refusal
from households.refused_forms import page_before
from identification import batches, following, library
from identification.downloads import attachment, results_csv
from identification.forms import (
    ComparisonForm,
    CorrectionForm,
    MethodForm,
    MoveForm,
    MultipliersForm,
    NameForm,
    SettingsForm,
    UploadForm,
)
from identification.methods import METHODS
from identification.models import SCALE_FIELDS, Batch, Example, Label

_RESULTS_A_PAGE = 100
_COMPARED = 20  # Of an upload's examples, which are all of one appliance.
_SHOWN = {
    "unsure": Q(readable=True, sure=False, example=None),
    "unread": Q(readable=False),
}


def _cleaned(form: forms.BaseForm) -> dict[str, Any]:
    if not form.is_valid():
        raise Refusal(" ".join(f"{form[name].label}: {errors[0]}" for name, errors in form.errors.items()))
    return form.cleaned_data


def _captures(count: int) -> str:
    return f"{count:,} capture{'s' * (count != 1)}"


def _conflicts(household: Household, taught: QuerySet[Example]) -> list[Example]:
    from identification.conflicts import conflicts_with

    return conflicts_with(household, taught[:_COMPARED])[:_RESULTS_A_PAGE]


def _conflicts_of_upload(batch: Batch) -> list[Example]:
    """What contradicts the name that an upload taught. Its captures that were corrected since are on neither side."""
    if not batch.label:
        return []
    own = batch.household.examples.filter(captures__batch=batch)
    found = _conflicts(batch.household, own.filter(label__key=Label.key_for(batch.label)))
    own_pks = set(own.values_list("pk", flat=True))
    return [example for example in found if example.pk not in own_pks]


@household_page()
def identify(request: HttpRequest, household: Household) -> HttpResponse:
    if request.method == "POST":
        return redirect(batches.start(household, request.FILES.getlist("files"), **_cleaned(UploadForm(request.POST))))
    context = {
        "form": UploadForm(),
        "most_files": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
        "page": Paginator(batches.batches_of(household), 20).get_page(request.GET.get("page")),
    }
    return render(request, "identification/identify.html", context)


@household_page()
@require_safe
def simulated(request: HttpRequest, household: Household) -> HttpResponse:
    from identification.demo import ZIP_NAME, simulated_zip

    return attachment(simulated_zip(), "application/zip", ZIP_NAME)


@household_page()
def batch(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    batch = get_object_or_404(batches.batches_of(household), pk=pk)
    if request.method == "POST":
        form = MethodForm(request.POST) if "method" in request.POST else SettingsForm(request.POST)
        return redirect(batches.again(batch, **_cleaned(form)))
    shown = request.GET.get("show", "")
    captures = batches.captures_of(household).filter(_SHOWN.get(shown, Q()), batch=batch)
    needs = dict(batch.captures.exclude(needs="").order_by("needs").values_list("needs").annotate(Count("pk")))
    context = {
        "batch": batch,
        "job": batch.job,
        "shown": shown if shown in _SHOWN else "",
        "conflicts": _conflicts_of_upload(batch),
        "multipliers_form": MultipliersForm(batch),
        "page": Paginator(captures, _RESULTS_A_PAGE).get_page(request.GET.get("page")),
        "needs": needs.items(),
        "ask_rate": batch.rate_hz or "rate_hz" in needs or not needs,
        "can_retry": batch.unread_count and batch.uploads.exists(),
        "settings_form": SettingsForm(instance=batch),
        "method_form": MethodForm(instance=batch),
    }
    return render(request, "identification/batch.html", context)


@household_page()
@require_POST
def correct_multipliers(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    from identification import multipliers

    batch = get_object_or_404(household.batches, pk=pk)
    given = _cleaned(MultipliersForm(batch, request.POST))
    refusals = multipliers.correct(batch, **given)
    messages.success(request, f"Corrected the multipliers of {_captures(len(given['captures']) - len(refusals))}.")
    if refusals:
        messages.warning(request, f"{_captures(len(refusals))} could not be corrected. {refusals[0]}")
    return redirect(page_before(request) or batch)


@household_page()
@require_safe
def download(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    return results_csv(get_object_or_404(household.batches, pk=pk))


@household_page()
@require_POST
def delete_batch(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    batches.discard(get_object_or_404(household.batches, pk=pk))
    messages.success(request, "The upload is deleted. What it taught stays in the library.")
    return redirect("identify", household.slug)


@household_page()
def capture(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    capture = get_object_or_404(batches.captures_of(household), pk=pk)
    examples = household.examples.filter(captures=capture)
    if request.method == "POST":
        batches.correct(capture, **_cleaned(CorrectionForm(household, request.POST)))
        if _conflicts(household, examples):
            messages.warning(request, f"Saved: {capture} is {capture.known_as}. But your library disagrees.")
            return redirect(capture)
        messages.success(request, f"Learnt: {capture} is {capture.known_as}. This counts from now on.")
        return redirect(capture.batch)
    result = capture.result
    context = {
        "capture": capture,
        "result": result,
        "form": CorrectionForm(household, initial={"name": result["label"]}),
        "opinions": [
            (entry.title, capture.opinions[name]) for name, entry in METHODS.items() if name in capture.opinions
        ],
        "job": capture.opinions_job,
        "conflicts": _conflicts(household, examples),
        "multipliers_form": MultipliersForm(
            capture.batch, initial={name: f"{getattr(capture, name) or 1:.12g}" for name in SCALE_FIELDS}
        ),
    }
    return render(request, "identification/capture.html", context)


@household_page()
@require_POST
def ask_methods(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    capture = get_object_or_404(batches.captures_of(household), pk=pk)
    batches.ask_every_method(capture)
    return redirect(f"{capture.get_absolute_url()}#methods")


@household_page()
@require_safe
def labels(request: HttpRequest, household: Household) -> HttpResponse:
    public = household.examples.exclude(source=Example.Source.OWN).order_by("source").values_list("source")
    context = {
        "labels": library.labels_of(household),
        "public_sets": [(Example.Source(source), count) for source, count in public.annotate(Count("pk"))],
    }
    return render(request, "identification/library.html", context)


@household_page()
def label(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    label = get_object_or_404(household.labels, pk=pk)
    if request.method == "POST":
        renamed = library.rename(label, **_cleaned(NameForm(household, request.POST)))
        messages.success(request, f"Saved {renamed}.")
        return redirect("identify-library", household.slug)
    captures = Prefetch("captures", batches.captures_of(household).order_by("-pk"))
    examples = label.examples.defer("load", "counterpart").prefetch_related(captures)
    context = {
        "label": label,
        "form": NameForm(household, initial={"name": label.name, "appliance": label.appliance_id}),
        "move_form": MoveForm(household),
        "page": Paginator(examples, 50).get_page(request.GET.get("page")),
    }
    return render(request, "identification/label.html", context)


@household_page()
@require_POST
def move(request: HttpRequest, household: Household) -> HttpResponse:
    given = _cleaned(MoveForm(household, request.POST))
    label = library.move(household, given["examples"], given["name"])
    messages.success(request, f"Moved {_captures(len(given['examples']))} to {label}. Earlier results follow.")
    return redirect(given["batch"]) if given["batch"] else redirect("identify-label", household.slug, label.pk)


@household_page()
@require_POST
def forget(request: HttpRequest, household: Household, **which: Any) -> HttpResponse:
    """The route says which: one example, a label's, or a public set's."""
    if not (removed := library.forget(household, **which)):
        raise Http404
    messages.success(request, f"Removed {_captures(removed)} from the library.")
    return redirect("identify-library", household.slug)


@household_page()
def comparison(request: HttpRequest, household: Household) -> HttpResponse:
    if request.method == "POST":
        batches.compare(household, **_cleaned(ComparisonForm(request.POST)))
        return redirect("identify-comparison", household.slug)
    job = batches.latest_comparison(household)
    compared = job.result if job and job.state == job.State.DONE else None
    context = {
        "job": job,
        "form": ComparisonForm(initial=job.arguments if job else None),
        "compared": compared,
        "has_public": household.examples.exclude(source=Example.Source.OWN).exists(),
        "outdated": compared and compared.get("library") != following.library_digest(household),
        "matrices": [_matrix(method) for method in compared["methods"] if "not_sure" in method] if compared else [],
    }
    return render(request, "identification/comparison.html", context)


def _matrix(method: dict[str, Any]) -> dict[str, Any]:
    """Each cell with its percentage of the row, by which it is shaded. A last column counts "not sure"."""
    counts = [[*row, unsure] for row, unsure in zip(method["confusion"], method["not_sure_by_label"], strict=True)]
    rows = [[(count, round(100 * count / (sum(row) or 1))) for count in row] for row in counts]
    return {
        "title": method["title"],
        "labels": method["labels"],
        "rows": list(zip(method["labels"], rows, strict=True)),
    }
