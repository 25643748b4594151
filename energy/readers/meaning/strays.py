"""Finds the numbers in a table that are no readings of electricity, though their titles do not say so."""

import numpy as np

from energy.readers.meaning.case import Case
from energy.readers.meaning.claims import Claim
from energy.readers.meaning.evidence import NOT_ELECTRICITY, OF_ENERGY
from energy.readers.meaning.setting import setting_of
from energy.readers.meaning.units import less_unit
from energy.readers.meaning.words import words_in
from energy.readers.options import Number
from households.roles import Role

UNEXPLAINED = "its name does not say that it is power or energy"
_LEAST_IDENTIFIER = 1e11
_SPREADSHEET_EPOCH_DAYS = 25569


def ignore_strays(cases: list[Case]) -> None:
    read = [case for case in cases if case.is_read]
    titles = [words_in(title) for title in (read[0].evidence.beside if read else ())]
    with_volts = any(words.is_one("volts") for words in titles)
    measured = [case for case in read if case.meaning.unit and not case.has(Role.APPLIANCE)]
    with_energy = any(case.meaning.number in OF_ENERGY for case in measured)
    for case in (case for case in read if not (case.evidence.stated_role or case.evidence.wanted)):
        if str(case.words) == "demand" and with_energy:
            case.ignore("it is a peak, not a reading")  # as on a bill
        elif _is_an_unused_counter(case) and any(each.peak for each in read):
            case.ignore("it is a counter that stands at zero")
        elif case.meaning.unit or case.evidence.given_name:
            continue
        elif (case.words.is_one("amperes") and with_volts) or (case.words.is_one("relay") and case.peak <= 1):
            case.ignore(NOT_ELECTRICITY)
        elif _is_the_time(case):
            case.ignore("it repeats the time")
        elif len(case.known) and case.known.min() >= _LEAST_IDENTIFIER:
            case.ignore("it is a number that identifies something")
    _ignore_bare_numbers([case for case in read if case.is_read])


def _ignore_bare_numbers(read: list[Case]) -> None:
    """In a plain table, any title is an appliance's. In a meter's or a hub's, a title has to say what it measures."""
    if any(not case.meaning.doubtful and len(case.known) for case in read):
        for case in (case for case in read if case.meaning.doubtful):
            case.ignore(UNEXPLAINED)
    read = [case for case in read if case.is_read]
    bare = [
        case
        for case in read
        if case.claim in (Claim.UNKNOWN, Claim.UNNAMED)
        and not (case.evidence.of_a_hub or case.evidence.live or case.evidence.given_name or case.evidence.wanted)
        and not (
            case.meaning.unit and (case.meaning.unnamed or case.evidence.shown or less_unit(case.evidence.title)[1])
        )
        and not case.meaning.part
    ]
    others = [case for case in read if case not in bare]
    of_a_device = any(map(_is_a_devices_own, others))
    if any(case.has(Role.APPLIANCE) for case in others):
        return
    if not bare or not (of_a_device or setting_of(bare[0].evidence).of_a_utility):
        return
    steady = [case for case in bare if _is_steady(case)]
    for case in steady if others or len(steady) < len(bare) else []:
        case.ignore("it never changes, or is only on or off")
    named = any(case.claim is not Claim.UNKNOWN and case.peak for case in read if case.is_read)
    for case in bare:
        if (
            named
            and case.is_read
            and case.claim is Claim.UNKNOWN
            and not (case.meaning.number or case.words.has("use"))
        ):
            case.ignore(UNEXPLAINED)


def _is_a_devices_own(case: Case) -> bool:
    """Whether a series shows the table to be one device's log, and not a list of appliances."""
    meaning = case.meaning
    if case.has(Role.APPLIANCE) or case.claim is Claim.UNKNOWN:
        return False
    if not meaning.unit:
        return case.may_be_billed and case.peak <= 50 and case.words.has("use", "import", "export", "delivered")
    return meaning.unnamed or meaning.number is not Number.POWER or setting_of(case.evidence).of_an_inverter


def _is_an_unused_counter(case: Case) -> bool:
    counts = case.words.has("counter", "total") and case.meaning.number in OF_ENERGY
    return counts and len(case.known) > 0 and not (case.peak or case.meaning.part or case.has(Role.APPLIANCE))


def _is_steady(case: Case) -> bool:
    values = case.known
    return len(values) > 0 and bool(np.ptp(values) == 0 or np.isin(values, (0, 1)).all())


def _is_the_time(case: Case) -> bool:
    at_ms, values = case.evidence.at_ms, case.evidence.values
    if at_ms is None or values is None or not len(values):
        return False
    at_s, values = at_ms[[0, -1]] / 1000, values[[0, -1]].astype(float)
    spellings = (values, values / 1000, (values - _SPREADSHEET_EPOCH_DAYS) * 86400)
    return any((np.abs(seconds - at_s) <= 86400).all() for seconds in spellings)
