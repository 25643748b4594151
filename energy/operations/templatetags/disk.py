from django import template

from energy.site import disk

register = template.Library()


@register.inclusion_tag("operations/disk_warning.html")
def disk_warning() -> dict[str, disk.Room]:
    return {"room": disk.room()}
