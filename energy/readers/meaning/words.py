"""A text as a row of terms, each with the concepts that the vocabulary gives it."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import translate
from functools import cache, lru_cache
from importlib.resources import files
from itertools import product

# These say what was measured, and not of what.
QUANTITY = ("power", "energy", "counter", "use", "electricity", "total", "period", "mean", "filler", "delivered")
LONGEST_TEXT = 300
_LONGEST_PHRASE = 5
_SHORTEST_JOINED = 6  # a phrase this long is also known without its spaces
_UMLAUT_E = re.compile(r"(?<=\w[aou])e")
_TOKEN = re.compile(r"\d+|(?:[^\W\d_]|\ufffd)+")
_DAMAGED = re.compile(r"[^\W\d_]*\ufffd(?:[^\W\d_]|\ufffd)*")
_CAMEL = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z][A-Za-z])(?=[A-Z][a-z]{2})")
_LETTERS = str.maketrans({"ø": "o", "æ": "a", "ł": "l", "đ": "d", "ı": "i"})
_JOINTS = ("", "s", "n", "e", "en")  # what may stand between the parts of a compound


@dataclass(frozen=True)
class Term:
    text: str  # in lower case, after a space unless it is joined to the term before
    concepts: frozenset[str]  # none for a word that is not known

    def means(self, *concepts: str) -> bool:
        return not self.concepts.isdisjoint(concepts)


@dataclass(frozen=True)
class Words:
    terms: tuple[Term, ...]

    def __str__(self) -> str:
        return "".join(term.text for term in self.terms).strip()

    def __bool__(self) -> bool:
        return bool(self.terms)

    def has(self, *concepts: str) -> bool:
        return any(term.means(*concepts) for term in self.terms)

    def is_one(self, *concepts: str) -> bool:
        """Whether the whole text is one term, of one of these concepts."""
        return len(self.terms) == 1 and self.has(*concepts)

    def only(self, *concepts: str) -> "Words":
        return Words(tuple(term for term in self.terms if term.means(*concepts)))

    def without(self, *concepts: str) -> "Words":
        return Words(tuple(term for term in self.terms if not term.means(*concepts)))

    def after(self, *concepts: str) -> "Words":
        """What follows the last term of these concepts."""
        places = [place for place, term in enumerate(self.terms) if term.means(*concepts)]
        return Words(self.terms[places[-1] + 1 :] if places else ())

    @property
    def unknown(self) -> bool:
        return any(not term.concepts for term in self.terms)


@dataclass(frozen=True)
class _Vocabulary:
    codes: list[tuple[re.Pattern[str], str]]
    phrases: dict[str, frozenset[str]]
    stems: list[tuple[re.Pattern[str], str]]


@lru_cache(maxsize=4096)
def words_in(text: str) -> Words:
    text = _DAMAGED.sub(_mended, text[:LONGEST_TEXT], count=4)
    for pattern, meaning in _vocabulary().codes:
        text = pattern.sub(f" {meaning} ", text)
    text = _CAMEL.sub(" ", unicodedata.normalize("NFKC", text)).casefold()
    found = list(_TOKEN.finditer(text))
    spelt = [each[0] if text[: each.start()][-1:].isalnum() else f" {each[0]}" for each in found]
    return Words(tuple(_terms(spelt, [_bare(each[0]) for each in found])))


def less_quantity(name: str) -> str:
    """The name of what was measured: `kettle_power` and `Kettle energy today` are both the kettle."""
    stem, number = re.fullmatch(r"(.*?)([ _]\d+)?", name, re.S).groups("")  # type: ignore[union-attr]
    for gap in re.finditer("[ _]", stem[:LONGEST_TEXT]):
        tail = words_in(re.sub(r"(?i)current[ _](?=power|consumption|usage)", "", stem[gap.end() :]))
        if gap.start() and tail and not tail.without(*QUANTITY) and not tail.has("generation", "inverter"):
            return stem[: gap.start()] + number
    return name


def _mended(found: re.Match[str]) -> str:
    """A word that lost its accented letters to another encoding, as the known word that fits it."""
    lost = found[0].count("\ufffd")
    if lost > 3 or len(found[0]) < lost + 2:
        return found[0]
    tries = (found[0].replace("\ufffd", "{}").format(*letters) for letters in product("aouecs", repeat=lost))
    known = [word for word in tries if len(word) > 3 and not words_in(word).unknown]
    return min(known, key=lambda word: len(words_in(word).terms), default=found[0])


def _terms(spelt: list[str], tokens: list[str]) -> Iterator[Term]:
    at = 0
    while at < len(tokens):
        ends = range(min(at + _LONGEST_PHRASE, len(tokens)), at, -1)
        end = next((end for end in ends if _concepts(*tokens[at:end])), None)
        if end:
            yield Term("".join(spelt[at:end]), _concepts(*tokens[at:end]))
        elif tokens[at].isdigit() or len(tokens[at]) == 1:
            yield Term(spelt[at], frozenset({"number"}))
        elif parts := _parts(tokens[at]):
            yield from (Term(f" {part}" if parts[1:] else spelt[at], _concepts(part)) for part in parts)
        else:
            yield Term(
                spelt[at], frozenset(concept for stem, concept in _vocabulary().stems if stem.match(_key(tokens[at])))
            )
        at = end or at + 1


def _concepts(*words: str) -> frozenset[str]:
    return _vocabulary().phrases.get(_key(*words), frozenset())


@lru_cache(maxsize=4096)
def _parts(word: str) -> tuple[str, ...]:
    """The known words that a compound is wholly made of, if it is."""
    if len(word) > 2 and _concepts(word):
        return (word,)
    if len(word) > 5 and word.endswith("s") and _concepts(word[:-1]):
        return (word[:-1],)
    for cut in range(min(len(word) - 3, 30), 1, -1):
        if (cut > 2 or word[:cut] in ("pv", "el")) and _concepts(word[:cut]):
            for joint in _JOINTS:
                if word.startswith(joint, cut) and (rest := _parts(word[cut + len(joint) :])):
                    return (word[:cut], *rest)
    return ()


def _bare(word: str) -> str:
    return "".join(each for each in unicodedata.normalize("NFKD", word) if not unicodedata.combining(each)).translate(
        _LETTERS
    )


def _key(*words: str) -> str:
    """The same whether an umlaut is written ä or ae."""
    return _UMLAUT_E.sub("", " ".join(words))


@cache
def _vocabulary() -> _Vocabulary:
    data = tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text("utf-8"))
    phrases, stems = defaultdict(set), []
    for concept, listed in data["concepts"].items():
        for phrase in (each.strip().casefold() for each in listed.split(",")):
            if "*" in phrase:
                stems.append((re.compile(translate(_key(_bare(phrase)))), concept))
            else:
                words = _TOKEN.findall(_bare(phrase))
                phrases[_key(*words)].add(concept)
                if len(joined := "".join(words)) >= _SHORTEST_JOINED:
                    phrases[_key(joined)].add(concept)
    codes = [(re.compile(pattern), meaning) for pattern, meaning in data["codes"].items()]
    return _Vocabulary(codes, {phrase: frozenset(concepts) for phrase, concepts in phrases.items()}, stems)
