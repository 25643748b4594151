"""Arrow's arrays as NumPy's, and back. Its own conversions import pandas, which takes longer than reading a month."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def as_numpy(array: pa.Array, dtype: type[np.generic], null: float) -> NDArray[Any]:
    """The values of a fixed-width array whose items have the size of `dtype`."""
    end = array.offset + len(array)
    validity, data = array.buffers()
    values = np.frombuffer(data, dtype, end)[array.offset :]
    if not array.null_count:
        return values
    present = np.unpackbits(np.frombuffer(validity, np.uint8), count=end, bitorder="little")[array.offset :]
    return np.where(present.view(np.bool_), values, np.array(null, dtype))


def as_arrow(values: NDArray[Any], present: NDArray[np.bool_]) -> pa.Array:
    """Numbers, with null for those that are not `present`."""
    buffers = [pa.py_buffer(np.packbits(present, bitorder="little")), pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def as_arrow_texts(texts: NDArray[np.bytes_]) -> pa.Array:
    offsets = np.append(0, np.strings.str_len(texts).cumsum()).astype(np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(texts.tobytes().replace(b"\0", b""))]
    return pa.Array.from_buffers(pa.string(), len(texts), buffers)


def taken(cells: pa.Array, chosen: slice | NDArray[np.intp]) -> pa.Array:
    return cells[chosen] if isinstance(chosen, slice) else cells.take(as_arrow(chosen, np.ones(len(chosen), np.bool_)))


def distinct(cells: pa.Array) -> tuple[list[str], NDArray[np.int32]]:
    """The different texts, the last of which is for empty cells, and each cell's place among them."""
    encoded = cells.dictionary_encode()
    texts = encoded.dictionary.to_pylist()
    return [*texts, ""], as_numpy(encoded.indices, np.int32, len(texts))
