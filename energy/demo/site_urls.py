from django.urls import path

from energy.demo import views

urlpatterns = [path("demo/", views.demo, name="demo")]
