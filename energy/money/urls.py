from django.urls import path

from energy.money import market_views, views

urlpatterns = [
    path("tariffs/", views.tariffs, name="tariffs"),
    path("tariffs/new/", views.tariff, name="new-tariff"),
    path("tariffs/<int:pk>/", views.tariff, name="tariff"),
    path("tariffs/compare/", views.compare, name="compare-tariffs"),
    path("tariffs/candidates/new/", views.candidate, name="new-candidate"),
    path("tariffs/candidates/<int:pk>/", views.candidate, name="candidate"),
    path("tariffs/market/", market_views.market, name="market"),
    path("tariffs/market/sensor/", market_views.price_sensor, name="price-sensor"),
    path("tariffs/market/<int:pk>/undo/", market_views.undo_prices, name="undo-prices"),
]
