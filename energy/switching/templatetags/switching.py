from typing import Any

from django import template
from django.utils import timezone

from energy.alerts.models import Alert
from energy.switching.loads import must_keep_running, names_of, on_relay
from energy.switching.models import Countdown, SwitchOff
from energy.switching.switching import draws_w, follow, of_episode, offered

register = template.Library()


@register.inclusion_tag("switching/alert_panel.html", takes_context=True)
def switching_panel(context: template.Context, alert: Alert) -> dict[str, Any]:
    """The button, any countdown, and what has been done about an alert so far."""
    records = of_episode(SwitchOff.objects.select_related("user"), alert)
    follow(records, timezone.now())
    *earlier, latest = list(records) or [None]
    relay = offered(alert)
    loads = on_relay(alert.channel.appliance, relay) if relay else []
    return {
        "request": context["request"],
        "csrf_token": context.get("csrf_token"),
        "alert": alert,
        "names": loads and names_of(loads),
        "vital": (vital := must_keep_running(loads)) and names_of(vital),
        "countdown": of_episode(Countdown.objects.all(), alert).last(),
        "latest": latest,
        "earlier": earlier,
        "draws_w": draws_w(latest.plug_id) if latest and alert.ongoing else None,
    }


@register.inclusion_tag("switching/warnings.html", takes_context=True)
def switching_warnings(context: template.Context) -> dict[str, Any]:
    """Every running countdown, as its alert may have been acknowledged and its message may have reached nobody."""
    request = context["request"]
    running = Countdown.objects.filter(household=request.household, state=Countdown.State.RUNNING)
    countdowns = running.select_related("appliance", "household")
    return {"request": request, "csrf_token": context.get("csrf_token"), "countdowns": countdowns}
