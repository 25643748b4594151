"""The one decision on what series of numbers are, for files, line protocol and MQTT alike."""

from collections.abc import Sequence

from energy.readers.meaning.case import Case
from energy.readers.meaning.evidence import Evidence, Meaning
from energy.readers.meaning.naming import name_channels, take_given_names
from energy.readers.meaning.numbers import settle_numbers, settle_units
from energy.readers.meaning.paths import settle_paths
from energy.readers.meaning.repeats import ignore_repeats, settle_signs
from energy.readers.meaning.roles import settle_roles
from energy.readers.meaning.strays import ignore_strays
from energy.readers.meaning.streams import with_streams_spelt_out


def propose(evidence: Sequence[Evidence]) -> list[Meaning]:
    """The role, unit and kind of number of each series. Those of one table or device are judged together.

    Where the evidence does not choose, a meaning holds a question. Live series are never ignored for repeating each
    other, since either may fall silent.
    """
    cases = [Case(each) for each in with_streams_spelt_out(evidence)]
    settle_paths(cases)
    ignore_strays(cases)
    settle_numbers(cases)
    settle_roles(cases)
    take_given_names(cases)
    settle_units(cases)
    if not any(each.live for each in evidence):
        ignore_repeats(cases)
        settle_signs(cases)
    name_channels(cases)
    return [case.meaning for case in cases]
