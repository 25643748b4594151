"""How a household's REST routes are described in the API's docs."""

from inspect import getdoc
from typing import Any

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view


def summaries(**by_method: str) -> Any:
    """Decorates a view class with a summary for each of its HTTP methods."""
    return extend_schema_view(**{method: extend_schema(summary=text) for method, text in by_method.items()})


class HouseholdSchema(AutoSchema):
    def get_description(self) -> str:  # type: ignore[override]
        """The method's own docstring, or its class's. One that is inherited is written for programmers here."""
        handler = getattr(self.view, self.method.lower())
        return getdoc(handler) or type(self.view).__doc__ or ""

    def get_summary(self) -> str:
        """Where none is given, the description's first sentence."""
        return self.get_description().partition("\n")[0].partition(". ")[0].removesuffix(".")

    def get_tags(self) -> list[str]:
        return [self.path.partition("{slug}/")[2].partition("/")[0]]

    def get_override_parameters(self) -> list[Any]:
        about = "The household, as in the address of its pages: `/h/<slug>/`."
        return [OpenApiParameter("slug", location=OpenApiParameter.PATH, description=about)]
