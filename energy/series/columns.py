"""Lossless packing of a column of 32-bit words, such as a day's power readings or the gaps between their stamps.

A column becomes a bitmap of where it changes, a sorted table of its distinct words, and each new word's place in that
table as a difference from a prediction. The parts are byte strings, each with statistics of its own, for zstd to code.
This layout is stored under a codec tag, so what `Reader` accepts must never change.
"""

import struct

import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.int32]
Numbers = NDArray[np.int64]

# A place is predicted by the median of its block, which suits noise about a level; with 0, by the place before.
_BLOCKS = (0, 16, 1024)
_HEAD = struct.Struct("<IH")  # the table's length, and the block's
_ESCAPE = 255
_SAMPLE = 2048


def parts_of(words: Words) -> list[bytes]:
    """The byte strings that `Reader.column` turns back into these words, once they are joined."""
    changes = np.empty(len(words), bool)
    changes[0] = True
    np.not_equal(words[1:], words[:-1], out=changes[1:])
    table, places = _tabled(_in_float_order(words.compress(changes)))
    block = _best_block(places)
    levels, residuals = _predicted(places, block)
    return [
        _HEAD.pack(len(table), block) + b"".join(_number_parts(_differences(table))),
        np.packbits(changes).tobytes(),
        *(_number_parts(_differences(levels)) if block else []),
        *_number_parts(residuals),
    ]


class Reader:
    """Reads one column after another from their joined parts."""

    def __init__(self, payload: bytes) -> None:
        self._bytes, self._at = np.frombuffer(payload, np.uint8), 0

    def column(self, count: int, first: int = 0, end: int | None = None) -> Words:
        """Of the next column, which has `count` words, those from `first` to before `end`."""
        table_length, block = _HEAD.unpack(self._take(_HEAD.size).tobytes())
        table = _in_float_order(self._numbers(table_length).cumsum().astype(np.int32))
        changes = np.unpackbits(self._take(-(-count // 8)), count=count).view(bool)
        runs = int(np.count_nonzero(changes))
        if block:
            places = self._numbers(-(-runs // block)).cumsum().repeat(block)[:runs] + self._numbers(runs)
        else:
            places = self._numbers(runs).cumsum()
        skipped = np.count_nonzero(changes[: first + 1]) - 1
        changes[first] = True
        wanted = changes[first:end]
        starts = np.flatnonzero(wanted)
        lengths = np.append(starts[1:], len(wanted)) - starts
        return table.take(places[skipped : skipped + len(starts)]).repeat(lengths)

    def _numbers(self, count: int) -> Numbers:
        shift = int(self._take(1)[0])
        high = self._take(count)
        folded = high.astype(np.int64)
        escaped = np.flatnonzero(high == _ESCAPE)
        folded[escaped] += self._planes(len(escaped), int(self._take(1)[0]))
        if shift:
            folded = folded << shift | self._planes(count, -(-shift // 8))
        return folded >> 1 ^ -(folded & 1)

    def _planes(self, count: int, width: int) -> Numbers:
        numbers = np.zeros(count, np.int64)
        for plane in range(width):
            numbers |= self._take(count).astype(np.int64) << 8 * plane
        return numbers

    def _take(self, count: int) -> NDArray[np.uint8]:
        self._at += count
        return self._bytes[self._at - count : self._at]


def _in_float_order(words: Words) -> Words:
    """Makes the bits of floats sort as the floats do. It is its own inverse."""
    return words ^ (words >> 31 & 0x7FFFFFFF)


def _tabled(words: Words) -> tuple[Numbers, Numbers]:
    """What `np.unique` gives with `return_inverse`, in a fraction of its time: a sort is quicker than an argsort."""
    keys = words.astype(np.int64) << 32 | np.arange(len(words))
    keys.sort()
    ordered = keys >> 32
    firsts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
    places = np.empty(len(words), np.int64)
    places[keys & 0xFFFFFFFF] = np.arange(len(firsts)).repeat(np.append(firsts[1:], len(words)) - firsts)
    return ordered[firsts], places


def _best_block(places: Numbers) -> int:
    """The block length that leaves the least entropy in stretches from all over the column."""
    stretch = max(_BLOCKS)
    if len(places) > 2 * _SAMPLE:
        stretches = places[: len(places) // stretch * stretch].reshape(-1, stretch)
        places = stretches[:: len(places) // _SAMPLE // 2].ravel()

    def bits(block: int) -> float:
        levels, residuals = _predicted(places, block)
        return _entropy_bits(residuals) + (_entropy_bits(_differences(levels)) if block else 0)

    return min(_BLOCKS, key=bits)


def _entropy_bits(numbers: Numbers) -> float:
    counts = np.bincount(numbers - numbers.min())
    counts = counts[counts > 0]
    return float(-(counts * np.log2(counts / len(numbers))).sum())


def _predicted(places: Numbers, block: int) -> tuple[Numbers, Numbers]:
    """Each block's level, and what the places differ from their predictions by."""
    if not block:
        return places[:0], _differences(places)
    padded = np.append(places, np.full(-len(places) % block, places[-1])).astype(np.int32)
    levels = np.sort(padded.reshape(-1, block))[:, block // 2].astype(np.int64)
    return levels, places - levels.repeat(block)[: len(places)]


def _differences(numbers: Numbers) -> Numbers:
    differences = numbers.copy()
    differences[1:] -= numbers[:-1]
    return differences


def _number_parts(numbers: Numbers) -> list[bytes]:
    """Each number's leading byte, what the few large ones exceed it by, and the low bits that were shifted out.

    zstd codes single bytes, so the shift is chosen to put all that is predictable about a number into one.
    """
    folded = numbers << 1 ^ numbers >> 63  # 0, -1, 1, -2 become 0, 1, 2, 3
    sample = np.sort(folded[:: len(folded) // _SAMPLE + 1])
    shift = (int(sample[len(sample) * 9 // 10]) // (_ESCAPE // 2)).bit_length()
    high = folded >> shift
    excess = high[high >= _ESCAPE] - _ESCAPE
    width = -(-int(excess.max(initial=0)).bit_length() // 8)
    return [
        bytes([shift]) + np.minimum(high, _ESCAPE).astype(np.uint8).tobytes(),
        bytes([width]) + b"".join(_planes(excess, width)),
        *(_planes(folded & (1 << shift) - 1, -(-shift // 8)) if shift else []),
    ]


def _planes(numbers: Numbers, width: int) -> list[bytes]:
    """The lowest byte of every number, then the next, and so on."""
    return [(numbers >> 8 * plane).astype(np.uint8).tobytes() for plane in range(width)]
