"""The upload pages: choose files, check the preview, follow the import to what it found, and undo it."""

from datetime import datetime, timedelta
from typing import Any
from urllib.parse import urlencode

import numpy as np
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from energy.alerts.models import Alert
from energy.history.watching import watched
from energy.history.whole import whole
from energy.imports import importing, memory, uploads
from energy.imports.forms import FileForm
from energy.imports.totals import figures
from energy.readers.options import Options
from households.access import household_page
from households.models import Appliance, Household, Job
from households.times import instant
from households.uploads import receive

_RECENT_JOBS = 20
_ALERTS_SHOWN = 5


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
    job = uploads.import_after(job) or job  # The Back button, or another tab, still leads to the preview.
    if "discard" in request.POST and job.finished:
        uploads.discard(job)
        return redirect("uploads", household.slug)
    if job.kind == "preview" and job.state == Job.State.DONE and "totals" in (job.result or {}):
        return _preview(request, job)
    files_wait = job.finished and household.uploads.filter(pk__in=job.arguments["uploads"]).exists()
    if request.method == "POST" and files_wait:
        options = [Options.from_dict(given) for given in job.arguments["options"] or ()]
        again = uploads.start_preview(household, uploads.waiting(job), options or None, request.user)
        return redirect("upload", household.slug, again.pk)
    found = _found(job) if job.kind == "import" and job.state == Job.State.DONE else {}
    return render(request, "imports/job.html", {"job": job, "files_wait": files_wait, **found})


def _preview(request: HttpRequest, job: Job) -> HttpResponse:
    household, result = job.household, job.result or {}
    previews: list[dict[str, Any]] = result["files"]
    forms = [FileForm(request.POST or None, index, preview) for index, preview in enumerate(previews)]
    ready = not any(preview.get("error") or preview.get("question") for preview in previews)
    kept = [index for index in range(len(forms)) if str(index) != request.POST.get("drop")]
    if request.method != "POST" or not all(forms[index].is_valid() for index in kept):
        known = {"appliances": Appliance.objects.filter(household=household), "rooms": household.rooms.all()}
        context = {"forms": forms, "ready": ready, "totals": result["totals"], "known": known}
        return render(request, "imports/preview.html", context)
    files, options = uploads.waiting(job), [forms[index].options() for index in kept]
    household.uploads.filter(pk__in=[file.pk for index, file in enumerate(files) if index not in kept]).delete()
    if not kept:
        return redirect("uploads", household.slug)
    # What is imported is always what was last shown.
    if ready and "import" in request.POST and len(kept) == len(forms) and not any(f.has_changed() for f in forms):
        for preview in previews:
            if "lessons" in preview:
                memory.remember(household, preview["fingerprint"], preview["lessons"])
        job = uploads.start_import(household, files, options, request.user, previewed=job)
        return redirect("upload", household.slug, job.pk)
    job = uploads.start_preview(household, [files[index] for index in kept], options, request.user)
    # A message would be used up by the page that shows the progress.
    return redirect(reverse("upload", args=[household.slug, job.pk]) + "?changed=1" * ("import" in request.POST))


def _found(job: Job) -> dict[str, Any]:
    """What a finished import leads to: the totals and alerts of its period, and the overview of that."""
    household, files, names = job.household, (job.result or {})["files"], job.arguments["names"]
    titles = names if len(names) == len(files) and not job.arguments.get("notes") else [f["name"] for f in files]
    found = {"files": list(zip(titles, files, strict=True)), "overview": household.get_absolute_url()}
    if not job.arguments.get("period"):
        return found
    start, end = (int(datetime.fromisoformat(time).timestamp()) for time in job.arguments["period"])
    days = {"first": instant(start, household.zone).date(), "last": instant(end - 1, household.zone).date()}
    alerts = Alert.objects.filter(household=household).during(start, end).for_wording()
    totals = figures(whole(list(Appliance.objects.filter(household=household)), np.array([start, end])))
    return found | {
        "overview": f"{household.get_absolute_url()}?{urlencode(days)}",
        "totals": totals | dict(zip(("start", "end"), job.arguments["period"], strict=True)),
        "alerts": alerts.order_by("-urgent", F("energy_wh").desc(nulls_last=True))[:_ALERTS_SHOWN],
        "all_alerts": urlencode({"from": days["first"], "to": days["last"] + timedelta(1)}),
        "watch": watched(household, start, end),
        "alert_count": alerts.count(),
    }


@household_page()
@require_POST
def undo(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    source = get_object_or_404(household.sources, pk=pk)
    importing.undo(source)
    messages.success(request, f"{source} is undone. Totals and alerts follow in a moment.")
    return redirect("uploads", household.slug)
