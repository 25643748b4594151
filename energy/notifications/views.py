"""Each resident's own notifications."""

from datetime import timedelta

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from energy.notifications.announcing import announce_test
from energy.notifications.forms import PreferencesForm, SubscriptionForm
from energy.notifications.media import media
from energy.notifications.models import Delivery, Subscription
from households.access import household_page
from households.models import Household
from households.refusal import Refusal
from households.times import second_of

_TESTS_AN_HOUR = 20


@household_page()
def notifications(request: HttpRequest, household: Household) -> HttpResponse:
    form = SubscriptionForm(request.POST or None, instance=Subscription(household=household, user_id=request.user.pk))
    if form.is_valid() and form.add():
        messages.success(request, "Added. Send a test to see that it reaches you.")
        return redirect("notifications", household.slug)
    return _page(request, household, form)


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
    elif (form := PreferencesForm(request.POST, instance=mine, prefix=str(pk))).is_valid():
        form.save()
        mine.deliveries.filter(state=Delivery.State.WAITING, attempts=0).update(due_at=now)
        messages.success(request, "Saved.")
    else:
        return _page(request, household, SubscriptionForm(instance=Subscription(household=household)), refused=form)
    return redirect("notifications", household.slug)


def _page(
    request: HttpRequest, household: Household, form: SubscriptionForm, refused: PreferencesForm | None = None
) -> HttpResponse:
    mine = household.subscriptions.filter(user=request.user.pk).select_related("user")
    preferences = {each.pk: PreferencesForm(instance=each, prefix=str(each.pk)) for each in mine}
    if refused:
        preferences[refused.instance.pk] = refused
    context = {
        "form": form,
        "subscriptions": [(each, media()[each.medium].describe(each), preferences[each.pk]) for each in mine],
        "deliveries": Delivery.objects.filter(subscription__in=mine).select_related("subscription")[:30],
        "email_configured": settings.EMAIL_CONFIGURED,
    }
    return render(request, "notifications/notifications.html", context)
