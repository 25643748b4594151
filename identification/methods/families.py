"""The families of appliance, which a capture can show where it cannot show the kind."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Family:
    """`kinds` are those of its members that the built-in model knows."""

    examples: str
    kinds: tuple[str, ...]


HEATING, MOTOR, ELECTRONICS = "heating element", "motor or transformer", "electronics"
FAMILIES = {
    HEATING: Family(
        "a heater, kettle, hairdryer or filament bulb",
        ("hairdryer", "heater", "incandescent light bulb"),
    ),
    MOTOR: Family(
        "a fan, fridge, vacuum or microwave",
        ("air conditioner", "fan", "fridge", "microwave", "vacuum", "washing machine"),
    ),
    ELECTRONICS: Family(
        "a computer, television, charger or low-energy lamp",
        ("compact fluorescent lamp", "laptop"),
    ),
}
FAMILY_OF = {kind: name for name, family in FAMILIES.items() for kind in family.kinds}
