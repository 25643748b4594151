from django.urls import include, path

from identification import views

_PAGES = [
    path("", views.identify, name="identify"),
    path("simulated.zip", views.simulated, name="identify-simulated"),
    path("uploads/<int:pk>/", views.batch, name="identify-batch"),
    path("uploads/<int:pk>/results.csv", views.download, name="identify-csv"),
    path("uploads/<int:pk>/delete/", views.delete_batch, name="identify-delete"),
    path("uploads/<int:pk>/multipliers/", views.correct_multipliers, name="identify-multipliers"),
    path("captures/<int:pk>/", views.capture, name="identify-capture"),
    path("captures/<int:pk>/ask/", views.ask_methods, name="identify-ask"),
    path("library/", views.labels, name="identify-library"),
    path("library/move/", views.move, name="identify-move"),
    path("library/<int:pk>/", views.label, name="identify-label"),
    path("library/<int:label__pk>/remove/", views.forget, name="identify-forget-label"),
    path("library/examples/<int:pk>/remove/", views.forget, name="identify-forget-example"),
    path("library/sets/<slug:source>/remove/", views.forget, name="identify-forget-set"),
    path("comparison/", views.comparison, name="identify-comparison"),
]
urlpatterns = [path("identify/", include(_PAGES))]
