"""One authenticated connection to Home Assistant's WebSocket API."""

import logging
import ssl
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import orjson
from django.views.decorators.debug import sensitive_variables

from energy.site import outbound
from households.refusal import Refusal

if TYPE_CHECKING:
    from websockets.sync.client import ClientConnection

PING_S = 10
_PATIENCE_S = 8
_LARGEST_MESSAGE_BYTES = 64 * 2**20
_NOT_THERE = ("unknown_command", "not_found")

# At a lower level the library would log what is sent, and the token with it.
_quiet = logging.getLogger(f"{__name__}.socket")
_quiet.setLevel(logging.CRITICAL)


class WrongToken(Refusal):
    pass


class Missing(Refusal):
    """Home Assistant has no such command, action or setting."""


class Session:
    """For one thread. Every failure is a `Refusal` that an admin may read."""

    def __init__(self, socket: "ClientConnection", patience_s: float) -> None:
        self._socket, self._patience_s = socket, patience_s
        self._events: deque[dict[str, Any]] = deque()
        self._asked = 0
        self.version = ""

    @sensitive_variables()
    def sign_in(self, token: str) -> None:
        if self._receive(_PATIENCE_S).get("type") != "auth_required":
            raise Refusal("That address does not answer as Home Assistant does.")
        self._socket.send(orjson.dumps({"type": "auth", "access_token": token}).decode())
        if (answer := self._receive(_PATIENCE_S)).get("type") != "auth_ok":
            raise WrongToken("Home Assistant does not accept the token. Create a new one, and paste all of it.")
        self.version = str(answer.get("ha_version", ""))[:40]

    def ask(self, command: str, **arguments: Any) -> Any:
        self._asked += 1
        self._socket.send(orjson.dumps({"id": self._asked, "type": command, **arguments}).decode())
        deadline = time.monotonic() + self._patience_s
        while (answer := self._receive(deadline - time.monotonic())).get("type") == "event":
            self._events.append(answer["event"])
        if answer.get("success"):
            return answer.get("result")
        error = answer.get("error") or {}
        kind = Missing if error.get("code") in _NOT_THERE else Refusal
        raise kind(f"Home Assistant refused: {str(error.get('message', command))[:200].rstrip('.')}.")

    def ask_if_there(self, command: str, **arguments: Any) -> Any:
        """Give None where it has no such part, as without a recorder or energy settings."""
        try:
            return self.ask(command, **arguments)
        except Missing:
            return None

    def events(self, seconds: float) -> Iterator[dict[str, Any]]:
        """Give the subscription's events that come within this time."""
        deadline = time.monotonic() + seconds
        while self._events:
            yield self._events.popleft()
        while (left_s := deadline - time.monotonic()) > 0:
            try:
                yield self._receive(left_s)["event"]
            except TimeoutError:
                return

    def _receive(self, timeout_s: float) -> dict[str, Any]:
        message = orjson.loads(self._socket.recv(max(timeout_s, 0)))
        return message if isinstance(message, dict) else {}


def tidy_address(typed: str) -> str:
    """Reduce what was typed, or copied from the browser on any of its pages, to a scheme, host and port."""
    scheme, _, rest = typed.strip().rpartition("://")
    scheme = {"": "http", "ws": "http", "wss": "https"}.get(scheme.lower(), scheme)
    url = outbound.parsed(f"{scheme}://{rest}")
    return f"{url.scheme}://{url.netloc}"


@contextmanager
@sensitive_variables()
def session_with(
    address: str, token: str, *, by_site_admin: bool, patience_s: float = _PATIENCE_S
) -> Iterator[Session]:
    """Connect through the address guard, and sign in. `patience_s` is how long an answer may take."""
    from websockets.exceptions import InvalidHandshake, WebSocketException
    from websockets.sync.client import connect

    url = outbound.parsed(address)
    with outbound.connect(url, by_site_admin=by_site_admin) as checked:
        checked.settimeout(None)
        try:
            # Given a socket, the library uses no proxy and raises a ValueError at a redirect.
            socket = connect(
                f"{address.replace('http', 'ws', 1)}/api/websocket",
                sock=checked,
                open_timeout=_PATIENCE_S,
                ping_interval=PING_S,
                ping_timeout=max(patience_s, PING_S),
                close_timeout=1,
                max_size=_LARGEST_MESSAGE_BYTES,
                max_queue=1024,  # a full queue would keep pings from being answered while the database is slow
                logger=_quiet,
            )
        except ssl.SSLCertVerificationError as error:
            raise Refusal(f"The certificate of {url.host} cannot be trusted: {error.verify_message}") from None
        except ssl.SSLError:
            raise Refusal(f"{url.netloc} does not speak https. Try http://.") from None
        except (InvalidHandshake, WebSocketException, OSError, ValueError):
            raise Refusal(
                f"{url.netloc} answers, but not as Home Assistant does. Check the port, and http or https. "
                "A redirect is not followed, and a proxy must let WebSockets through."
            ) from None
        with socket:
            session = Session(socket, patience_s)
            try:
                session.sign_in(token)
                yield session
            except (WebSocketException, TimeoutError, orjson.JSONDecodeError):
                raise Refusal("Home Assistant stopped answering.") from None
