"""Reading a whole download, and adding it to a household."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass, field
from typing import IO

from django.core.exceptions import ValidationError

from energy.history.staleness import mark_presence
from energy.imports import storing
from energy.imports.download import first_release
from energy.imports.download.archive import MANIFEST, Archive, changed, records_name
from energy.imports.download.records import HOUSEHOLD, Copy, Row, rows_of
from energy.imports.download.tables import CARRIED, SETTINGS
from energy.imports.overlaps import is_superseded
from energy.imports.spool import Spooled
from energy.readers.files.reading import Account
from energy.series.channels import MOST_CHANNELS
from energy.series.models import Segment, Source, Stale
from households.jobs import Progress
from households.models import Appliance, Channel, Household, Room, Sensor
from households.names import tidy
from households.refusal import Refusal
from households.roles import Flow
from households.times import zone_named

FORMAT_NAME = "Wattward download"


@dataclass
class SourceReadings:
    """The readings of one of the download's sources, by the download's channel ids."""

    digest: "hashlib._Hash"
    parts: dict[int, Spooled] = field(default_factory=dict)


@dataclass(frozen=True)
class Download:
    name: str
    household: Row
    tables: dict[str, list[Row]]
    sources: dict[int, SourceReadings]  # oldest first
    lost: int = 0  # intervals that were stored, and that the download lacks

    def notes(self, household: Household | None) -> list[str]:
        """What an import into this household leaves out."""
        notes = ["Members, tokens, notifications, automatic switch-offs and captures are not imported."]
        if self.lost:
            notes.append(
                f"Release 0.1.0 left {self.lost:,} of its counters' intervals out of this download, so their energy is "
                "unknown. To have it, import the counters' own files, or upgrade that site and download again."
            )
        if household and household.channels.exists():
            notes.append("Appliances, sensors and tariffs that this household has already keep their own settings.")
        if household and _has_readings(household) and household.timezone != self.household.get("timezone"):
            notes.append(f"This household has readings, so it keeps its time zone, {household.zone}.")
        return notes


def read_download(archive: Archive, name: str, scratch: IO[bytes], progress: Progress) -> Download:
    files = archive.readings_files()
    household = next(iter(rows_of(archive, HOUSEHOLD)), None)
    if household is None:
        raise changed(records_name(HOUSEHOLD))
    if household.get("timezone"):
        zone_named(household["timezone"])
    tables = {label: rows_of(archive, label) for label in CARRIED}
    channel_ids = _checked_channels(tables)
    sensor_ids = {row["channel_ptr_id"] for row in tables["households.sensor"]}
    flowed: dict[int, set[Flow]] = defaultdict(set)
    stored = {row["id"]: row for row in tables["series.source"]}
    summaries = {row["id"]: row.get("summary") for row in archive.records("series.source")}
    sources: dict[int, SourceReadings] = {}
    lost = 0
    for index, file in enumerate(sorted(files, key=lambda file: (file.source, file.channel))):
        progress(index / len(files), f"Reading {name}")
        if file.channel not in channel_ids or file.source not in stored:
            raise changed(MANIFEST)
        source = sources.setdefault(file.source, SourceReadings(hashlib.sha256(f"{file.source}".encode())))
        for points in archive.points(file):
            parts = [points]
            if not archive.has_manifest:
                is_sensor = file.channel in sensor_ids
                parts = first_release.timed(points, summaries.get(file.source), file.channel, presence=is_sensor)
                flowed[file.channel] |= first_release.directions(points)
                lost += first_release.lost_intervals(points, summaries.get(file.source), file.channel)
            for part in parts:
                source.parts.setdefault(file.channel, Spooled(scratch)).add(part, source.digest, str(file.channel))
    if not archive.has_manifest:
        first_release.complete(tables, flowed)
    sources = {pk: source for pk, source in sources.items() if source.parts}
    tables["series.source"] = [stored[pk] | {"digest": source.digest.hexdigest()} for pk, source in sources.items()]
    return Download(name, household, tables, sources, lost)


def _checked_channels(tables: dict[str, list[Row]]) -> set[int]:
    """The ids of the channels that can have readings. Each must be a sound appliance, an estimate or a sensor."""
    for row in (*tables["households.room"], *tables["households.channel"]):
        row["name"] = tidy(row.get("name", ""))
    for row in tables["households.appliance"]:
        try:
            Appliance(**row | {"part_of_id": None}).clean()
        except ValidationError as error:
            raise changed(records_name("households.appliance"), error.messages[0]) from error
    ids = sorted(row["channel_ptr_id"] for row in (*tables["households.appliance"], *tables["households.sensor"]))
    if ids != sorted(row["id"] for row in tables["households.channel"]):
        raise changed(records_name("households.channel"))
    merges = {row["id"]: row for row in tables["households.channel"] if row.get("merged_into_id")}
    if any(row["merged_into_id"] in merges or not row.get("merged_at") for row in merges.values()):
        raise changed(records_name("households.channel"))
    estimates = {row["channel_ptr_id"] for row in tables["households.appliance"] if row.get("estimate")}
    keys = {row["id"]: row.get("key", "") for row in tables["households.channel"]}
    if estimates != {pk for pk, key in keys.items() if key.startswith(Appliance.estimate_key(""))}:
        raise changed(records_name("households.appliance"), "see its estimate")
    return set(ids) - estimates


def keep_download(household: Household, download: Download) -> list[tuple[Source, bool]]:
    """Each of its sources, and whether that is new. Call it with the household locked."""
    if not (had_readings := _has_readings(household)):
        settings = {name: download.household[name] for name in SETTINGS if download.household.get(name)}
        vars(household).update(settings)
        household.save(update_fields=settings)
    copy = Copy(household, download.household["id"])
    _match_by_name(household, download, copy)
    copy.add(download.tables)
    if household.channels.count() > MOST_CHANNELS:
        raise Refusal(f"A household can have at most {MOST_CHANNELS:,} appliances and sensors.")
    known = {
        each.pk: each for rows in (Appliance.with_merged, Sensor.objects) for each in rows.filter(household=household)
    }
    created = {pk for table, pk in copy.added if table is Channel}
    kept, own = [], [source.digest.hexdigest() for source in download.sources.values()]
    for index, (former_id, readings) in enumerate(download.sources.items()):
        source, new = Source.objects.get(pk=copy.id_of(Source, former_id)), copy.is_new(Source, former_id)
        parts = [(known[copy.id_of(Channel, pk)], pk in created, part) for pk, part in readings.parts.items()]
        created -= readings.parts.keys()
        if not new and is_superseded(source, parts, own[index:]):
            source, new = storing.renewed(source), True
        if new:
            account = Account(FORMAT_NAME, rows=sum(part.readings for part in readings.parts.values()))
            storing.store(source, account, parts)
        kept.append((source, new))
    if had_readings and copy.added:  # absences and repairs bear on the readings that were here before, too
        mark_presence(household.pk, cause=Stale.Cause.RELEARN)
    return kept


def _match_by_name(household: Household, download: Download, copy: Copy) -> None:
    """Rooms and appliances go by their names in any spelling, and an appliance by its former names too."""
    for row in download.tables["households.room"]:
        copy.match(Room, row["id"], Room.named(household, row["name"]).pk)
    for live in household.price_sources.filter(name=""):  # a household has one source of live prices
        for row in download.tables["money.pricesource"]:
            if not row.get("name"):
                copy.match(type(live), row["id"], live.pk)
    appliances = {row["channel_ptr_id"] for row in download.tables["households.appliance"] if not row.get("estimate")}
    for row in download.tables["households.channel"]:
        by_key = household.channels.filter(key=row.get("key")).exists()
        if row["id"] in appliances and not by_key and (namesake := Appliance.receiving(household, row["name"])):
            copy.match(Channel, row["id"], namesake.pk)


def _has_readings(household: Household) -> bool:
    return Segment.objects.filter(source__household=household).exists()
