"""The families of appliance, which a capture can show where it cannot show the kind."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Family:
    """`kinds` are those of its members that the built-in model knows. A microwave is of no family."""

    description: str
    kinds: tuple[str, ...]


HEATING, MOTOR, ELECTRONICS = "heating element", "motor", "electronics"
FAMILIES = {
    HEATING: Family(
        "a heating element, such as a heater, kettle, hairdryer or filament bulb",
        ("hairdryer", "heater", "incandescent light bulb"),
    ),
    MOTOR: Family(
        "a motor, such as a fan, fridge, pump or vacuum",
        ("air conditioner", "fan", "fridge", "vacuum", "washing machine"),
    ),
    ELECTRONICS: Family(
        "electronics, such as a computer, television, charger or low-energy lamp",
        ("compact fluorescent lamp", "laptop"),
    ),
}
FAMILY_OF = {kind: name for name, family in FAMILIES.items() for kind in family.kinds}
