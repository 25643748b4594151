"""Names that people type for households, rooms and channels."""

from households.refusal import Refusal

LONGEST_NAME = 120


def tidy(name: str) -> str:
    name = " ".join("".join(letter if letter.isprintable() else " " for letter in name).split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise Refusal(f"A name needs 1 to {LONGEST_NAME} characters; {name[:40]!r} has {len(name)}.")
    return name


def key_of(name: str) -> str:
    """What two spellings of one name share."""
    return tidy(name).casefold()[:LONGEST_NAME]
