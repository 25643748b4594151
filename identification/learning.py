"""A method that has learnt a household's library as it stands."""

from functools import lru_cache
from typing import NamedTuple

from django.db.models import QuerySet

from households.jobs import Progress, no_progress
from households.models import Household
from identification.methods import DEFAULT, METHODS
from identification.methods.answer import Identifier
from identification.models import Example
from identification.waveform import stored
from identification.waveform.load import Load


class Lessons(NamedTuple):
    loads: list[Load]
    labels: list[str]
    groups: list[str]


def lessons(examples: QuerySet[Example]) -> Lessons:
    found = Lessons([], [], [])
    for label, group, *loads in examples.values_list("label__name", "group", "load", "counterpart"):
        for load in filter(None, loads):
            found.loads.append(stored.unpack(load))
            found.labels.append(label)
            found.groups.append(group)
    return found


def identifier_for(household: Household | None, method: str, progress: Progress = no_progress) -> Identifier:
    if household is None:
        return Identifier(method)
    contents = tuple(_examples(household.pk, method).values_list("pk", "digest", "label__name"))
    if len({name for *_, name in contents}) > 1:
        fetch_weights(method, progress)
    progress(0, "Learning the library")
    return _fitted(household.pk, method, contents)


def fetch_weights(method: str, progress: Progress) -> None:
    """A job shows the download on its page. Left alone, the method shows it on standard error."""
    if METHODS[method].needs_tensorflow and progress is not no_progress:
        from identification.methods.gaf_inception import TENSORFLOW
        from identification.methods.inception_weights import weights_path

        TENSORFLOW.check()
        weights_path(lambda share: progress(share, "Downloading Inception-v3"))


def _examples(household_id: int, method: str) -> QuerySet[Example]:
    """The default method takes an example for one of the home's own appliances, which a public set's are not."""
    examples = Example.objects.filter(household=household_id)
    return examples.filter(source=Example.Source.OWN) if method == DEFAULT else examples


@lru_cache(maxsize=len(METHODS))
def _fitted(household_id: int, method: str, contents: tuple[object, ...]) -> Identifier:
    """`contents` is only the cache's key: any change to the library gives another."""
    loads, labels, _ = lessons(_examples(household_id, method))
    return Identifier(method, loads, labels)
