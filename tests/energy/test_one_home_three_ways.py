"""A generated home has its true totals, whether it comes as a table, as Home Assistant's history or live."""

from dataclasses import dataclass

import numpy as np
import pytest
from django.test import Client

from households.models import Household, Token
from tests.feeds import send
from tests.homes import START, import_text, totals

STEP_S, STEPS = 300, 576
AT_S = START + STEP_S * np.arange(STEPS)
METERS = ("net", "phases", "two registers", "home", "none")


@dataclass
class Home:
    channels: dict  # by title, in watts and with the signs that devices give
    truth: list  # watt-hours drawn, exported, generated and used, with 0 for what is unknown


def runs(chance, watts, share):
    on = np.repeat(chance.random(STEPS // 3) < share, 3)
    return np.where(on, watts + chance.integers(-watts // 20, watts // 20 + 1, STEPS), 0)


def build(seed):
    chance, meter = np.random.default_rng(seed), METERS[seed % len(METERS)]
    has_solar = meter != "none" and (meter == "home" or chance.random() < 0.8)
    has_battery = has_solar and chance.random() < 0.6
    kettle, fridge, tv = runs(chance, 2000, 0.04), runs(chance, 90, 0.4), runs(chance, 120, 0.2)
    kitchen = kettle + fridge + 30 + runs(chance, 800, 0.05)
    channels = {"Kitchen circuit": kitchen, "Kettle": kettle, "Fridge": fridge, "TV": tv}
    used = kitchen + tv + (meter != "none") * (chance.integers(100, 200, STEPS) + runs(chance, 1500, 0.05))

    sun = np.sin((AT_S % 86_400 / 3600 - 6) * np.pi / 12).clip(0)
    solar = np.round(has_solar * chance.integers(2000, 5000) * sun * chance.uniform(0.6, 1, STEPS))
    charge, stored_wh = np.zeros(STEPS), 0
    for step in range(STEPS * has_battery):
        limits_w = -stored_wh * 3600 // STEP_S, (5000 - stored_wh) * 3600 // STEP_S
        charge[step] = np.clip(np.clip(solar[step] - used[step], -2000, 2000), *limits_w)
        stored_wh += charge[step] * STEP_S / 3600
    grid = used - solar + charge

    if has_solar:
        channels[chance.choice(["Solar", "PV"])] = solar
    if has_battery:
        channels |= {"Battery charge": charge.clip(0), "Battery discharge": (-charge).clip(0)}
    if meter == "net":
        channels["Grid"] = grid
    elif meter == "phases":
        channels |= {"Grid L1": kitchen, "Grid L2": tv + 50, "Grid L3": grid - kitchen - tv - 50}
    elif meter == "two registers":
        channels |= {"Grid import": grid.clip(0), "Grid export": (-grid).clip(0)}
    elif meter == "home":
        channels["House consumption"] = used
    truth = [watts.sum() * STEP_S / 3600 for watts in (grid.clip(0), (-grid).clip(0), solar, used)]
    truth[-1] *= meter != "none"  # plugs alone do not show all that a home used
    order = chance.permutation(list(channels))
    return Home({title: channels[title] + 0.0 for title in order}, truth)


def changes(home):
    """Each entity's id with the times and values of its changes. It is last heard as the period ends."""
    for title, watts in home.channels.items():
        changed = np.append(True, np.diff(watts) != 0)
        rows = [*zip(AT_S[changed], watts[changed], strict=True), (AT_S[-1] + STEP_S, abs(watts[-1]) + 50)]
        yield f"{title.lower().replace(' ', '_')}_power", rows


def iso(at_s):
    return f"{np.datetime64(int(at_s), 's')}.000Z"


def as_table(household, home):
    rows = (",".join([iso(at_s), *map(str, row)]) for at_s, *row in zip(AT_S, *home.channels.values(), strict=True))
    import_text(household, "\n".join([",".join(["time", *(f"{title} (W)" for title in home.channels)]), *rows]))


def as_history(household, home):
    rows = (f"sensor.{entity},{watts},{iso(at_s)}" for entity, rows in changes(home) for at_s, watts in rows)
    import_text(household, "\n".join(["entity_id,state,last_changed", *rows]), "history.csv", unit="W")


def live(household, home):
    client = Client(headers={"Authorization": f"Bearer {Token.issue(household, 'ingest')[1]}"})
    rows = sorted((at_s, entity, watts) for entity, rows in changes(home) for at_s, watts in rows)
    sent = [f"W,domain=sensor,entity_id={entity} value={watts} {at_s}" for at_s, entity, watts in rows]
    for first in range(0, len(sent), 500):
        send(client, sent[first : first + 500])


@pytest.mark.parametrize("seed", range(len(METERS)))
def test_a_home_has_its_true_totals_however_it_is_sent(db, seed):
    home, found = build(seed), {}
    for way in (as_table, as_history, live):
        household = Household.objects.create(name=way.__name__, timezone="UTC")
        way(household, home)
        found[way.__name__] = [wh or 0 for wh in totals(household, days=2)]
    assert found == dict.fromkeys(found, pytest.approx(home.truth, abs=0.5))
