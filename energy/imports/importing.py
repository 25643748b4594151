"""The stages of an import: read every file, store them together, label, and sum up."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from difflib import get_close_matches
from tempfile import TemporaryFile
from typing import Any, BinaryIO

import numpy as np
from django.conf import settings
from django.db import transaction
from django.db.models import Max, Min

from energy.alerts.models import Alert
from energy.history import days
from energy.history.refresh import refresh_household
from energy.history.split.upkeep import split
from energy.history.stuck import review_history
from energy.imports import storing
from energy.imports.download.archive import Archive
from energy.imports.download.loading import Download, keep_download, read_download
from energy.imports.outlook import Outlook
from energy.imports.overlaps import is_superseded
from energy.imports.spool import Spool, drop_unfinished, spool
from energy.readers.files.reading import Account, Options
from energy.readers.options import column_correction, role_word
from energy.series.channels import channel_for
from energy.series.models import Source
from households import jobs
from households.jobs import Progress, no_progress
from households.models import Appliance, Household, Job
from households.refusal import Question, Refusal
from households.roles import Flow, Role
from households.times import zone_named

_TITLES_NAMED = 12


def options_of(given: Mapping[str, Any]) -> Options:
    """From the options of the command or the REST route, where `column` is a list of `TITLE=ROLE[:UNIT]`."""
    return Options.from_dict({**given, "columns": dict(map(column_correction, given.get("column") or ()))})


def settled(options: Options, household: Household | None) -> Options:
    """With what the household already knows: its zone, and its appliances' kinds and roles."""
    zone = options.timezone or (household.timezone if household else None)
    known = list(Appliance.with_merged.filter(household=household)) if household else []
    return replace(
        options,
        timezone=zone_named(zone).key if zone else None,
        kinds={each.name: each.kind for each in known},
        roles={each.name: role_word(Role(each.role), Flow(each.flow)) for each in known if each.role and each.counts},
    )


@contextmanager
def reading(files: Sequence[tuple[BinaryIO, str, Options]], progress: Progress) -> Iterator[list[Spool] | Download]:
    """The first half of an import's progress."""
    with TemporaryFile(dir=settings.DATA_DIR) as scratch:
        for file, name, _ in files:
            if archive := Archive.of(file):
                check_alone(name, len(files))
                yield read_download(archive, name, scratch, _part(progress, 0, 0.5))
                return
        spools, accounts = [], [Account() for _ in files]
        for index, (file, name, options) in enumerate(files):
            share = _part(progress, index / len(files) / 2, 1 / len(files) / 2)
            try:
                spools.append(spool(file, name, options, accounts[index], scratch, share))
            except Refusal as refusal:
                # A mistyped title would leave the question that it was meant to answer standing.
                mistyped = _unknown_titles(files, accounts) if accounts[-1].columns else ""
                which = f"{name}:" if len(files) > 1 and name not in str(refusal) else ""
                raise _prefixed(refusal, mistyped, which) from None
        if mistyped := _unknown_titles(files, accounts):
            raise Refusal(mistyped)
        drop_unfinished(spools)
        yield spools


def check_alone(name: str, files: int) -> None:
    if files > 1:
        raise Refusal(f"{name} is a whole household's data. Import it by itself.")


@transaction.atomic
def keep(household: Household, read: Sequence[Spool] | Download) -> list[tuple[Source, bool]]:
    """Each file's source, and whether it is new. A download has as many sources as its household had."""
    # Imports into one household queue up here, so that two cannot both create a channel or a source.
    Household.objects.select_for_update(no_key=True).get(pk=household.pk)
    if isinstance(read, Download):
        return keep_download(household, read)
    if not household.timezone and (zone := next(filter(None, (each.options.timezone for each in read)), None)):
        household.timezone = zone
        household.save(update_fields=["timezone"])
    outlook = Outlook(household)
    for index, each in enumerate(read):
        each.update_old_digest(household)
        outlook.check(each)
        if read[index + 1 :]:
            outlook.add(each)
    return [_keep(household, each, read[index:]) for index, each in enumerate(read)]


