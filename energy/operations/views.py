"""A household's page for taking or deleting its data, and the site admin's page of failed jobs."""

import logging

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from energy.operations import health
from energy.operations.erasing import erase
from households import jobs
from households.access import Level, household_page
from households.models import Household, Job
from households.names import key_of
from households.refusal import Refusal

log = logging.getLogger(__name__)


@household_page(Level.ADMIN)
def household_data(request: HttpRequest, household: Household) -> HttpResponse:
    if request.method != "POST":
        return render(request, "operations/data.html")
    if key_of(request.POST.get("name", "")) != key_of(household.name):
        raise Refusal("That is not the household's name, so nothing was deleted.")
    log.info("User %s is deleting household %s", request.user.pk, household.pk)
    gone = erase(household, with_accounts="accounts" in request.POST)
    messages.success(request, f"{household} is {'deleted' if gone else 'closed, and its data is being deleted'}.")
    return redirect("home")


@household_page(Level.ADMIN)
@require_GET
def household_export(request: HttpRequest, household: Household) -> StreamingHttpResponse:
    from energy.operations.export import export

    log.info("User %s is exporting household %s", request.user.pk, household.pk)
    disposition = {"Content-Disposition": content_disposition_header(True, f"wattward-{household.slug}.zip")}
    return StreamingHttpResponse(export(household), content_type="application/zip", headers=disposition)


@never_cache
@login_required
def failed_jobs(request: HttpRequest) -> HttpResponse:
    if not request.user.is_superuser:
        raise Http404
    failed = Job.objects.filter(state=Job.State.FAILED, refused=False).select_related("household").defer("result")
    if request.method == "POST":
        chosen = request.POST.get("job", "")
        if chosen != "all" and not (chosen.isdecimal() and len(chosen) < 19):
            raise Http404
        again = list(failed) if chosen == "all" else [get_object_or_404(Job, pk=chosen)]
        for job in again:
            jobs.retry(job)
        messages.success(request, "Sent to the queue again.")
        return redirect("failed-jobs")
    page = Paginator(failed, 50).get_page(request.GET.get("page"))
    return render(request, "operations/jobs.html", {"page": page, "parts": health.parts()})
