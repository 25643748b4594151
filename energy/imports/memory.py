"""Answers that a household gave for one layout of file, used again for the next file only where they fit.

Files of one layout can come from different devices, so names and rooms are never remembered. Whatever else was said
of a column holds only for a column of that title whose numbers are of about the same size. If the title names no
device, as `power` does not, it holds only as the answer to a question that the new file raises too.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from energy.imports.spool import Spool
from energy.readers.files.reading import Account, Options
from households.models import Household
from households.refusal import Question, Refusal

Given = dict[str, Any]  # as `Options.from_dict` takes it

_OF_TIMES = ("timezone", "stamp")
_ONLY_WHEN_ASKED = ("day_order", "decimal")  # a file that settles these itself knows better
_OF_A_COLUMN = ("role", "unit", "number", "sense", "skip")
_MOST_RATIO = 8  # of two files' mean power: above a change of season, far below that of a unit
_MOST_COLUMNS = 1000


@dataclass(frozen=True)
class Attempt:
    """One reading of a file. It gave a spool or a refusal."""

    given: Given
    account: Account
    spool: Spool | None = None
    refusal: Refusal | None = None


def lessons(spool: Spool, given: Given) -> Given:
    """What is worth remembering of the answers that a file was read with."""
    options, columns = Options.from_dict(given), {}
    levels = _levels(spool)
    anonymous = {title for origin in spool.channels if origin.assumed for title in spool.titles_of(origin)}
    for entry in spool.account.columns:
        title = entry["column"]
        said = {name: value for name in _OF_A_COLUMN if (value := getattr(options.columns.get(title), name, None))}
        if title in levels and (options.counter or (options.unit and entry["unit"] == options.unit)):
            said = {"unit": entry["unit"], "number": entry["number"]} | said
        alone = len(spool.account.columns) == 1 or len(spool.channels) == 1
        columns[title] = said and {
            "said": said,
            "level_w": levels.get(title),
            "named": not (alone and title in anonymous),
        }
    return {name: getattr(options, name) for name in (*_OF_TIMES, *_ONLY_WHEN_ASKED)} | {"lessons": columns}


def remember(household: Household, fingerprint: str, learned: Given) -> None:
    """A long table's layout is the same whichever devices it holds, so what was said of the others is kept."""
    layout, _ = household.layouts.get_or_create(fingerprint=fingerprint, defaults={"options": {}})
    columns = [
        (title, each) for title, each in (layout.options.get("lessons", {}) | learned["lessons"]).items() if each
    ]
    answers = {name: layout.options.get(name) for name in _ONLY_WHEN_ASKED if not learned[name]}
    layout.options = learned | answers | {"lessons": dict(columns[-_MOST_COLUMNS:])}
    layout.save()


def recalled(household: Household, read: Callable[[Given], Attempt]) -> Attempt:
    """A file read with the remembered answers that fit it."""
    plain = read({})
    # A question about dates can come before the layout is known, and either answer shows it.
    known = (
        plain if plain.account.fingerprint or not isinstance(plain.refusal, Question) else read({"day_order": "dmy"})
    )
    layout = household.layouts.filter(fingerprint=known.account.fingerprint).first()
    if layout is None:
        return plain
    of_times = {name: layout.options[name] for name in _OF_TIMES if layout.options.get(name)}
    columns: dict[str, Any] = layout.options.get("lessons", {})
    while True:
        attempt = _answered(read, plain, of_times, layout.options, columns)
        used = attempt.given.get("columns", {})
        if attempt.spool:
            levels = _levels(attempt.spool)
            misfits = {title for title in used if not _alike(columns[title]["level_w"], levels.get(title))}
        elif isinstance(attempt.refusal, Question):
            misfits = {attempt.refusal.column} & set(used)
        else:
            misfits = set(used)
        if not misfits:
            return attempt if attempt.spool or isinstance(attempt.refusal, Question) else plain
        columns = {title: each for title, each in columns.items() if title not in misfits}


def _answered(
    read: Callable[[Given], Attempt], plain: Attempt, of_times: Given, answers: Given, columns: dict[str, Any]
) -> Attempt:
    """Read again for as long as a reading shows a column, or raises a question, of which something is remembered."""
    attempt = plain
    while True:
        asked = attempt.refusal if isinstance(attempt.refusal, Question) else Question("", "")
        titles = [entry["column"] for entry in attempt.account.columns if entry["column"] in columns]
        in_question = [asked.column] if asked.column else titles if asked.option == "unit" else []
        said = {title: columns[title]["said"] for title in titles if columns[title]["named"] or title in in_question}
        given = attempt.given | of_times | ({"columns": attempt.given.get("columns", {}) | said} if said else {})
        if (option := asked.option.replace("-", "_")) in _ONLY_WHEN_ASKED and answers.get(option):
            given[option] = answers[option]
        if given == attempt.given:
            return attempt
        attempt = read(given)


def _levels(spool: Spool) -> dict[str, float]:
    """The mean size of each column's power, in watts."""
    levels: dict[str, float] = {}
    for origin, part in spool.channels.items():
        if not origin.sense and part.readings:
            level_w = sum(float(np.nansum(np.abs(points.values), dtype=float)) for points in part.points())
            levels |= dict.fromkeys(spool.titles_of(origin), level_w / part.readings)
    return levels


def _alike(then_w: float | None, now_w: float | None) -> bool:
    if then_w is None or now_w is None:
        return then_w is now_w
    return max(then_w, now_w) <= _MOST_RATIO * min(then_w, now_w) or min(then_w, now_w) == 0
