"""The page that gathers everything that is set up once."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from energy.dashboard.navigation import settings_for
from households.access import household_page
from households.models import Household


@household_page()
def settings(request: HttpRequest, household: Household) -> HttpResponse:
    return render(request, "dashboard/settings.html", {"groups": settings_for(is_admin=vars(request)["is_admin"])})
