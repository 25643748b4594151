"""Each app gives its household's pages in `urls` and its household's REST routes in `api`."""

from django.contrib import admin
from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

admin.autodiscover()

_PAGES = ["households", "identification", "energy.dashboard", "energy.imports", "energy.live", "energy.cnn"]
_PAGES += ["energy.money", "energy.notifications", "energy.reports", "energy.operations", "energy.presence"]
_API = ["identification.api", "energy.api.urls", "energy.live.api", "energy.cnn.api", "energy.money.api"]
_API += ["energy.presence.api"]

handler500 = "energy.operations.middleware.front.server_error"

urlpatterns = [
    path("", include("households.account_urls")),
    path("", include("energy.operations.site_urls")),
    path("influx//", include("energy.live.influx_urls")),  # a client adds its path to an address that ends in a slash
    path("influx/", include("energy.live.influx_urls")),
    *(path("h/<str:slug>/", include(f"{app}.urls")) for app in _PAGES),
    *(path("api/v1/households/<str:slug>/", include(module)) for module in _API),
    path("api/v1/schema/", SpectacularAPIView.as_view(), name="api-schema"),
    path("api/v1/docs/", SpectacularSwaggerSplitView.as_view(url_name="api-schema"), name="api-docs"),
    path("admin/", admin.site.urls),
]
