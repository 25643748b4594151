"""How the upload pages show a file's times and its small plots."""

from datetime import datetime
from typing import Any

from django import template

register = template.Library()


@register.filter
def moment(iso: str) -> str:
    return f"{datetime.fromisoformat(iso):%-d %b %Y, %H:%M:%S}".removesuffix(":00")


@register.filter
def sparkline(plot: dict[str, Any]) -> str:
    """An SVG path in a box of 100 by 20, with a stroke for each bucket's mean and a break at each gap."""
    known = [value for value in plot["mean"] if value is not None]
    low, high = min([0, *known]), max([0, *known])
    width, strokes, drawing = 100 / (len(plot["mean"]) or 1), [], False
    for index, value in enumerate(plot["mean"]):
        if value is not None:
            y = 19 - 18 * (value - low) / (high - low or 1)
            strokes.append(f"{'L' if drawing else 'M'}{index * width:.1f} {y:.1f}h{width:.2f}")
        drawing = value is not None
    return "".join(strokes)
