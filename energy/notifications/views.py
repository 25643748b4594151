"""Each resident's own notifications."""

from collections import Counter
from datetime import timedelta

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from energy.notifications.announcing import announce_test
from energy.notifications.forms import NewSubscriptionForm, SubscriptionForm
from energy.notifications.media import media
from energy.notifications.models import Delivery, Subscription, new_secret
from households.access import household_page
from households.models import Household
from households.refusal import Refusal
from households.refused_forms import mark_refused
from households.times import second_of

_TESTS_AN_HOUR = 20
_SHOW_SECRET = "show the signing secret of"


@household_page()
def notifications(request: HttpRequest, household: Household) -> HttpResponse:
    if request.method != "POST":
        return _page(request, household)
    form = NewSubscriptionForm(request.POST, Subscription(household=household, user_id=request.user.pk))
    if not form.store():
        return _page(request, household, refused=form)
    request.session[_SHOW_SECRET] = form.instance.pk
    messages.success(request, "Added. Send a test to see that it reaches you.")
    return redirect("notifications", household.slug)


@household_page()
@require_POST
def subscription(request: HttpRequest, household: Household, pk: int) -> HttpResponse:
    mine, now = get_object_or_404(household.subscriptions, user=request.user.pk, pk=pk), timezone.now()
    if "remove" in request.POST:
        mine.delete()
    elif "test" in request.POST:
        tests = mine.deliveries.filter(event=Delivery.Event.TEST, at_s__gt=second_of(now - timedelta(hours=1)))
        if tests.count() >= _TESTS_AN_HOUR:
            raise Refusal(f"At most {_TESTS_AN_HOUR} tests an hour can be sent.")
        announce_test(mine, now)
        messages.success(request, "A test is on its way. Its outcome appears below.")
    elif "renew" in request.POST:
        household.subscriptions.filter(pk=pk).update(secret=new_secret())
        request.session[_SHOW_SECRET] = pk
    elif (form := SubscriptionForm(request.POST, mine)).store():
        mine.deliveries.filter(state=Delivery.State.WAITING, attempts=0).update(due_at=now)
        messages.success(request, "Saved.")
    else:
        return _page(request, household, refused=form)
    return redirect("notifications", household.slug)


def _page(request: HttpRequest, household: Household, refused: SubscriptionForm | None = None) -> HttpResponse:
    mine = list(household.subscriptions.filter(user=request.user.pk).select_related("user"))
    forms: dict[int | None, SubscriptionForm] = {each.pk: SubscriptionForm(None, each) for each in mine}
    forms[None] = NewSubscriptionForm(None, Subscription(household=household))
    if refused:
        mark_refused(request)
        messages.error(request, "Nothing was saved. The form below says why.")
        forms[refused.instance.pk] = refused
    titles = _titles(mine)
    deliveries = Delivery.objects.filter(subscription__in=mine)[:30]
    context = {
        "new": forms[None],
        "subscriptions": [
            (each, titles[each.pk], media()[each.medium].describe(each), forms[each.pk]) for each in mine
        ],
        "deliveries": [(each, titles[each.subscription_id]) for each in deliveries],
        "show_secret": request.session.pop(_SHOW_SECRET, None),
    }
    return render(request, "notifications/notifications.html", context)


def _titles(subscriptions: list[Subscription]) -> dict[int, str]:
    """What each is called. Those that would read alike are numbered."""
    titles, seen = {}, Counter[str]()
    for each in subscriptions:
        title = each.name or media()[each.medium].describe(each)
        seen[title] += 1
        titles[each.pk] = title if seen[title] == 1 else f"{title} ({seen[title]})"
    return titles
