"""What to propose from an inventory, so that each watt is in one channel."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any

from energy.homeassistant import pairing
from energy.homeassistant.energy_settings import Measured, import_price, measured_in
from energy.homeassistant.finding import Finding
from energy.homeassistant.inventory import Entity, Inventory
from energy.money.sensors import MOST_SENSORS
from energy.readers.live.entities import sense_of
from energy.readers.options import ROLES
from energy.readers.prices.units import price_unit
from households.kinds import Sense
from households.names import LONGEST_NAME
from households.roles import Flow, Role

_DIRECTIONS = {Role.GRID: ("import", "export"), Role.BATTERY: ("charge", "discharge")}
# These helpers work from other sensors, which are counted themselves.
_DERIVING = {"group", "min_max", "utility_meter", "integration", "derivative", "statistics", "filter", "energy"}
_SUM = re.compile(r"(^|_)(all|sum|combined|untracked|unmetered|other|rest)(_|$)")
_QUANTITY = re.compile(r"(\s+(total|current|active|electric|power|energy|consumption|summation|delivered))+$", re.I)


def discover(inventory: Inventory) -> list[Finding]:
    stated = _from_settings(inventory)
    findings = [*stated, *_other_sensors(inventory, stated)]
    _describe(findings, inventory)
    return [*findings, *_presence(inventory), *_prices(inventory)]


def _from_settings(inventory: Inventory) -> list[Finding]:
    every = measured_in(inventory.settings)
    taken = {entity for measured in every for entity in measured.signs}
    devices = [{inventory.entity(each).device for each in measured.counters} for measured in every]
    entries = Counter(device for own in devices for device in own)
    makes_power = any(measured.role in (Role.SOLAR, Role.BATTERY) for measured in every)
    findings: dict[str, Finding] = {}
    counted: set[str] = set()
    numbers: Counter[Role] = Counter()
    for measured, own in zip(every, devices, strict=True):
        signs = pairing.power_of(measured, inventory, taken, alone=all(entries[device] == 1 for device in own))
        taken |= signs.keys()
        numbers[measured.role] += 1
        number = numbers[measured.role]
        for finding in _channels(replace(measured, signs=signs), inventory, number, makes_power):
            if number > 1 and measured.role is not Role.APPLIANCE:
                finding.supply = f"{measured.role.capitalize()} {number}"
            finding.stated = True
            if counted.isdisjoint(finding.counters):  # a meter may be listed as a device too
                findings[finding.key] = finding
                counted.update(finding.counters)
    return list(findings.values())


def _channels(measured: Measured, inventory: Inventory, number: int, makes_power: bool) -> list[Finding]:
    """One for each direction, as a mean of net power would set an hour's export against its import."""
    role, signs, counters = measured.role, measured.signs, measured.counters
    if role not in _DIRECTIONS:
        told: dict[str, Any] = {"role": role.value, "inside": measured.inside}
        return [Finding(key, measured.title, signs=signs, counters=[key], **told) for key in counters]
    inward, outward = _DIRECTIONS[role]
    if not signs:
        return [*_registers(counters, inward, inventory), *_registers(measured.back_counters, outward, inventory)]
    title = measured.title or (role.capitalize() if number == 1 else f"{role.capitalize()} {number}")
    if not (counters or measured.back_counters):
        return [Finding(next(iter(signs)), title, signs=signs, role=role.value)]
    if not (measured.back_counters or makes_power):
        return [Finding(f"{inward}-{number}", title, signs=signs, counters=counters, role=inward)]
    back = {entity: -sign for entity, sign in signs.items()}
    return [
        Finding(f"{word}-{number}", f"{title} {word}", signs=terms, one_way=True, counters=own, role=word)
        for word, terms, own in ((inward, signs, counters), (outward, back, measured.back_counters))
    ]


def _registers(counters: list[str], role: str, inventory: Inventory) -> list[Finding]:
    """Counters of one direction add up, whether they are tariffs, phases or connections."""
    names = [inventory.entity(each).sender.origin.register for each in counters]
    if not all(names) or len(set(names)) < len(names):
        names = [str(number + 1) for number in range(len(counters))]
    return [
        Finding(each, inventory.entity(each).title, counters=[each], role=role, register=name * (len(counters) > 1))
        for each, name in zip(counters, names, strict=True)
    ]


