"""The public data sets as labelled loads. `root` is the folder that WATTWARD_DATASETS names."""

import csv
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

import numpy as np

from households.refusal import Refusal
from identification.waveform.archive import Member, members
from identification.waveform.cleaning import NO_HINTS, Hints, clean
from identification.waveform.cycles import cut, follow
from identification.waveform.formats import read_recording
from identification.waveform.load import Load
from identification.waveform.signature import COLUMNS
from identification.waveform.survey import Survey, survey

PLAID_HINTS = Hints(rate_hz=30_000)
HFHAD_HINTS = Hints(rate_hz=6_400, voltage_scale=1 / 21.3872, current_scale=1 / 41.4738)

WHITED_AS_PLAID = {
    "ac": "air conditioner",
    "cfl": "compact fluorescent lamp",
    "fan": "fan",
    "fridge": "fridge",
    "hairdryer": "hairdryer",
    "heater": "heater",
    "laptop": "laptop",
    "lightbulb": "incandescent light bulb",
    "microwave": "microwave",
    "vacuumcleaner": "vacuum",
    "washingmachine": "washing machine",
}


@dataclass(frozen=True, eq=False)
class LoadSet:
    """No value of `groups` may lie on both sides of a split."""

    loads: list[Load]
    labels: np.ndarray
    groups: np.ndarray


@dataclass(frozen=True, eq=False)
class FeatureSet:
    """Records known by their signatures alone: a column for each of `signature.COLUMNS`, NaN where a set lacks one."""

    signatures: np.ndarray
    labels: np.ndarray
    groups: np.ndarray


@dataclass(frozen=True)
class Labelled:
    """One capture of a set, not yet read. `truth` is its row in the set's index, where there is one."""

    member: Member
    label: str
    group: str
    hints: Hints = NO_HINTS
    truth: dict[str, str] = field(default_factory=dict)

    def survey(self) -> Survey:
        return survey(clean(read_recording(self.member.read(), self.member.name), self.hints))


def load_set(captures: list[Labelled]) -> LoadSet:
    return _set([(each.survey().load, each.label, each.group) for each in captures])


def _set(rows: list[tuple[Load, str, str]]) -> LoadSet:
    loads, labels, groups = zip(*rows, strict=True)
    return LoadSet(list(loads), np.array(labels), np.array(groups))


def _rows(path: Path) -> list[dict[str, str]]:
    try:
        return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))
    except OSError as fault:
        raise Refusal(f"{path} cannot be opened: {fault.strerror}.") from fault


def _features(path: Path, group: str) -> FeatureSet:
    rows = _rows(path)
    signatures = np.array([[float(row.get(column, "nan")) for column in COLUMNS] for row in rows])
    return FeatureSet(
        signatures, np.array([row["type"].lower() for row in rows]), np.array([row[group] for row in rows])
    )


def plaid_features(root: Path) -> FeatureSet:
    """Grouped by house."""
    return _features(root / "plaid/features.csv", "household")


def whited_features(root: Path) -> FeatureSet:
    """Grouped by class. It has no device ids, so it serves only as a test."""
    return _features(root / "whited/features.csv", "type")


def plaid_cycles(root: Path) -> LoadSet:
    """One cycle a switching event. The file does not say which recording each came from, so each is its own group."""
    stored = np.load(root / "plaid/cycles.npz")
    rows = []
    for at, (voltage_v, current_a, label) in enumerate(
        zip(stored["voltage"], stored["current"], stored["label"], strict=True)
    ):
        clock = follow(voltage_v.astype(float), len(voltage_v))
        voltage, current = (cut(signal.astype(float), clock, 0, 1) for signal in (voltage_v, current_a))
        rows.append((Load(voltage, current, 60.0), str(label).lower(), str(at)))
    return _set(rows)


def hfhad_captures(root: Path) -> list[Labelled]:
    """Grouped by recording."""
    return [
        Labelled(member, path.stem.replace("_", " "), member.name, HFHAD_HINTS)
        for path in sorted((root / "hfhad").glob("*.npz"))
        for member in members(path, path.name)
    ]


