"""Deleting one's own account."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from households.refusal import Refusal


@transaction.atomic
def delete_account(user: Any) -> None:
    """Its memberships, subscriptions and the tokens that it issued go with it. The households' readings stay."""
    # With no site admin left, the link that made the first one would work again.
    if list(User.objects.select_for_update().filter(is_superuser=True, is_active=True)) == [user]:
        raise Refusal("You are the only site admin. Make someone else one first, under Site admin.")
    for membership in user.memberships.all():
        if membership.is_last_admin():
            raise Refusal(
                f"You are the only admin of {membership.household}. "
                "Make someone else one, or delete the household on its “Your data” page, first."
            )
    user.delete()
