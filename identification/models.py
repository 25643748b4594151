"""A household's captures with their answers, and its library of named examples."""

from typing import TYPE_CHECKING, Any

from django.db import models
from django.urls import reverse

from households.models import Appliance, Household, Job, Upload
from households.names import LONGEST_NAME, key_of
from identification.methods import DEFAULT, METHODS

if TYPE_CHECKING:
    from identification.waveform.cleaning import Hints

LONGEST_FILE_NAME = 255
SCALE_FIELDS = ("voltage_scale", "current_scale")
HINT_FIELDS = ("rate_hz", *SCALE_FIELDS)
WITHOUT_A_LABEL = ("family", "family_confidence", "doubt")
"""The parts of an answer that are null once it has a label."""


def method_choices() -> list[tuple[str, str]]:
    return [(name, entry.title) for name, entry in METHODS.items()]


class Scaled(models.Model):
    """The multipliers that turned a file's numbers into volts and amperes, where they are known."""

    voltage_scale = models.FloatField("voltage multiplier", null=True, blank=True)
    current_scale = models.FloatField("current multiplier", null=True, blank=True)

    class Meta:
        abstract = True

    def set_scales(self, scales: tuple[float, float] | None) -> None:
        if scales:
            self.voltage_scale, self.current_scale = scales

    @property
    def multipliers(self) -> str:
        known = self.voltage_scale and self.current_scale
        return (
            f"V \N{MULTIPLICATION SIGN} {self.voltage_scale:g}, A \N{MULTIPLICATION SIGN} {self.current_scale:g}"
            if known
            else ""
        )


class Label(models.Model):
    """A name that the household has taught. A mixture joins its parts with a plus sign."""

    household = models.ForeignKey(Household, models.CASCADE, related_name="labels")
    name = models.CharField(max_length=LONGEST_NAME)
    key = models.CharField(max_length=LONGEST_NAME, editable=False)
    appliance = models.ForeignKey(Appliance, models.SET_NULL, null=True, blank=True, related_name="labels")

    class Meta:
        ordering = ["key"]
        constraints = [models.UniqueConstraint(fields=["household", "key"], name="one_label_a_key")]

    def __str__(self) -> str:
        return self.name

    @staticmethod
    def key_for(name: str) -> str:
        """Neither letter case nor the order of a mixture's parts makes a new label."""
        return "+".join(sorted(part.strip() for part in key_of(name).split("+")))


class Example(Scaled):
    """One capture's load, in `waveform.stored`'s format. It outlives the capture."""

    class Source(models.TextChoices):
        OWN = "own"
        PLAID = "plaid", "PLAID"
        WHITED = "whited", "WHITED"

    household = models.ForeignKey(Household, models.CASCADE, related_name="examples")
    label = models.ForeignKey(Label, models.CASCADE, related_name="examples")
    file = models.CharField(max_length=LONGEST_FILE_NAME)
    source = models.CharField(max_length=10, choices=Source, default=Source.OWN)
    digest = models.CharField(max_length=64, help_text="Of the load, so that teaching it again only moves it.")
    origin = models.CharField(max_length=64, blank=True, help_text="Of its file's numbers, before any multiplier.")
    group = models.CharField(max_length=LONGEST_FILE_NAME, help_text="A comparison never splits a group.")
    power_w = models.FloatField()
    load = models.BinaryField()
    counterpart = models.BinaryField(null=True, help_text="The same appliance switching the other way.")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["household", "digest"], name="one_example_a_load")]

    def __str__(self) -> str:
        return self.file


