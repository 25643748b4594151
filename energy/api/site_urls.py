from django.urls import path
from drf_spectacular.views import SpectacularSwaggerSplitView

from energy.api.docs import Schema

urlpatterns = [
    path("schema/", Schema.as_view(), name="api-schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(url_name="api-schema"), name="api-docs"),
]
