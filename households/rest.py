"""What every REST route shares: tokens, the access rule and the shape of errors."""

import base64
from typing import Any

import orjson
from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import ValidationError as ModelValidationError
from django.utils import timezone
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import authentication, exceptions, parsers, permissions, renderers, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from households.access import LOOK_ONLY, Level, enter
from households.formats import to_json
from households.models import Household, Token
from households.refusal import Question, Refusal


def secret_in(authorization: str) -> str:
    """The token of a Bearer or Token header, or the password of a Basic one."""
    scheme, _, value = authorization.partition(" ")
    if scheme.lower() == "basic":
        try:
            return base64.b64decode(value).decode().partition(":")[2]
        except ValueError:
            return ""
    return value.strip() if scheme.lower() in ("bearer", "token") else ""


def _sends_readings(request: Request) -> bool:
    return request.method == "POST" and getattr((request.parser_context or {})["view"], "takes_readings", False)


class TokenAuthentication(authentication.BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[AnonymousUser, Token] | None:
        header = request.headers.get("Authorization", "")
        secret = secret_in(header)
        # A Basic password that is no token is for a proxy in front of the site, which browsers send with everything.
        if not secret.startswith("ww_") and header.partition(" ")[0].lower() in ("", "basic", "digest", "negotiate"):
            return None
        if (token := Token.find(secret)) is None:
            raise exceptions.AuthenticationFailed("This token is unknown or revoked.")
        if token.scope == Token.Scope.INGEST and not _sends_readings(request):
            raise exceptions.PermissionDenied("An ingest token can only send readings.")
        return AnonymousUser(), token

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class TokenScheme(OpenApiAuthenticationExtension):
    target_class = TokenAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class JSONRenderer(renderers.JSONRenderer):
    def render(self, data: Any, accepted_media_type: str | None = None, renderer_context: Any = None) -> bytes:
        return b"" if data is None else to_json(data)


class InHousehold(permissions.BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        if request.auth is None and not request.user.is_authenticated:
            return False
        needed = Level.READ if request.method in permissions.SAFE_METHODS else view.write_level
        if _sends_readings(request) and getattr(request.auth, "scope", None) == Token.Scope.INGEST:
            needed = Level.INGEST
        view.household, _ = enter(request.auth or request.user, view.kwargs["slug"], needed)
        if view.household.is_demo and needed != Level.READ:
            raise exceptions.PermissionDenied(LOOK_ONLY)
        timezone.activate(view.household.zone)
        return True


class JSONParser(parsers.JSONParser):
    """Python's own lets through lone surrogates, which no answer can repeat, and crashes on deep nesting."""

    def parse(self, stream: Any, media_type: str | None = None, parser_context: Any = None) -> Any:
        try:
            return orjson.loads(stream.read())
        except orjson.JSONDecodeError as error:
            raise exceptions.ParseError(f"The body is not JSON: {error}.") from None


class HouseholdRoute:
    """Mix in before a DRF view class. The view then has `household`, and gives times in its zone."""

    permission_classes: Any = [InHousehold]
    parser_classes: Any = [JSONParser, parsers.FormParser, parsers.MultiPartParser]
    write_level = Level.RESIDENT
    takes_readings = False  # An ingest token may POST here.
    household: Household

    def finalize_response(self, request: Request, response: Response, *args: Any, **kwargs: Any) -> Response:
        timezone.deactivate()
        response["Cache-Control"] = "no-store"
        return super().finalize_response(request, response, *args, **kwargs)  # type: ignore[misc]


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    from rest_framework.views import exception_handler  # it imports the classes above

    if isinstance(error, Question):
        return Response({"detail": error.text, "option": error.option, "choices": error.choices}, 400)
    if isinstance(error, Refusal):
        error = exceptions.ParseError(str(error))
    elif isinstance(error, ModelValidationError):
        error = exceptions.ValidationError(serializers.as_serializer_error(error))
    return exception_handler(error, context)