def finish(household: Household, kept: Sequence[tuple[Source, bool]], progress: Progress = no_progress) -> list[Any]:
    """Label what was stored, and give each file's summary."""
    refresh_household(household, _part(progress, 0.5, 0.35))
    review_history(household)
    split(household, _part(progress, 0.85, 0.15))
    for source, _ in kept:
        if "alerts" not in source.summary:
            _sum_up(source)
    return [{"id": source.pk, "name": source.name, "repeated": not new, **source.summary} for source, new in kept]


def undo(source: Source) -> Job:
    """Remove an import's readings, and any channel that it alone brought. The job then relabels those days."""
    if source.live:
        raise Refusal("Live readings are not an import. Exclude a stretch of them on the appliance's page.")
    with transaction.atomic():
        touched = storing.remove(source)
        # Both sides of a merge stay, so that later readings under the duplicate's name still join the other.
        emptied = source.household.channels.filter(pk__in=touched, segments=None, merged_into=None, merged=None)
        for channel in emptied.select_related("appliance"):
            if not (hasattr(channel, "appliance") and channel.appliance.setting_changes.exists()):
                channel.delete()
        return jobs.submit(source.household, "refresh")


def _keep(household: Household, spooled: Spool, remaining: Sequence[Spool]) -> tuple[Source, bool]:
    source, new = Source.objects.get_or_create(
        household=household, digest=spooled.digest, defaults={"name": spooled.name[-255:]}
    )
    parts = [(*channel_for(household, origin), part) for origin, part in spooled.channels.items()]
    if not new:
        if not is_superseded(source, parts, [each.digest for each in remaining]):
            return source, False
        source = storing.renewed(source)
    storing.store(source, spooled.account, parts)
    return source, True


def _unknown_titles(files: Sequence[tuple[BinaryIO, str, Options]], accounts: Sequence[Account]) -> str:
    """The error, if a correction names a column that none of the files has."""
    titles = list(dict.fromkeys(column["column"] for account in accounts for column in account.columns))
    unknown = next((title for _, _, options in files for title in options.columns if title not in titles), None)
    if unknown is None:
        return ""
    nearest = get_close_matches(unknown, titles, _TITLES_NAMED, cutoff=0)
    listed = ", ".join(f"“{title}”" for title in titles if title in nearest)
    more = f" and {len(titles) - len(nearest):,} more" if len(titles) > len(nearest) else ""
    return f"No column of readings is titled “{unknown}”. The titles are {listed}{more}."


def _prefixed(refusal: Refusal, *before: str) -> Refusal:
    text = " ".join(filter(None, (*before, refusal.args[0])))
    return Question(text, *refusal.args[1:]) if isinstance(refusal, Question) else Refusal(text)


def _sum_up(source: Source) -> None:
    """Add what only the labelling can tell: the seconds filled, and the alerts in the file's period."""
    periods = list(source.segments.values_list("channel").annotate(Min("first_ms"), Max("last_ms")))
    if not periods:
        return
    start, end = min(period[1] for period in periods) // 1000, max(period[2] for period in periods) // 1000 + 1
    source.summary["alerts"] = Alert.objects.filter(household_id=source.household_id).during(start, end).count()
    filled_s = {}
    for pk, first_ms, last_ms in periods:
        start, end = first_ms // 1000, last_ms // 1000 + 1
        outline = days.outline(pk, start, end)
        filled_s[pk] = int(np.minimum(outline.stretches["filled_s"], outline.lengths_within(start, end)).sum())
    for channel in source.summary["channels"]:
        channel["filled_s"] = filled_s.get(channel["id"], 0)
    Source.objects.filter(pk=source.pk).update(summary=source.summary)


def _part(progress: Progress, offset: float, size: float) -> Progress:
    return lambda share, stage: progress(offset + share * size, stage)
