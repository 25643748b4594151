from django.urls import path

from energy.reports import views

urlpatterns = [path("costs/", views.costs, name="costs"), path("report/", views.printable, name="report")]
