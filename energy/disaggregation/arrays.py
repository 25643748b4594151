"""A record of arrays that can be stored."""

import io
from typing import Self

import numpy as np


class Arrays:
    """For a dataclass whose fields are all arrays."""

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez_compressed(file, **vars(self))
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with np.load(io.BytesIO(data)) as stored:
            return cls(**stored)
