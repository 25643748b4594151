"""What a household's estimates were made by. The resident worker asks, so this imports no finder."""

import hashlib
from functools import cache
from pathlib import Path

from energy import disaggregation
from energy.history.models import DAY_FORMAT, SPLIT_FORMAT


@cache
def version() -> str:
    """Give a digest of the network and the code around it. When it changes, every day is examined again."""
    digest = hashlib.blake2b(f"{SPLIT_FORMAT} {DAY_FORMAT}".encode(), digest_size=16)
    package = Path(disaggregation.__file__).parent
    for path in sorted([*package.glob("*.tflite"), *package.glob("*.py"), *package.glob("loads/*.py")]):
        digest.update(path.read_bytes())
    return digest.hexdigest()
