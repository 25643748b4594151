from django import template

register = template.Library()


@register.filter
def fine_percent(share: float) -> str:
    """To a hundredth of a per cent. Rounding never turns nearly all into all, or a little into none."""
    return "<0.01%" if 0 < share < 0.0001 else ">99.99%" if 0.9999 < share < 1 else f"{round(100 * share, 2):g}%"
