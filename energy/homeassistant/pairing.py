"""Which power sensors measure the same as an energy counter, and which switch cuts a sensor's power."""

import re
from collections.abc import Collection, Sequence

from energy.homeassistant.energy_settings import Measured
from energy.homeassistant.inventory import Entity, Inventory
from households.roles import Flow, Role

_ENOUGH_HOURS = 12
_LEEWAY_SHARE, _LEEWAY_WH = 0.2, 200
_PLAIN_SWITCH = {"switch", "relay", "outlet", "socket", "plug", "power", "state", "channel", "output", "l"}


def power_of(measured: Measured, inventory: Inventory, taken: Collection[str], *, alone: bool) -> dict[str, int]:
    """The power sensors that go with its counters, with their signs. `alone` says that its device has no other entry.

    The settings may name them. Otherwise they are on the same device or have the same name. Either way they are not
    used if the last week's statistics show that they measure something else.
    """
    named = measured.signs if all(inventory.entity(each).is_power for each in measured.signs) else {}
    signs = named or _guessed(measured, inventory, taken, alone)
    return signs if signs and not disagree(measured, signs, inventory) else {}


def _guessed(measured: Measured, inventory: Inventory, taken: Collection[str], alone: bool) -> dict[str, int]:
    counters = [inventory.entity(each) for each in (*measured.counters, *measured.back_counters)]
    if not counters or measured.role is Role.BATTERY:  # makers differ on which way a battery's power counts
        return {}
    free = [each for each in inventory.entities.values() if each.is_power and each.id not in taken]
    free = [each for each in free if not each.sender.unused]
    siblings = [each for each in free if each.device and all(each.device == counter.device for counter in counters)]
    namesakes = [each for each in free if all(same_name(each, counter) for counter in counters)]
    if measured.role is Role.GRID:
        return _net_power(siblings or namesakes, exports=bool(measured.back_counters))
    whole = [each for each in siblings if not each.sender.origin.phase]
    alike = [each for each in whole if each.sender.origin.role is measured.role]
    fitting = (namesakes, [each for each in alike if numbers(each) == numbers(counters[0])], whole if alone else [])
    return next(({sensors[0].id: 1} for sensors in fitting if len(sensors) == 1), {})


def _net_power(sensors: Sequence[Entity], *, exports: bool) -> dict[str, int]:
    """One sensor of net power, or one for each direction. A phase is not the whole."""
    whole = [each for each in sensors if not each.sender.origin.phase]
    if len(whole) > 1:
        whole = [each for each in whole if each.sender.origin.role is Role.GRID]
    net, draws, feeds = (
        [each.id for each in whole if each.sender.origin.flow is flow] for flow in (Flow.BOTH, Flow.DRAWS, Flow.FEEDS)
    )
    if len(net) == 1:
        return {net[0]: 1}
    return {draws[0]: 1} | dict.fromkeys(feeds, -1) if len(draws) == 1 and len(feeds) == exports else {}


def same_name(one: Entity, other: Entity) -> bool:
    return one.sender.origin.name == other.sender.origin.name


def disagree(measured: Measured, signs: dict[str, int], inventory: Inventory) -> bool:
    """Whether the last week's statistics show that its counters and these power sensors measure different things."""
    counted = dict.fromkeys(measured.counters, 1) | dict.fromkeys(measured.back_counters, -1)
    week = {each: inventory.week.get(each, {}) for each in (*counted, *signs)}
    hours = set.intersection(*map(set, week.values()))
    if not counted or len(hours) < _ENOUGH_HOURS:
        return False
    by_counters, by_power = (
        [sum(sign * week[each][hour] for each, sign in parts.items()) for hour in hours] for parts in (counted, signs)
    )
    if not measured.back_counters:
        by_power = [max(wh, 0) for wh in by_power]
    return abs(sum(by_power) - sum(by_counters)) > _LEEWAY_WH + _LEEWAY_SHARE * sum(map(abs, by_counters))


def switch_of(sensor: Entity, inventory: Inventory) -> str:
    """The id of the one switch on its device that cuts its power, or nothing where that cannot be told."""
    own = _words(sensor.name) | _words(sensor.device_title)
    device = [each for each in inventory.entities.values() if sensor.device and each.device == sensor.device]
    switches = [each for each in device if each.domain == "switch" and not each.is_setting]
    # An appliance's own switches, such as a heat pump's `eco_mode`, are no relays.
    relays = [each for each in switches if each.device_class == "outlet" or _words(each.name) <= own | _PLAIN_SWITCH]
    meters = {_measured(each) for each in device if each.is_power and not each.sender.unused}
    if len(relays) > 1 and len(meters) == 1:
        return ""  # each cuts only a part
    if len(relays) == 1 and len(meters) > 1 and _measured(sensor) != (relays[0].name, None):
        return ""  # an energy meter's contact, which may work anything
    if len(relays) > 1 or (relays and numbers(relays[0]) and numbers(sensor)):
        relays = [each for each in relays if numbers(each) == numbers(sensor)]
    if len(relays) > 1:
        relays = [each for each in relays if each.name == sensor.sender.origin.name]
    return relays[0].id if len(relays) == 1 else ""


def _measured(sensor: Entity) -> tuple[str, int | None]:
    return sensor.sender.origin.name, sensor.sender.origin.phase


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", name.casefold()))


def numbers(entity: Entity) -> list[str]:
    """Those in its id, which tell a device's outlets apart."""
    return re.findall(r"\d+", entity.name)
