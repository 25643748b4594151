"""Alerts and quantities in a resident's words."""

from energy.alerts.models import Alert
from energy.detection.drift.measures import Job
from energy.detection.episodes import VACANCY_S
from energy.detection.meter.excess import Cause
from energy.detection.thresholds import OVERLOAD_SHARE
from energy.disaggregation.causes import Cause as EstimateCause
from households.roles import Role
from households.times import instant

_NO_FAULT = {
    Job.COOLING: " It need not be a fault: a warmer room does the same.",
    Job.PROGRAMME: " It need not be a fault: other programmes or colder water do the same.",
}


def duration(seconds: float) -> str:
    seconds = round(seconds)
    if seconds < 120:
        return f"{seconds} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    if hours >= 48:
        return f"{hours // 24} days {hours % 24} h".removesuffix(" 0 h")
    return f"{hours} h {minutes} min".removeprefix("0 h ").removesuffix(" 0 min")


def power(watts: float) -> str:
    return f"{watts:,.0f} W" if abs(watts) >= 10 else f"{watts:.2g} W"


def energy(wh: float) -> str:
    if abs(wh) >= 1000:
        return f"{wh / 1000:,.{0 if abs(wh) >= 100_000 else 1}f} kWh"
    return f"{wh:.0f} Wh" if abs(wh) >= 10 else f"{round(wh, 2):.2g} Wh"


def headline(alert: Alert) -> str:
    still = alert.ongoing and not alert.paused
    name, lasted, was = alert.channel.label, duration(alert.duration_s), "has been" if still else "was"
    if alert.of_drifting_appliance:
        return _drift_headline(alert, name, still)
    if alert.is_excess:
        return _excess_headline(alert, still)
    if alert.estimated:
        return _estimated_headline(alert, still)
    match alert.kind:
        case Alert.Kind.OVERLOAD if _is_supply(alert):
            return f"{name} {was} near the limit of your supply for {lasted}"
        case Alert.Kind.OVERLOAD:
            return f"{name} {'has drawn' if still else 'drew'} too much power for {lasted}"
        case Alert.Kind.OVERRUN:
            return _overrun_headline(alert, still)
        case Alert.Kind.VACANCY:
            return f"{name} {was} on for {lasted} with nobody there"
        case Alert.Kind.STOPPED:
            return f"{name} {'has not cooled' if still else 'did not cool'} for {lasted}"
    return f"{name} {was} {'silent' if alert.cause == 'silent' else 'stuck'} for {lasted}"


def reason(alert: Alert) -> str:
    """Why it fired: the reading, the limit, the duration and the energy."""
    lasted, limit = duration(alert.duration_s), duration(60 * (alert.limit or 0))
    if alert.of_drifting_appliance:
        return _drift_reason(alert)
    if alert.is_excess:
        return _excess_reason(alert)
    if alert.estimated:
        return f"{_estimated_reason(alert)} This is estimated from your meter, and can be wrong."
    if alert.kind == Alert.Kind.SILENT:
        if alert.cause == "contradicted":
            return f"For {lasted}, what it said did not match how the home was being used, so Wattward ignored it."
        if alert.cause == "stuck":
            return f"It sent exactly the same reading for {lasted}, though its readings usually vary."
        return f"Nothing was heard from it for {lasted}, far longer than usual. Nothing is known of that time."
    if alert.kind == Alert.Kind.STOPPED:
        return f"It did not switch on for {lasted}, and it seldom rests for more than {limit}. See if it is still cold."
    peak, used = power(alert.peak_w or 0), energy(alert.energy_wh or 0)
    if alert.kind == Alert.Kind.OVERLOAD and _is_supply(alert):
        most = power((alert.limit or 0) / OVERLOAD_SHARE)
        return f"It reached {peak}, and your main fuse or contract allows {most}. Run fewer large appliances at once."
    if alert.kind == Alert.Kind.OVERLOAD:
        return (
            f"It reached {peak}, and was at or above its limit of {power(alert.limit or 0)} for {lasted}, using {used}."
        )
    if alert.kind == Alert.Kind.OVERRUN:
        return (
            f"It should be done within {limit}. It went on for another {lasted}, reached {peak} and used {used} more."
        )
    allowed = duration(VACANCY_S)
    return f"It ran for {lasted} with nobody there, past the {allowed} allowed, at up to {peak}, using {used}."


def _whole_run(alert: Alert) -> str:
    """An overrun starts only when its run passes the limit."""
    return duration(alert.duration_s + 60 * (alert.limit or 0))


def _overrun_headline(alert: Alert, still: bool) -> str:
    ran = "has been running" if still else "ran"
    how = " without a rest" if alert.cause == "long_cooling" else ", longer than it should"
    return f"{alert.channel.label} {ran} for {_whole_run(alert)}{how}"


