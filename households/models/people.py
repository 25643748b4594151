"""Households, and who may see them."""

import hashlib
import secrets
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db import models
from django.db.models.signals import post_save, pre_delete
from django.dispatch import receiver
from django.urls import reverse
from django.utils import timezone
from django.utils.text import slugify

from households.names import LONGEST_NAME, tidy
from households.refusal import Refusal

DEMO_PREFIX = "_demo-"  # no name gives a slug that starts with an underscore


class Household(models.Model):
    name = models.CharField(max_length=LONGEST_NAME)
    slug = models.SlugField(max_length=LONGEST_NAME, unique=True, allow_unicode=True, editable=False)
    timezone = models.CharField("time zone", max_length=64, blank=True)
    simulated = models.BooleanField(default=False, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.name = tidy(self.name)
        self.slug = self.slug or self.slug_for(self.name)
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return reverse("overview", args=[self.slug])

    @classmethod
    def without_demos(cls) -> models.QuerySet["Household"]:
        """All but visitors' demos, which nobody else may see or name."""
        return cls.objects.exclude(slug__startswith=DEMO_PREFIX)

    @classmethod
    def named(cls, name: str) -> "Household | None":
        """By its slug, or by the name that it has been given since."""
        by_slug = cls.objects.filter(slug=cls.slug_for(name)).first()
        return by_slug or cls.without_demos().filter(name=tidy(name)).first()

    @staticmethod
    def slug_for(name: str) -> str:
        slug = slugify(name) or slugify(name, allow_unicode=True)
        if not slug:
            raise Refusal("A household's name needs a letter or a digit.")
        return slug[:LONGEST_NAME]

    @staticmethod
    def demo_slug(user: Any) -> str:
        """Of the simulated household that this person may look at on a real site."""
        return f"{DEMO_PREFIX}{user.pk}"

    @property
    def is_demo(self) -> bool:
        return self.slug.startswith(DEMO_PREFIX)

    @property
    def zone(self) -> ZoneInfo:
        """For showing times and counting days. Stamps in a file are never read in UTC for want of a zone."""
        return ZoneInfo(self.timezone or "UTC")


class Membership(models.Model):
    class Role(models.TextChoices):
        RESIDENT = "resident"
        ADMIN = "admin"

    household = models.ForeignKey(Household, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role, default=Role.RESIDENT)
    invited_as = models.EmailField(blank=True, editable=False, help_text="The address on their invitation.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["household", "user"], name="one_membership")]

    def __str__(self) -> str:
        return f"{self.user} in {self.household}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        was_admin = Membership.objects.filter(pk=self.pk, role=self.Role.ADMIN).exists()
        super().save(*args, **kwargs)
        if was_admin and self.role != self.Role.ADMIN:
            self.withdraw_issued()
            self.invitations_received().filter(role=self.Role.ADMIN).delete()

    def is_last_admin(self) -> bool:
        """Call it in a transaction. It locks the admins, so that two cannot step down at once."""
        return list(self.household.memberships.select_for_update().filter(role=self.Role.ADMIN)) == [self]

    def invitations_received(self) -> models.QuerySet["Invitation"]:
        to_them = models.Q(email__iexact=self.user.email) | models.Q(email__iexact=self.invited_as)
        return Invitation.objects.filter(to_them, household=self.household_id).exclude(email="")

    def withdraw_issued(self) -> None:
        """Whoever issued a token or an invitation has seen its secret, so it lasts only while they are an admin."""
        self.tokens.all().delete()
        self.invitations.all().delete()


class FormerMember(models.Model):
    """Someone who left or was removed. Older invitations no longer admit them, and erasure can find their account."""

    household = models.ForeignKey(Household, models.CASCADE, related_name="former_members")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    left_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.user}, once in {self.household}"


class Issued(models.Model):
    """A secret that lasts only while its issuer is an admin, of the household or else of the site."""

    site_admin = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, editable=False, related_name="+"
    )
    household: Any
    issued_by: Any

    class Meta:
        abstract = True

    def set_issuer(self, user: Any) -> None:
        if user.is_superuser:
            self.site_admin = user
        else:
            self.issued_by = Membership.objects.get(household=self.household, user=user)


