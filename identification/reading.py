"""Going through many captures, so that a bad one is told why and the rest go on."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from households.refusal import Refusal
from identification.methods.answer import Identifier, examine
from identification.models import WITHOUT_A_LABEL
from identification.waveform.archive import Member, members
from identification.waveform.cleaning import Hints
from identification.waveform.survey import Survey

log = logging.getLogger(__name__)

_THREADS = 2
Item = TypeVar("Item")


def captures_in(path: Path, name: str) -> list[Member]:
    """A file that cannot be opened is one capture, which refuses to be read."""
    try:
        return members(path, name)
    except Refusal as refusal:
        return [Member(name, _raising(refusal))]


def _raising(refusal: Refusal) -> Callable[[], bytes]:
    def read() -> bytes:
        raise refusal

    return read


def captures_named(paths: list[Path]) -> Iterator[tuple[float, Member]]:
    """Each capture of the files on a command line, with the share done. Namesakes keep their folders."""
    distinct = len({path.name for path in paths}) == len(set(paths))
    for done, path in enumerate(paths):
        listed = captures_in(path, path.name if distinct else str(path))
        yield from (((done + place / len(listed)) / len(paths), member) for place, member in enumerate(listed))


def surveyed(captures: Iterable[tuple[Item, Member]], hints: Hints) -> Iterator[tuple[Item, str, Survey | Refusal]]:
    """In order, with names fit to show. Threads read a little ahead, since parsing releases the interpreter."""
    ahead: deque[tuple[Item, str, Future[Survey | Refusal]]] = deque()

    def first() -> tuple[Item, str, Survey | Refusal]:
        item, name, future = ahead.popleft()
        return item, name, future.result()

    with ThreadPoolExecutor(_THREADS) as pool:
        for item, member in captures:
            name = "".join(letter if letter.isprintable() else "?" for letter in member.name)
            ahead.append((item, name, pool.submit(_survey, member, hints)))
            if len(ahead) > _THREADS:
                yield first()
        while ahead:
            yield first()


def _survey(member: Member, hints: Hints) -> Survey | Refusal:
    try:
        return examine(member.read(), member.name, hints)
    except Refusal as refusal:
        return refusal.with_traceback(None)
    except Exception as error:  # A fault that one odd file brings out must not cost the hundreds beside it.
        log.warning("%r could not be analysed: %r", member.name, error)
        return Refusal(f"Wattward failed on this capture ({type(error).__name__}). The log has more.")


def entry_for(identifier: Identifier, file: str, found: Survey | Refusal) -> dict[str, Any]:
    """A capture's entry in `identify --json`. It has an `error` if the file, or the method, refused."""
    if isinstance(found, Refusal):
        return refused_entry(file, str(found))
    try:
        return identifier.answer(found).entry(file)
    except Refusal as refusal:
        known = {"power_w": round(found.load.power_w, 1), "corrections": list(found.capture.corrections)}
        return refused_entry(file, str(refusal)) | known


def refused_entry(file: str, error: str) -> dict[str, Any]:
    nothing = dict.fromkeys(("label", "confidence", "power_w", *WITHOUT_A_LABEL))
    return {"file": file, **nothing, "candidates": [], "events": [], "taught": False, "corrections": [], "error": error}


def told(file: str, error: str) -> str:
    """An error for a terminal, naming its file once."""
    return error if error.startswith(file) else f"{file}: {error}"
