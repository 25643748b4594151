from django.db import models

from households.models import Channel, Household


class BrokerState(models.Model):
    """The site's one row about its MQTT broker."""

    # With its household gone, the topics are nobody's: the devices may well go on sending.
    owner = models.ForeignKey(Household, models.SET_NULL, null=True, related_name="+")
    owner_settled = models.BooleanField(default=False, help_text="From then on, only a site admin changes the owner.")
    trouble = models.TextField(blank=True, help_text="Why there is no connection.")
    refused = models.JSONField(default=list, help_text="The filters that the broker would not subscribe to.")

    def __str__(self) -> str:
        return "The MQTT broker"

    @classmethod
    def current(cls) -> "BrokerState":
        return cls.objects.select_related("owner").get_or_create(pk=1)[0]

    @classmethod
    def owner_of_topics(cls) -> Household | None:
        """The first time that there are households to choose from, an only one becomes the owner."""
        state = cls.current()
        if not state.owner_settled and (real := list(Household.objects.filter(simulated=False)[:2])):
            owner = real[0] if len(real) == 1 else None
            cls.objects.filter(owner_settled=False).update(owner=owner, owner_settled=True)
            return cls.current().owner
        return state.owner

    @classmethod
    def change(cls, **fields: object) -> None:
        cls.objects.update_or_create(pk=1, defaults=fields)


class Relay(models.Model):
    """The switch that cuts all of a channel's power. Write it through `relays`."""

    channel = models.ForeignKey(Channel, models.CASCADE, related_name="relays", db_index=False)
    via = models.CharField(max_length=20, help_text="The name of its driver.")
    address = models.TextField(help_text="What its driver knows it by.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["channel", "via"], name="one_relay_a_driver")]

    def __str__(self) -> str:
        return f"Relay of {self.channel}"


class Unused(models.Model):
    """An entity or topic that arrived and was not stored."""

    household = models.ForeignKey(Household, models.CASCADE, related_name="unused", db_index=False)
    name = models.CharField(max_length=200)
    why = models.TextField()
    seen_s = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["household", "name"], name="one_unused_a_name")]

    def __str__(self) -> str:
        return self.name
