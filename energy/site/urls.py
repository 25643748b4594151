"""Each app gives its household's pages in `urls` and its household's REST routes in `api`."""

from django.contrib import admin
from django.urls import include, path

admin.autodiscover()

_PAGES = ["households", "identification", "energy.dashboard", "energy.imports", "energy.live", "energy.cnn"]
_PAGES += ["energy.money", "energy.notifications", "energy.reports", "energy.operations", "energy.presence"]
_PAGES += ["energy.homeassistant"]
_PAGES += ["energy.switching"]
_API = ["identification.api", "energy.api.urls", "energy.live.api", "energy.cnn.api", "energy.money.api"]
_API += ["energy.presence.api"]

handler500 = "energy.operations.middleware.front.server_error"

urlpatterns = [
    path("", include("energy.dashboard.site_urls")),
    path("", include("energy.demo.site_urls")),
    path("", include("households.account_urls")),
    path("", include("energy.operations.site_urls")),
    path("influx//", include("energy.live.influx_urls")),  # a client adds its path to an address that ends in a slash
    path("influx/", include("energy.live.influx_urls")),
    *(path("h/<str:slug>/", include(f"{app}.urls")) for app in _PAGES),
    *(path("api/v1/households/<str:slug>/", include(module)) for module in _API),
    path("api/v1/", include("energy.api.site_urls")),
    path("admin/", admin.site.urls),
]
