"""An invented home with panels and a battery, and its flows written as tables."""

from datetime import timedelta

import numpy as np
import pytest

from tests.energy.readers.reading import START


class Home:
    """Each flow is mean watts over each step. Only `grid` and `battery` go both ways."""

    def __init__(self, step_s=900, days=3, *, panels=True, battery=False, seed=0):
        random = np.random.default_rng(seed)
        self.step_s, size = step_s, days * 86400 // step_s
        self.hour = hour = np.arange(size) * step_s / 3600 % 24
        self.noise = random.uniform(0, 1, size)
        self.day = (hour >= 7) & (hour < 23)
        self.tv = np.where((hour >= 19) & (hour < 22), 100.0, 1)
        self.fridge = np.where(random.uniform(0, 1, size) < 0.3, 90.0, 2)
        self.kitchen = self.fridge + random.gamma(1, 40, size)
        self.load = 120 + self.tv + self.kitchen + random.gamma(1, 250, size) * self.day
        arch = np.sin((hour - 6) / 13 * np.pi).clip(0) * (hour < 19)
        self.solar = arch * random.uniform(1500, 4000) * random.uniform(0.6, 1, size) * panels
        self.battery, stored_wh, hours = np.zeros(size), 0.0, step_s / 3600
        for at in range(size * battery):
            room = max(-2000, -stored_wh / hours), min(2000, (4000 - stored_wh) / hours)
            self.battery[at] = np.clip(self.solar[at] - self.load[at], *room)
            stored_wh += self.battery[at] * hours
        self.grid = self.load - self.solar + self.battery
        self.drawn, self.exported = self.grid.clip(0), (-self.grid).clip(0)
        self.charge, self.discharge = self.battery.clip(0), (-self.battery).clip(0)

    def kwh(self, watts):
        return watts * self.step_s / 3.6e6

    def counter(self, watts, start=5000):
        return start + np.cumsum(self.kwh(watts)) - self.kwh(watts)

    def table(self, columns, *, daily=False):
        """`columns` has each title's numbers, or the one text of all its cells."""
        return self.rows([columns], daily=daily)

    def rows(self, parts, *, daily=False, mixed=False):
        """The rows of several tables with the same titles, one table after another or else by time."""
        size, step_s = len(self.hour), 86400 if daily else self.step_s
        rows = []
        for columns in parts:
            cells = [
                [each] * size
                if isinstance(each, str)
                else [f"{value:.4f}" for value in each.reshape(-1, step_s // self.step_s).sum(axis=1)]
                for each in columns.values()
            ]
            for at, row in zip(range(size * self.step_s // step_s), zip(*cells, strict=False), strict=False):
                rows.append(f"{START + timedelta(seconds=at * step_s):{'%F' if daily else '%F %T'}};{';'.join(row)}")
        return "\n".join([";".join(["time", *parts[0]]), *(sorted(rows) if mixed else rows)]) + "\n"

    def history(self, entities):
        """As Home Assistant downloads it, with a last row at the end of the last step."""
        return "entity_id,state,last_changed\n" + "".join(
            f"sensor.{name},{value:.4f},{START + timedelta(seconds=at * self.step_s):%FT%T}.250Z\n"
            for name, values in entities.items()
            for at, value in enumerate([*values, values[-1]])
        )

    def truth(self, *flows):
        """What `totals` gives for a file that holds these flows."""
        watts = {
            "drawn": self.drawn,
            "exported": self.exported,
            "solar": self.solar,
            "home": self.load,
            "charge": self.charge,
            "discharge": self.discharge,
        }
        return pytest.approx({flow: self.kwh(watts[flow]).sum() for flow in flows}, rel=0.015, abs=0.05)


def totals(result):
    """The kWh of each flow in an import. Appliances go by their names, and a wrong sign shows as "wrong"."""
    flows = {
        "grid": ("drawn", "exported"),
        "battery": ("charge", "discharge"),
        "solar": ("wrong", "solar"),
        "home": ("home", "wrong"),
    }
    found = {}
    for name, origin in result.origins.items():
        trace = result.trace(name)
        kwh = np.nan_to_num(trace.values.astype(float)) * trace.lengths_s / 3.6e6
        for flow, amount in zip(flows.get(origin.role, (name, "wrong")), (kwh.clip(0), (-kwh).clip(0)), strict=True):
            if amount.any():
                found[flow] = found.get(flow, 0) + amount.sum()
    return found
