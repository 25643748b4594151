"""The one-time link that creates a site's first admin."""

from django.contrib.auth.models import User
from django.utils.crypto import salted_hmac


def setup_key() -> str | None:
    """None once the site has an admin."""
    if User.objects.filter(is_superuser=True).exists():
        return None
    return salted_hmac("first admin", "setup", algorithm="sha256").hexdigest()


def setup_path() -> str | None:
    key = setup_key()
    return key and f"/setup/{key}/"  # `reverse` would import every view
