"""How the upload pages show a file's times, its roles and its small plots."""

from datetime import datetime

from django import template

from households.roles import Role

register = template.Library()


@register.filter
def moment(iso: str) -> str:
    return f"{datetime.fromisoformat(iso):%-d %b %Y, %H:%M:%S}".removesuffix(":00")


@register.filter
def role_label(role: str | None) -> str:
    return Role(role).label if role else "Not counted until its role is chosen"


@register.filter
def fed(role: str | None) -> str:
    """The word for a channel's negative energy."""
    return "generated" if role == Role.SOLAR else "discharged" if role == Role.BATTERY else "exported"


@register.filter
def sparkline(means: list[float | None]) -> str:
    """An SVG path in a box of 100 by 20, with a stroke for each bucket's mean and a break at each gap."""
    known = [value for value in means if value is not None]
    low, high = min([0, *known]), max([0, *known])
    width, strokes, drawing = 100 / (len(means) or 1), [], False
    for index, value in enumerate(means):
        if value is not None:
            y = 19 - 18 * (value - low) / (high - low or 1)
            strokes.append(f"{'L' if drawing else 'M'}{index * width:.1f} {y:.1f}h{width:.2f}")
        drawing = value is not None
    return "".join(strokes)
