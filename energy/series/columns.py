"""Lossless packing of a column of 32-bit words, such as a day's power readings or the gaps between their stamps.

A column becomes a bitmap of where it changes, a sorted table of its distinct words, and each new word's place in that
table as a difference from a prediction. The parts are byte strings, each with statistics of its own, for zstd to code.
This layout is stored under a codec tag, so what `Reader` accepts must never change.
"""

import struct
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.int32]
Numbers = NDArray[np.signedinteger[Any]]

# A place is predicted by the median of its block, which suits noise about a level; with 0, by the place before.
_BLOCKS = (0, 16, 1024)
_HEAD = struct.Struct("<IH")  # the table's length, and the block's
_ESCAPE = 255
_SAMPLE = 2048
_SHORTEST_REPEATED = 8  # words in a mean run; shorter runs are quicker to index than to repeat


def parts_of(words: Words) -> list[bytes]:
    """The byte strings that `Reader.column` turns back into these words, once they are joined."""
    changes = np.empty(len(words), bool)
    changes[0] = True
    np.not_equal(words[1:], words[:-1], out=changes[1:])
    table, places = _tabled(_in_float_order(words.compress(changes)))
    block = _best_block(places)
    levels, residuals = _predicted(places, block)
    return [
        _HEAD.pack(len(table), block) + b"".join(_number_parts(_differences(table.astype(np.int64)))),
        np.packbits(changes).tobytes(),
        *(_number_parts(_differences(levels)) if block else []),
        *_number_parts(residuals),
    ]


@dataclass(frozen=True, eq=False)
class _Coded:
    """Numbers as `_number_parts` leaves them. A row of `excess` or `low` is one byte of each of its numbers."""

    shift: int
    high: NDArray[np.uint8]
    escaped: NDArray[np.intp]
    excess: NDArray[np.uint8]
    low: NDArray[np.uint8]

    def numbers(self, first: int = 0, end: int | None = None) -> Numbers:
        folded = self.high[first:end].astype(np.int64)
        if len(self.escaped):
            own = slice(*self.escaped.searchsorted([first, first + len(folded)]))
            for plane, part in enumerate(self.excess):
                folded[self.escaped[own] - first] += part[own].astype(np.int64) << 8 * plane
        if self.shift:
            folded <<= self.shift
            for plane, part in enumerate(self.low):
                folded |= part[first:end].astype(np.int64) << 8 * plane
        signs = folded & 1
        folded >>= 1
        folded ^= np.negative(signs, out=signs)
        return folded


@dataclass(frozen=True, eq=False)
class Column:
    """A packed column, of which only the words that are asked for are decoded."""

    table: Words
    changes: NDArray[np.bool_]
    block: int
    levels: Numbers
    residuals: _Coded

    def words(self, first: int = 0, end: int | None = None) -> Words:
        """Those from `first` to before `end`."""
        later = self.changes[first:end][1:]
        skipped, runs = int(np.count_nonzero(self.changes[: first + 1])) - 1, int(np.count_nonzero(later)) + 1
        if self.block:
            places = self.residuals.numbers(skipped, skipped + runs)
            levels = self.levels[skipped // self.block : (skipped + runs) // self.block + 1]
            places += levels.repeat(self.block)[skipped % self.block :][:runs]
        else:
            places = self.residuals.numbers(0, skipped + runs).cumsum()[skipped:]
        words = self.table.take(places)
        if runs * _SHORTEST_REPEATED < len(later):
            return words.repeat(np.diff(np.concatenate(([-1], later.nonzero()[0], [len(later)]))))
        run_of = np.zeros(len(later) + 1, np.intp)
        run_of[1:] = later
        return words.take(run_of.cumsum(out=run_of))


class Reader:
    """Reads one column after another from their joined parts."""

    def __init__(self, payload: bytes) -> None:
        self._bytes, self._at = np.frombuffer(payload, np.uint8), 0

    def column(self, count: int) -> Column:
        """The next one, which has `count` words."""
        table_length, block = _HEAD.unpack(self._take(_HEAD.size).tobytes())
        table = _in_float_order(self._coded(table_length).numbers().cumsum().astype(np.int32))
        changes = np.unpackbits(self._take(-(-count // 8)), count=count).view(bool)
        runs = int(np.count_nonzero(changes))
        levels = self._coded(-(-runs // block)).numbers().cumsum() if block else np.zeros(0, np.int64)
        return Column(table, changes, block, levels, self._coded(runs))

    def _coded(self, count: int) -> _Coded:
        shift, high = int(self._take(1)[0]), self._take(count)
        escaped = (high == _ESCAPE).nonzero()[0]
        excess = self._planes(len(escaped), int(self._take(1)[0]))
        return _Coded(shift, high, escaped, excess, self._planes(count, -(-shift // 8)))

    def _planes(self, count: int, width: int) -> NDArray[np.uint8]:
        return self._take(count * width).reshape(width, count)

    def _take(self, count: int) -> NDArray[np.uint8]:
        self._at += count
        return self._bytes[self._at - count : self._at]


def _in_float_order(words: Words) -> Words:
    """Makes the bits of floats sort as the floats do. It is its own inverse."""
    return words ^ (words >> 31 & 0x7FFFFFFF)


def _tabled(words: Words) -> tuple[Words, Words]:
    """What `np.unique` gives with `return_inverse`, in a fraction of its time: a sort is quicker than an argsort."""
    least, most = int(words.min()), int(words.max())
    if most - least < len(words):  # as for gaps between stamps, which need no sort at all
        above = np.subtract(words, least, dtype=np.intp)
        occurs = np.zeros(most - least + 1, bool)
        occurs[above] = True
        return (occurs.nonzero()[0] + least).astype(np.int32), (occurs.cumsum(dtype=np.int32) - 1).take(above)
    keys = np.left_shift(words, 32, dtype=np.int64)
    keys |= np.arange(len(words))
    keys.sort()
    ordered = (keys >> 32).astype(np.int32)
    bounds = np.concatenate(([True], ordered[1:] != ordered[:-1], [True])).nonzero()[0]
    places = np.empty(len(words), np.int32)
    keys &= 0xFFFFFFFF
    places[keys] = np.arange(len(bounds) - 1, dtype=np.int32).repeat(bounds[1:] - bounds[:-1])
    return ordered[bounds[:-1]], places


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
    blocks = np.empty((-(-len(places) // block), block), places.dtype)
    padded = blocks.ravel()
    padded[: len(places)], padded[len(places) :] = places, places[-1]
    blocks.sort()
    levels = blocks[:, block // 2]
    return levels, places - levels.repeat(block)[: len(places)]


def _differences(numbers: Numbers) -> Numbers:
    differences = numbers.copy()
    differences[1:] -= numbers[:-1]
    return differences


def _number_parts(numbers: Numbers) -> list[bytes]:
    """Each number's leading byte, what the few large ones exceed it by, and the low bits that were shifted out.

    zstd codes single bytes, so the shift is chosen to put all that is predictable about a number into one.
    """
    folded = numbers << 1 ^ numbers >> 8 * numbers.itemsize - 1  # 0, -1, 1, -2 become 0, 1, 2, 3
    sample = np.sort(folded[:: len(folded) // _SAMPLE + 1])
    shift = (int(sample[len(sample) * 9 // 10]) // (_ESCAPE // 2)).bit_length()
    high = folded >> shift if shift else folded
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