class Batch(models.Model):
    """One upload. Only its latest `job` may write results, and its files wait while any of them is unread."""

    household = models.ForeignKey(Household, models.CASCADE, related_name="batches")
    name = models.CharField(max_length=LONGEST_FILE_NAME + 30)
    method = models.CharField(max_length=20, choices=method_choices, default=DEFAULT)
    rate_hz = models.FloatField("samples a second", null=True, blank=True)
    voltage_scale = models.FloatField("voltage multiplier", null=True, blank=True)
    current_scale = models.FloatField("current multiplier", null=True, blank=True)
    label = models.CharField(max_length=LONGEST_NAME, blank=True, help_text="Teach every capture under this name.")
    uploads = models.ManyToManyField(Upload, related_name="+", editable=False)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, editable=False, related_name="+")
    working = models.BooleanField(default=False, editable=False, help_text="Its job has yet to finish with it.")
    learnt = models.CharField(
        max_length=64, blank=True, editable=False, help_text="The library that it was answered from."
    )
    refusal = models.TextField(blank=True, editable=False, help_text="Why the method that was chosen is not in use.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = "batches"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("identify-batch", args=[self.household.slug, self.pk])

    def hints(self) -> "Hints":
        """Refuses a rate or multiplier that is not possible."""
        from identification.waveform.cleaning import Hints

        return Hints(self.rate_hz, self.voltage_scale, self.current_scale)


class Capture(Scaled):
    """A file of a batch and its result. `answer` is its entry in `identify --json`, as the method gave it."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="captures")
    upload_number = models.BigIntegerField()
    place = models.PositiveIntegerField(help_text="Among the captures of its upload.")
    file = models.CharField(max_length=LONGEST_FILE_NAME)
    readable = models.BooleanField()
    method = models.CharField(max_length=20, choices=method_choices)
    answer = models.JSONField()
    sure = models.BooleanField(default=False)
    needs = models.CharField(max_length=20, blank=True, help_text="The setting without which it cannot be read.")
    recognised = models.ForeignKey(Label, models.SET_NULL, null=True, blank=True, related_name="+")
    example = models.ForeignKey(Example, models.SET_NULL, null=True, blank=True, related_name="captures")
    opinions = models.JSONField(default=dict, blank=True, help_text="Each method's answer, once asked for.")
    opinions_job = models.ForeignKey(Job, models.SET_NULL, null=True, editable=False, related_name="+")

    class Meta:
        ordering = ["batch_id", "upload_number", "place"]
        constraints = [models.UniqueConstraint(fields=["batch", "upload_number", "place"], name="one_result_a_capture")]

    def __str__(self) -> str:
        return self.file

    def get_absolute_url(self) -> str:
        return reverse("identify-capture", args=[self.batch.household.slug, self.pk])

    @property
    def known_as(self) -> Label | None:
        return self.example.label if self.example else self.recognised

    @property
    def result(self) -> dict[str, Any]:
        """The answer under the library's present names. What a resident said outranks the method."""
        answer = dict.fromkeys(WITHOUT_A_LABEL) | self.answer
        if answer["taught"] and not self.recognised:
            answer = _without_its_label(answer)
        names = {answer["label"]: self.recognised.name} if self.recognised else {}
        result = answer | {"label": names.get(answer["label"], answer["label"]), "error": answer.get("error")}
        for part in ("candidates", "events"):
            result[part] = [each | {"label": names.get(each["label"], each["label"])} for each in answer[part]]
        if self.example:
            result |= {"label": self.example.label.name, "confidence": 1.0, "taught": True, "error": None}
            result |= dict.fromkeys(WITHOUT_A_LABEL)
        return result | {"corrected": self.example is not None}

    @property
    def status(self) -> str:
        result = self.result
        if not self.readable:
            return "needs an answer" if self.needs else "not read"
        if result["error"]:
            return "no answer"
        return "named" if result["label"] else "family" if result["family"] else "not sure"


def _without_its_label(answer: dict[str, Any]) -> dict[str, Any]:
    """What stands between a label's removal from the library and the new answer."""
    gone = answer["label"]
    candidates = [each for each in answer["candidates"] if each["label"] != gone]
    events = [each | {"label": None} if each["label"] == gone else each for each in answer["events"]]
    confidence = candidates[0]["confidence"] if candidates else 0.0
    return answer | {
        "label": None,
        "taught": False,
        "confidence": confidence,
        "candidates": candidates,
        "events": events,
    }


class Samples(models.Model):
    """A capture's waveforms and loads, in `kept`'s format. They lie apart so that a list of results stays light."""

    capture = models.OneToOneField(Capture, models.CASCADE, primary_key=True, related_name="samples")
    data = models.BinaryField()

    class Meta:
        verbose_name_plural = "samples"

    def __str__(self) -> str:
        return f"Samples of capture {self.pk}"
