from django.urls import path

from annotation.results import views

urlpatterns = [
    path("campaigns/import/", views.import_file, name="import"),
    path("campaigns/<int:pk>/results/", views.results, name="results"),
    path("campaigns/<int:pk>/results/sentences/", views.sentences, name="result-sentences"),
    path("campaigns/<int:pk>/results/files/<str:name>", views.export, name="export"),
    path("campaigns/<int:pk>/results/freeze/", views.freeze, name="freeze"),
    path("campaigns/<int:pk>/results/delete/", views.remove_import, name="remove-import"),
    path("schemes/", views.schemes, name="schemes"),
    path("schemes/new/", views.add_scheme, name="add-scheme"),
    path("schemes/<slug:key>/", views.scheme, name="scheme"),
    path("schemes/<int:pk>/change/", views.change_scheme, name="change-scheme"),
    path("schemes/<int:pk>/delete/", views.delete_scheme, name="delete-scheme"),
]
