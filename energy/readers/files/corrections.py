"""What a person says of a file's columns, laid over what the file says."""

from dataclasses import replace

from energy.readers.files.cells import ENERGY_UNITS
from energy.readers.files.layout import Column
from energy.readers.options import Correction, Number, Options
from households.kinds import Kind, Sense, guess_kind
from households.refusal import Refusal

OF_ENERGY = (Number.ENERGY, Number.COUNTER)


def corrected(column: Column, options: Options, *, whole_house: bool) -> Column:
    correction = options.columns.get(column.title, Correction())
    if correction.skip or correction.role == "ignored":
        return replace(column, skipped="left out on request")
    if correction.sense or correction.number == Number.PRESENCE:
        sense = Sense(correction.sense or column.sense or Sense.OCCUPIED)
        name = column.name or column.title
        column = Column(
            column.title, name, None, Number.PRESENCE, sense=sense, room=column.room, absence=column.absence
        )
    elif correction.unit or correction.number:
        column = replace(column, name=column.name or column.title, skipped=None, doubtful=False, sense=None)
        column = _with_unit(column, correction.unit) if correction.unit else column
        column = _with_number(column, Number(correction.number), correction.unit) if correction.number else column
    if correction.appliance and correction.appliance != column.name:
        column = renamed(column, correction.appliance, whole_house=whole_house)
        column = replace(
            column,
            device=correction.appliance.casefold(),
            part="tariff" if column.part == "tariff" else "phase",
            chosen=True,
        )
    return replace(column, room=correction.room or column.room or (options.room if column.sense else None))


def by_options(column: Column, options: Options, *, mixed: bool) -> Column:
    """`--unit` and `--counter` fill in what a title leaves out.

    In a `mixed` file, with both power and energy, each applies only to the columns of its own sort.
    """
    if column.sense or column.certain:
        return column
    of_energy = column.number in OF_ENERGY
    if options.unit and not column.unit and (not mixed or of_energy == (options.unit in ENERGY_UNITS)):
        column = _with_unit(column, options.unit)
    if options.counter and (column.unit in ENERGY_UNITS or not mixed or (of_energy and not column.unit)):
        column = _with_number(column, Number.COUNTER, column.unit)
    return column


def renamed(column: Column, name: str, *, whole_house: bool) -> Column:
    """A clamp or a socket meter may measure one appliance, so the new name decides the kind. A utility's cannot."""
    stays = whole_house or (column.kind is Kind.MAINS and guess_kind(name) is Kind.MAINS)
    return replace(column, name=name, kind=column.kind if stays else None, unnamed=False)


def _with_unit(column: Column, unit: str) -> Column:
    fitting = OF_ENERGY if unit in ENERGY_UNITS else (Number.POWER, Number.MEAN)
    return replace(column, unit=unit, number=column.number if column.number in fitting else fitting[0])


def _with_number(column: Column, number: Number, given_unit: str | None) -> Column:
    fits = (column.unit in ENERGY_UNITS) == (number in OF_ENERGY)
    if given_unit and not fits:
        wanted = "Wh or kWh" if number in OF_ENERGY else "W or kW"
        raise Refusal(f"As {number}, {column.title} must be in {wanted}, not {given_unit}.")
    return replace(column, number=number, certain=True, unit=column.unit if fits else None)
