from django.urls import path

from energy.reports import views

# Messages that were sent, and bookmarks, link to the last two.
urlpatterns = [path(f"{name}/", views.bills, name=name) for name in ("bills", "costs", "report")]
