"""Opening and closing a visitor's demo."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from energy.demo import visits
from households.models import Household, Job


@never_cache
@login_required
def demo(request: HttpRequest) -> HttpResponse:
    job = Job.objects.filter(household__slug=Household.demo_slug(request.user), kind="demo").order_by("pk").last()
    if request.method == "POST" and "remove" not in request.POST:
        visits.begin(request.user)
        return redirect("demo")
    if request.method == "POST" and (job is None or job.finished):
        Household.objects.filter(slug=Household.demo_slug(request.user)).delete()
        messages.success(request, "The demo is closed.")
        return redirect("home")
    if job and job.state == Job.State.DONE:
        return redirect(job.household)
    return render(request, "demo/demo.html", {"job": job})
