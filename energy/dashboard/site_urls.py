from django.urls import path

from energy.dashboard.views import households

urlpatterns = [path("", households.home, name="home")]