class Invitation(Issued):
    """A link that makes one person a member. Like a token, it is kept only as a digest."""

    VALID_FOR = timedelta(days=7)

    household = models.ForeignKey(Household, models.CASCADE, related_name="invitations")
    issued_by = models.ForeignKey(Membership, models.CASCADE, null=True, editable=False, related_name="invitations")
    role = models.CharField(max_length=10, choices=Membership.Role, default=Membership.Role.RESIDENT)
    email = models.EmailField(blank=True)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    expires_at = models.DateTimeField(editable=False)

    def __str__(self) -> str:
        return self.email or "Invitation link"

    def issue(self) -> str:
        """Save it, and give its link's path."""
        secret = secrets.token_urlsafe(32)
        self.digest, self.expires_at = digest(secret), timezone.now() + self.VALID_FOR
        self.save()
        return reverse("join", args=[secret])

    @property
    def issued_at(self) -> datetime:
        return self.expires_at - self.VALID_FOR

    def predates_removal_of(self, user: Any) -> bool:
        return self.household.former_members.filter(user=user.pk, left_at__gt=self.issued_at).exists()

    def adds_nothing_for(self, user: Any) -> bool:
        return self.household.memberships.filter(user=user.pk, role__in=[self.role, Membership.Role.ADMIN]).exists()

    def admit(self, user: Any) -> None:
        """Make them a member, or give a member its role."""
        given = {"role": self.role} | ({"invited_as": self.email} if self.email else {})
        Membership.objects.update_or_create(household=self.household, user=user, defaults=given)

    @classmethod
    def unexpired(cls) -> models.QuerySet["Invitation"]:
        return cls.objects.filter(expires_at__gt=timezone.now())


class Token(Issued):
    """Only a digest is kept. The secret has 256 random bits, so a fast hash is enough."""

    class Scope(models.TextChoices):
        READ = "read", "Read"
        WRITE = "write", "Write"
        INGEST = "ingest", "Ingest: only send readings"

    household = models.ForeignKey(Household, models.CASCADE, related_name="tokens")
    issued_by = models.ForeignKey(Membership, models.CASCADE, null=True, editable=False, related_name="tokens")
    name = models.CharField(max_length=LONGEST_NAME, blank=True)
    scope = models.CharField(max_length=10, choices=Scope)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    hint = models.CharField(max_length=4, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.name or f"…{self.hint}"

    @classmethod
    def issue(cls, household: Household, scope: str, name: str = "", by: Any = None) -> tuple["Token", str]:
        secret = f"ww_{secrets.token_hex(32)}"
        token = cls(household=household, scope=scope, name=name, digest=digest(secret), hint=secret[-4:])
        if by:
            token.set_issuer(by)
        token.save()
        return token, secret

    @classmethod
    def find(cls, secret: str) -> "Token | None":
        """In plain SQL, as building the query would be a quarter of a live write."""
        for token in cls.objects.raw(
            f"SELECT * FROM {cls._meta.db_table} WHERE digest = %s AND revoked_at IS NULL", [digest(secret)]
        ):
            for household in Household.objects.raw(
                f"SELECT * FROM {Household._meta.db_table} WHERE id = %s", [token.household_id]
            ):
                token.household = household
                return token
        return None


@receiver(post_save, sender=settings.AUTH_USER_MODEL)
def _shut_out_former_admin(instance: Any, **_: Any) -> None:
    for model in () if instance.is_active and instance.is_superuser else (Token, Invitation):
        issued = model.objects.filter(site_admin=instance)
        for membership in instance.memberships.filter(role=Membership.Role.ADMIN):
            issued.filter(household=membership.household_id).update(issued_by=membership, site_admin=None)
        issued.delete()
    if not instance.is_active:
        for membership in instance.memberships.all():
            membership.withdraw_issued()


@receiver(pre_delete, sender=Membership)
def _shut_out_removed(instance: Membership, origin: Any, **_: Any) -> None:
    instance.invitations_received().delete()
    if Membership in (type(origin), getattr(origin, "model", None)):  # Else the household or the account goes too.
        FormerMember.objects.create(household_id=instance.household_id, user_id=instance.user_id)


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
