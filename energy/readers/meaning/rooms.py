"""What a presence sensor's name says of the place that it speaks for."""

import re

from energy.readers.meaning.words import words_in
from households.kinds import Sense

_SENSING = ("motion", "presence")
_NO_PLACE = (*_SENSING, "occupied", "absent", "sensing", "only_occupied", "only_absent")
_ROOM = re.compile(
    r"room|\b(hallway|landing|porch|entrance|entry|stairs|corridor|den|nursery|pantry|toilet|wc|cellar|conservatory"
    r"|living|dining|utility|flur|bad|gang|hal|entree|salle|sala|dormitorio|pasillo)\b"
)
_HOME = re.compile(
    r"((whole|at) )?(home|house|household|flat|apartment|anyone|anybody|someone|somebody|family|haus|wohnung|huis"
    r"|maison|casa)"
)


def place_in(name: str) -> str:
    """Give a sensor's name less its words for sensing: `bedroom_occupancy` is at "bedroom"."""
    return str(words_in(name).without(*_NO_PLACE))


def is_room(place: str) -> bool:
    return words_in(place).has("place") or bool(_ROOM.search(place))


def speaks_for_home(name: str, sense: Sense) -> bool:
    """Tell whether a sensor that was given no room is evidence about the whole home.

    A device sees one room, even if its name does not say which. Only its owner can say that it sees more.
    """
    words, place = words_in(name), place_in(name)
    if sense is Sense.PERSON:
        return True
    if name == sense:  # a column or a series that has no name of its own
        return sense is not Sense.MOTION
    if _HOME.fullmatch(place or str(words.without(*_SENSING)).replace("sensor", "").strip()):
        return True
    if place and (is_room(place) or words.has(*_SENSING)):
        return False
    return sense is Sense.OCCUPIED or words.has("occupied", "absent")
