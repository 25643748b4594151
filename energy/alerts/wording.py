"""Alerts and quantities in a resident's words."""

from energy.alerts.models import Alert
from energy.detection.episodes import VACANCY_S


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
    name, lasted, was = alert.channel.name, duration(alert.duration_s), "has been" if still else "was"
    match alert.kind:
        case Alert.Kind.OVERLOAD:
            return f"{name} {'has drawn' if still else 'drew'} too much power for {lasted}"
        case Alert.Kind.OVERRUN:
            return f"{name} {was} on for {lasted} too long"
        case Alert.Kind.VACANCY:
            return f"{name} {was} on for {lasted} with nobody there"
        case Alert.Kind.STOPPED:
            return f"{name} {'has not cooled' if still else 'did not cool'} for {lasted}"
    return f"{name} {was} {'silent' if alert.cause == 'silent' else 'stuck'} for {lasted}"


def reason(alert: Alert) -> str:
    """Why it fired: the reading, the limit, the duration and the energy."""
    lasted, limit = duration(alert.duration_s), duration(60 * (alert.limit or 0))
    if alert.kind == Alert.Kind.SILENT:
        if alert.cause == "contradicted":
            return f"What it said for {lasted} does not fit how the home was used. That time counts as unknown."
        if alert.cause == "stuck":
            return f"It sent exactly the same reading for {lasted}, though its readings usually vary."
        return f"Nothing was heard from it for {lasted}, far longer than usual. That time counts as unknown."
    if alert.kind == Alert.Kind.STOPPED:
        return f"Its compressor rested for {lasted}. It does not usually rest for more than {limit}."
    peak, used = power(alert.peak_w or 0), energy(alert.energy_wh or 0)
    if alert.kind == Alert.Kind.OVERLOAD:
        return (
            f"It reached {peak}, and was at or above its limit of {power(alert.limit or 0)} for {lasted}, using {used}."
        )
    if alert.kind == Alert.Kind.OVERRUN:
        return f"It ran for {lasted} past its longest run of {limit}, at up to {peak}, using {used}."
    allowed = duration(VACANCY_S)
    return f"It ran for {lasted} with nobody there, past the {allowed} allowed, at up to {peak}, using {used}."