def _other_sensors(inventory: Inventory, stated: list[Finding]) -> list[Finding]:
    """The sensors that the settings leave out. Those that may repeat another are offered, but not proposed."""
    used = {each: finding for finding in stated for each in finding.sources}
    free = [each for each in inventory.entities.values() if each.id not in used and (each.is_power or each.is_counter)]
    free = [each for each in free if not each.sender.unused and each.platform != "energy"]
    powers = [each for each in free if each.is_power]
    # Of a device's counters, the one with the shortest id is the total, and not the day's or the month's.
    counters = sorted((each for each in free if each.is_counter), key=lambda each: len(each.id))
    findings = [_by_name(each, signs={each.id: 1}) for each in powers]
    counted = [inventory.entity(each) for each in used]
    for counter in counters:
        if any(_related(counter, each) and not _other_part(counter, each) for each in counted):
            continue
        if not any(_related(counter, each) for each in powers):
            findings.append(_by_name(counter, counters=[counter.id]))
            counted.append(counter)
        for twin in (each for each in findings if each.role == Role.APPLIANCE and not each.counters):
            # The counter may have the longer history.
            alike = pairing.same_name(counter, inventory.entity(twin.key))
            if alike and not pairing.disagree(Measured(Role.APPLIANCE, [counter.id], {}), twin.signs, inventory):
                twin.counters = [counter.id]
    for finding in findings:
        entity, role = inventory.entity(finding.key), ROLES.get(finding.role, (None,))[0]
        repeats = entity.platform in _DERIVING or bool(_SUM.search(entity.name))
        repeats = repeats or (role is not Role.APPLIANCE and any(ROLES[each.role][0] is role for each in stated))
        # An outlet of a strip is a load of its own. A meter's phase, or a counter's unpaired power, is not.
        neighbours = [(inventory.entity(each), other) for each, other in used.items()]
        repeats = repeats or any(
            _related(entity, each) and not (other.role == Role.APPLIANCE and _other_part(entity, each))
            for each, other in neighbours
        )
        finding.wanted = role not in (None, Role.IGNORED) and not repeats
    return findings


def _related(one: Entity, other: Entity) -> bool:
    return bool(one.device and one.device == other.device) or pairing.same_name(one, other)


def _other_part(one: Entity, other: Entity) -> bool:
    """Whether two sensors of a device are evidently of different outlets, tariffs, directions or supplies."""
    first, second = one.sender.origin, other.sender.origin
    if Role.APPLIANCE in (first.role, second.role):
        return first.role is second.role and not first.phase and pairing.numbers(one) != pairing.numbers(other)
    return bool(first.role and second.role) and one.sender.measures != other.sender.measures


def _by_name(entity: Entity, signs: dict[str, int] | None = None, counters: list[str] | None = None) -> Finding:
    origin = entity.sender.origin
    flow = origin.flow if origin.flow is not Flow.BOTH and origin.role in _DIRECTIONS else None
    role = next((word for word, meant in ROLES.items() if meant == (origin.role, flow)), "")
    told: dict[str, Any] = {
        "signs": signs or {},
        "counters": counters or [],
        "phase": origin.phase,
        "register": origin.register,
    }
    return Finding(entity.id, "", role=role, inverted=origin.inverted, **told)


def _describe(findings: list[Finding], inventory: Inventory) -> None:
    """Give each channel of power its names, area, switch and last week's energy."""
    first = [inventory.entity(finding.sources[0]) for finding in findings]
    sharing = Counter(entity.device for entity, finding in zip(first, findings, strict=True) if finding.wanted)
    names: set[str] = set()
    for finding, entity in zip(findings, first, strict=True):
        own_title = entity.device_title if finding.wanted and sharing[entity.device] == 1 else ""
        finding.title = (finding.title or own_title or _QUANTITY.sub("", entity.title))[:LONGEST_NAME]
        name = entity.sender.origin.name if finding.is_plain else finding.title
        finding.name = entity.name if name in names else name
        names.add(finding.name)
        if finding.role in (Role.APPLIANCE, ""):
            finding.area, finding.switch = entity.area, pairing.switch_of(entity, inventory)
        weeks = [inventory.week.get(each) for each in finding.counters or finding.signs]
        if any(weeks) and (finding.counters or finding.is_plain):
            finding.week_kwh = round(sum(sum(week.values()) for week in weeks if week) / 1000, 1)


def _presence(inventory: Inventory) -> list[Finding]:
    has_people = any(each.domain == "person" for each in inventory.entities.values())
    findings = []
    for each in inventory.entities.values():
        told: dict[str, Any] = {"key": each.id, "title": each.title, "name": each.name, "signs": {each.id: 1}}
        if each.domain == "person" or (each.domain == "device_tracker" and not has_people):
            # Many trackers follow things that never leave.
            findings.append(Finding(**told, sense=Sense.PERSON.value, wanted=each.domain == "person"))
        elif (
            each.domain == "binary_sensor" and not each.is_setting and (sense := sense_of(each.name, each.device_class))
        ):
            findings.append(Finding(**told, sense=sense.value, area=each.area))
    return findings


def _prices(inventory: Inventory) -> list[Finding]:
    stated = import_price(inventory.settings)
    findings = [
        Finding(each.id, each.title, each.name, {each.id: 1}, price_unit=each.unit, stated=each.id == stated)
        for each in inventory.entities.values()
        if each.domain == "sensor" and price_unit(each.unit)
    ]
    return sorted(findings, key=lambda finding: not finding.stated)[:MOST_SENSORS]
