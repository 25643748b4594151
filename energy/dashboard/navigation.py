"""Which pages the sidebar and the Settings page lead to."""

from dataclasses import dataclass
from typing import Any

from django.urls import reverse


@dataclass(frozen=True)
class Entry:
    """A page of the household, by its route's name."""

    route: str
    title: str
    about: str = ""
    for_admins: bool = False


DAILY = [
    Entry("overview", "Overview"),
    Entry("alerts", "Alerts"),
    Entry("bills", "Bills"),
    Entry("presence", "Presence"),
    Entry("uploads", "Uploads"),
]
SETTINGS = {
    "Readings": [
        Entry("home-assistant", "Home Assistant", "Its devices, people and prices, with history.", for_admins=True),
        Entry("connect", "Connect a device", "Have a plug or a meter send its readings."),
        Entry("devices", "Devices", "What each one measures, and how it counts."),
        Entry("estimates", "Estimates", "Appliances worked out from the meter."),
        Entry("identify", "Identify", "Name an appliance from a capture of its current."),
    ],
    "Alerts and prices": [
        Entry("notifications", "Notifications", "How alerts reach you."),
        Entry("switching", "Switching off", "Plugs that can be switched off, by hand or automatically."),
        Entry("thresholds", "Thresholds", "What is normal for each appliance."),
        Entry("tariffs", "Tariffs", "What you pay, and what another tariff would cost."),
    ],
    "Your home": [
        Entry("household-settings", "Household", "Its name, time zone and rooms.", for_admins=True),
        Entry("members", "Members", "Who can see it, and invitations.", for_admins=True),
        Entry("tokens", "Tokens", "Keys for devices and programs.", for_admins=True),
        Entry("household-data", "Your data", "Download everything, or delete it.", for_admins=True),
    ],
}
_SETTINGS_PAGES = [entry for group in SETTINGS.values() for entry in group]


def settings_for(*, is_admin: bool) -> dict[str, list[Entry]]:
    """The groups of settings that a member may open."""
    groups = {name: [each for each in group if is_admin or not each.for_admins] for name, group in SETTINGS.items()}
    return {name: group for name, group in groups.items() if group}


def is_in_settings(route: str) -> bool:
    return any(entry.route == route for entry in _SETTINGS_PAGES)


def section_of(request: Any) -> str:
    """The route of the sidebar's entry under which the present page lies."""
    here = reverse(request.resolver_match.view_name, kwargs=request.resolver_match.kwargs)
    sections = {each.route: each.route for each in DAILY} | {each.route: "settings" for each in _SETTINGS_PAGES}
    paths = {reverse(route, args=[request.household.slug]): section for route, section in sections.items()}
    paths[reverse("settings", args=[request.household.slug])] = "settings"
    return paths[max(filter(here.startswith, paths), key=len)]
