"""Filters that show an entry of `identify --json`."""

from typing import Any

from django import template

from identification.methods.families import FAMILIES

register = template.Library()


@register.filter
def such_as(family: str) -> str:
    return f"such as {FAMILIES[family].examples}"


@register.filter
def given_confidence(entry: dict[str, Any]) -> float | None:
    """The confidence in the name or the family that was given. "Not sure" gives neither, and so has none."""
    return entry["confidence"] if entry["label"] else entry.get("family_confidence")
