"""A household with one of everything that a route can name, and a walk over the site's routes."""

from contextlib import contextmanager

import numpy as np
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.urls import URLResolver, get_resolver

from energy.cnn.models import Version
from energy.detection.cnn.detector import shipped
from energy.history.configure import save_appliance
from energy.history.models import LargeLoad
from energy.history.refresh import refresh
from energy.imports.uploads import start_preview
from energy.money.models import Billing
from households.models import Appliance, Invitation, Job, Membership, Room, Sensor, Token
from households.uploads import receive
from identification import batches
from tests.homes import START, import_text, plain_file, work
from tests.identification.site.captures import capture


def furnish(household, user, name="Thing"):
    """Gives each kind of object. All that can be named are called `name`."""
    text = plain_file(tv=[(100, 0), (100, 100), (60, 260), (100, 0)], occupied=[(360, 1)])
    import_text(household, text, f"{name}.csv")
    tv, sensor = Appliance.objects.get(household=household), Sensor.objects.get(household=household)
    room = Room.named(household, name)
    limits = {"standby_max_w": 5, "active_min_w": 20, "active_max_w": 200}
    save_appliance(tv, {"name": name, "room": room, **limits}, by=name)
    Sensor.objects.filter(pk=sensor.pk).update(name=name)
    refresh([tv.pk])
    renamed = text.replace("tv", '"' + name.replace('"', '""') + '"')
    uploads = receive(household, [SimpleUploadedFile(f"{name}.csv", renamed.encode())])
    preview = start_preview(household, uploads, None, user)
    batch = batches.start(household, [SimpleUploadedFile(f"{name}.csv", capture("kettle"))], label=name)
    work()
    assert not household.jobs.exclude(state="done").exists()
    Job.objects.create(household=household, kind="refresh", state="failed", error=name, lease_until=batch.created_at)
    Billing.objects.create(household=household, currency="EUR")
    invitation = Invitation(household=household)
    invitation.link = invitation.issue()
    lodger = User.objects.create_user(f"lodger-{household.pk}")
    estimate = Appliance.estimates.create(household=household, name=name, key="estimate:x", estimate="denied")
    LargeLoad.objects.create(
        appliance=estimate, watts=7200, least_w=7200, most_w=7200, on_s=480, cycling=False, named=True
    )
    return {
        "appliance": tv,
        "estimate": estimate,
        "sensor": sensor,
        "room": room,
        "alert": household.alerts.get(),
        "source": household.sources.get(),
        "job": preview,
        "batch": batch,
        "capture": batch.captures.get(),
        "label": household.labels.get(),
        "example": household.examples.get(),
        "version": _version_for(tv, limits),
        "candidate": household.candidates.create(name=name, terms={"price_per_kwh": "0.2"}),
        "price source": household.price_sources.create(name=name, first_s=START, end_s=START + 3600),
        "tariff": household.tariffs.create(starts_on="2000-01-01", price_per_kwh="0.3"),
        "absence": household.usual_absences.create(weekday=5, start="09:00", end="17:00"),
        "away": household.aways.create(start_s=START - 7200, end_s=START - 3600),
        "subscription": household.subscriptions.create(user=user, medium="email"),
        "membership": Membership.objects.create(household=household, user=lodger),
        "invitation": invitation,
        "token": Token.issue(household, "read", name)[0],
    }


def _version_for(appliance, limits):
    """With the shipped weights, which spares it a training."""
    return Version.objects.create(
        appliance=appliance,
        number=1,
        weights=shipped().to_bytes(),
        adopted=True,
        thresholds=limits | {"max_run_minutes": None},
        trained_from_s=START,
        tested_from_s=START + 300,
        tested_until_s=START + 360,
        curve=[{"loss": 1, "held_out_loss": 1, "held_out_accuracy": 1}],
        confusions=dict.fromkeys(["recorded", "stressed", "rules_stressed"], np.eye(5, dtype=int).tolist()),
    )


# The last of these in a route says what its id is of.
_KINDS = {
    "appliances": "appliance",
    "devices": "appliance",
    "channels": "appliance",
    "thresholds": "appliance",
    "estimates": "estimate",
    "sensors": "sensor",
    "rooms": "room",
    "alerts": "alert",
    "imports": "source",
    "jobs": "job",
    "batches": "batch",
    "captures": "capture",
    "library": "label",
    "labels": "label",
    "examples": "example",
    "tariffs": "tariff",
    "candidates": "candidate",
    "market": "price source",
    "absences": "away",
    "schedule": "absence",
    "notifications": "subscription",
    "members": "membership",
    "invitations": "invitation",
    "tokens": "token",
}


def kind_in(start):
    """Of the object whose id follows this start of a path."""
    word = start.split("/")[-2]
    if word == "uploads":
        return "source" if "api/" in start else "batch" if "identify/" in start else "job"
    return _KINDS[word]


def routes(patterns=None, prefix="/", namespace=""):
    """Each route's name and pattern."""
    for each in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(each, URLResolver):
            inner = f"{each.namespace}:" if each.namespace else namespace
            yield from routes(each.url_patterns, prefix + str(each.pattern), inner)
        else:
            yield namespace + (each.name or str(each.pattern)), prefix + str(each.pattern)


@contextmanager
def undone():
    """So that the next request meets the same objects."""
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