def _indexed(folder: Path, archive: str) -> Iterator[tuple[Member, dict[str, str]]]:
    by_name = {member.name: member for member in members(folder / archive, archive)}
    return ((by_name[row["file"]], row) for row in _rows(folder / "index.csv"))


def aku_captures(root: Path) -> list[Labelled]:
    """Grouped by file. A mixture's label joins its loads with ` + `."""
    return [
        Labelled(
            member, row["loads"].lower(), member.name, Hints(None, float(row["v_mult"]), float(row["i_mult"])), row
        )
        for member, row in _indexed(root / "aku", "captures.zip")
    ]


def pitt_captures(root: Path) -> list[Labelled]:
    """Grouped by bench."""
    return [
        Labelled(member, row["load"], member.name.split("/")[0], truth=row)
        for member, row in _indexed(root / "pitt", "events.zip")
    ]


def hfhad(root: Path) -> LoadSet:
    return load_set(hfhad_captures(root))


def aku(root: Path) -> LoadSet:
    return load_set(aku_captures(root))


def pitt(root: Path) -> LoadSet:
    """The loads whose switching was found.

    One capture cannot tell a coil from a capacitor behind a reversed probe, so the polarity is set a bench at a time:
    bench 1's resistors show that its probes were on backwards.
    """
    rows = []
    for each in pitt_captures(root):
        recording = read_recording(each.member.read())
        hints = Hints(current_scale=-1 if each.group == "bench-1" else 1)
        if (found := survey(clean(recording, hints, turn_probes=False))).events:
            rows.append((found.load, each.label, each.group))
    return _set(rows)


def _files(download: Path, suffix: str) -> list[Member]:
    if not download.is_dir():
        return [member for member in members(download, download.name) if member.name.lower().endswith(suffix)]
    paths = sorted(download.rglob(f"*{suffix}"))
    return [Member(path.relative_to(download).as_posix(), path.read_bytes) for path in paths]


def plaid_download(download: Path, metadata: list[Path] | None = None) -> list[Labelled]:
    """PLAID's submetered captures, from a folder or a ZIP, grouped by house.

    The labels come from `metadata`, or else from the JSON files in the folder or beside the ZIP.
    """
    records: dict[str, dict] = {}
    for path in metadata or sorted(
        download.rglob("*.json") if download.is_dir() else download.parent.glob("meta*.json")
    ):
        try:
            listed = json.loads(path.read_bytes())
            records |= listed if isinstance(listed, dict) else {str(each["id"]): each["meta"] for each in listed}
        except (OSError, ValueError, KeyError, TypeError) as fault:
            raise Refusal(f"{path.name} is not PLAID's list of labels.") from fault
    captures = []
    for member in _files(download, ".csv"):
        if "aggregated" in PurePosixPath(download.name, member.name).parent.name.lower():
            continue  # Mixtures, which are numbered like the single appliances and would take their labels.
        record = records.get(PurePosixPath(member.name).stem)
        if isinstance(record, dict) and (label := record.get("type") or record.get("appliance", {}).get("type")):
            house = f"{record.get('header', {}).get('collection_time', '')}_{record.get('location', '')}"
            captures.append(Labelled(member, label.lower(), house, PLAID_HINTS))
    if not captures:
        raise Refusal(f"{download.name} has no PLAID captures with labels. It needs the CSV files and their JSON file.")
    return captures


def whited_download(download: Path) -> list[Labelled]:
    """WHITED's `Class_Name_Region_Kit_Time.flac` files, from a folder or a ZIP, grouped by device."""
    named = ((member, PurePosixPath(member.name).stem.split("_")) for member in _files(download, ".flac"))
    captures = [
        Labelled(member, WHITED_AS_PLAID.get(parts[0].lower(), parts[0].lower()), "_".join(parts[:-2]))
        for member, parts in named
        if len(parts) >= 5
    ]
    if not captures:
        raise Refusal(f"{download.name} has no FLAC files named as WHITED's are.")
    return captures
