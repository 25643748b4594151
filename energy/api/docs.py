"""The API's schema, with the slugs of the visitor's own households filled in."""

from typing import Any

from drf_spectacular.views import SpectacularAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from households.access import households_of
from households.models import Token

_MOST_SLUGS = 20


class Schema(SpectacularAPIView):
    schema = None

    def get(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        response: Response = super().get(request, *args, **kwargs)
        response["Cache-Control"] = "no-store"
        about = "`{slug}` names a household, as in the address of its pages. Tokens are issued under Settings."
        if slugs := _slugs(request):
            about += f"\n\n**Your household's slug:** {', '.join(f'`{slug}`' for slug in slugs)}"
            operations = (operation for path in response.data["paths"].values() for operation in path.values())
            for parameter in (each for operation in operations for each in operation.get("parameters", ())):
                if parameter["name"] == "slug":
                    parameter["example"] = slugs[0]
        response.data["info"]["description"] = about
        return response


def _slugs(request: Request) -> list[str]:
    if isinstance(request.auth, Token):
        return [request.auth.household.slug]
    if not request.user.is_authenticated:
        return []
    return list(households_of(request.user).values_list("slug", flat=True)[:_MOST_SLUGS])
