"""The body of a request that brings readings."""

import gzip
import zlib
from typing import Any

from energy.readers.live.batch import LARGEST_BODY_BYTES
from households.refusal import Refusal


class TooLarge(Refusal):
    def __init__(self) -> None:
        super().__init__(f"Send at most {LARGEST_BODY_BYTES // 2**20} MB a request, once unzipped.")


def body_of(request: Any) -> bytes:
    if int(request.META.get("CONTENT_LENGTH") or 0) > LARGEST_BODY_BYTES:
        raise TooLarge
    # Django takes a chunked body, as Telegraf sends, for an empty one.
    stream = request.META["wsgi.input"] if request.META.get("wsgi.input_terminated") else request
    zipped = request.headers.get("Content-Encoding", "").lower() == "gzip"
    try:
        body = (gzip.GzipFile(fileobj=stream) if zipped else stream).read(LARGEST_BODY_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise Refusal("The body is cut short, or is not the gzip that its header says.") from None
    if len(body) > LARGEST_BODY_BYTES:
        raise TooLarge
    if not zipped and len(body) < int(request.META.get("CONTENT_LENGTH") or 0):
        raise Refusal("The body is cut short.")
    return bytes(body)