def _is_supply(alert: Alert) -> bool:
    return alert.channel.appliance.role == Role.GRID


def _drift_headline(alert: Alert, name: str, still: bool) -> str:
    before, now, uses = alert.limit or 0, alert.level or 0, "uses" if still else "used"
    if alert.cause == Job.STANDBY:
        return f"{name} {uses} about {_about(now - before)} more on standby"
    job = "to keep cold" if alert.cause == Job.COOLING else "for each run"
    return f"{name} {uses} about {round(now / before - 1, 2):.0%} more {job}"


def _drift_reason(alert: Alert) -> str:
    before, now, since = alert.limit or 0, alert.level or 0, instant(alert.start_s, alert.household.zone)
    change = {
        Job.COOLING: f"its use has gone from {before * 0.024:.2f} to {now * 0.024:.2f} kWh a day",
        Job.PROGRAMME: f"a typical run has gone from {before / 1000:.2f} to {now / 1000:.2f} kWh",
        Job.STANDBY: f"its standby has gone from {_about(before)} to {_about(now)}",
    }[Job(alert.cause)]
    return (
        f"Since about {since.day} {since:%B %Y}, {change}. That was {energy(alert.energy_wh or 0)} more in "
        f"{duration(alert.duration_s)}, and would be {energy(alert.yearly_wh or 0)} in a year if it lasts."
        f"{_NO_FAULT.get(Job(alert.cause), '')}"
    )


def _excess_headline(alert: Alert, still: bool) -> str:
    extra = _about(alert.extra_w)
    if alert.kind == Alert.Kind.DRIFT:
        return f"Your always-on load {'has risen' if still else 'rose'} by about {extra}"
    lasted, used = duration(alert.duration_s), "has used" if still else "used"
    if alert.kind == Alert.Kind.VACANCY:
        return f"Something {used} about {extra} for {lasted} with nobody home"
    return f"Your home {used} about {extra} more than usual for {lasted}"


def _excess_reason(alert: Alert) -> str:
    expected_w, excess = alert.limit or 0, energy(alert.energy_wh or 0)
    expected, seen = _about(expected_w), _about(expected_w + alert.extra_w)
    if alert.kind == Alert.Kind.DRIFT:
        since = instant(alert.start_s, alert.household.zone)
        return (
            f"Since about {since.day} {since:%B %Y}, what your home uses in its quietest hours has "
            f"{'crept' if alert.cause == Cause.CREEP else 'stepped'} up from {expected} to {seen}. "
            f"That was {excess} in {duration(alert.duration_s // 86_400 * 86_400)}, "
            f"and would be {energy(alert.yearly_wh or 0)} in a year if it lasts. "
            "It may be something that runs only in this season."
        )
    if alert.kind == Alert.Kind.VACANCY:
        return f"Your home uses about {expected} at rest, but averaged {seen} while it was empty: {excess} extra."
    return (
        f"It averaged {seen} instead of the usual {expected} or so, as if something had been left on. "
        f"That used an extra {excess}."
    )


def _estimated_headline(alert: Alert, still: bool) -> str:
    name, lasted = alert.channel.label, duration(alert.duration_s)
    was, did = ("has probably been", "has probably") if still else ("was probably", "probably")
    match alert.cause:
        case EstimateCause.NO_COOLING:
            return f"Your fridge {did} {'not cooled' if still else 'stopped cooling'} for {lasted}"
        case EstimateCause.LONG_COOLING:
            return f"Your fridge {was} running without a rest for {lasted}"
        case EstimateCause.LEFT_ON:
            return f"{name} {was} on for {lasted} with nobody there"
    return f"{name} {was} left on for {_whole_run(alert)}"


def _estimated_reason(alert: Alert) -> str:
    lasted, watts = duration(alert.duration_s), _about(alert.peak_w or 0)
    if alert.cause == EstimateCause.NO_COOLING:
        return (
            f"A fridge or freezer of about {watts} was not seen to switch on and off for {lasted}. See if it is cold."
        )
    if alert.cause == EstimateCause.LONG_COOLING:
        return (
            f"A fridge or freezer of about {watts} was not seen to switch off for {lasted}, "
            "and your home used that much more throughout. See if its door is shut."
        )
    when = "with nobody there"
    if alert.cause == EstimateCause.LONG_RUN:
        when = f"beyond the {duration(60 * (alert.limit or 0))} that it should need"
    return f"Something like it drew about {watts} for {lasted} {when}, using about {energy(alert.energy_wh or 0)}."


def _about(watts: float) -> str:
    """An estimate, to two figures."""
    return power(float(f"{watts:.2g}"))
