from typing import Any

from django.db import migrations

SAME = ("household", "user", "medium", "urgent_only", "all_clear", "weekly", "quiet_from", "quiet_until")


def end_what_removed_members_left(apps: Any, schema_editor: Any) -> None:
    """0.1.0 kept no list of them, so they are known by their subscriptions and their jobs."""
    subscriptions = apps.get_model("notifications", "Subscription").objects
    jobs, memberships, invitations, former = (
        apps.get_model("households", name).objects for name in ("Job", "Membership", "Invitation", "FormerMember")
    )
    seen = {
        person
        for rows in (subscriptions, jobs)
        for person in rows.filter(user__is_superuser=False).values_list("household", "user", "user__email")
    }
    for household, user, email in seen - set(memberships.values_list("household", "user", "user__email")):
        former.create(household_id=household, user_id=user)
        subscriptions.filter(household=household, user=user).delete()
        invitations.filter(household=household, email__iexact=email).exclude(email="").delete()


def drop_repeated_subscriptions(apps: Any, schema_editor: Any) -> None:
    """Each webhook has a secret of its own, and its receiver may know either, so those stay."""
    subscriptions, seen = apps.get_model("notifications", "Subscription").objects, set()
    for pk, *same in subscriptions.exclude(medium="webhook").order_by("pk").values_list("pk", "address", *SAME):
        if tuple(same) in seen:
            subscriptions.filter(pk=pk).delete()
        seen.add(tuple(same))


class Migration(migrations.Migration):
    dependencies = [("notifications", "0001_initial"), ("households", "0007_former_members_and_site_address")]

    operations = [
        migrations.RunPython(end_what_removed_members_left, migrations.RunPython.noop),
        migrations.RunPython(drop_repeated_subscriptions, migrations.RunPython.noop),
    ]
