"""The upload pages: choose files, check the preview, follow the import, and undo it."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from energy.imports import importing, uploads
from energy.imports.forms import FileForm
from households.access import household_page
from households.models import Household, Job
from households.uploads import receive

_RECENT_JOBS = 20


@household_page()
def upload_list(request: HttpRequest, household: Household) -> HttpResponse:
    if request.method == "POST":
        job = uploads.start_preview(household, receive(household, request.FILES.getlist("file")), None, request.user)
        return redirect("upload", household.slug, job.pk)
    here, pending = set(household.uploads.values_list("pk", flat=True)), []
    for job in household.jobs.filter(kind__in=["preview", "import"]).defer("result")[:_RECENT_JOBS]:
        if here & set(job.arguments["uploads"]) or (job.kind == "import" and not job.finished):
            pending.append(job)
            here -= set(job.arguments["uploads"])
    page = Paginator(household.sources.filter(live=False), 20).get_page(request.GET.get("page"))
    return render(request, "imports/uploads.html", {"pending": pending, "page": page})


@household_page()
def upload(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    job = get_object_or_404(household.jobs, pk=pk, kind__in=["preview", "import"])
    if job.kind == "import" or job.state != Job.State.DONE:
        return render(request, "imports/job.html", {"job": job})
    if "discard" in request.POST:
        uploads.discard(job)
        return redirect("uploads", household.slug)
    previews: list[dict[str, Any]] = (job.result or {})["files"]
    forms = [FileForm(request.POST or None, index, preview) for index, preview in enumerate(previews)]
    ready = not any(preview.get("error") or preview["question"] for preview in previews)
    if all(form.is_valid() for form in forms):
        files, options = uploads.waiting(job), [form.options() for form in forms]
        # What is imported is always what was last shown.
        if ready and "import" in request.POST and not any(form.has_changed() for form in forms):
            for preview, chosen in zip(previews, options, strict=True):
                uploads.remember(household, preview["fingerprint"], chosen)
            job = uploads.start_import(household, files, options, request.user)
        else:
            job = uploads.start_preview(household, files, options, request.user)
        return redirect("upload", household.slug, job.pk)
    return render(request, "imports/preview.html", {"forms": forms, "ready": ready})


@household_page()
@require_POST
def undo(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    source = get_object_or_404(household.sources, pk=pk)
    importing.undo(source)
    messages.success(request, f"{source} is undone. Totals and alerts follow in a moment.")
    return redirect("uploads", household.slug)
