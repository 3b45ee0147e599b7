"""Below the address of an alignment set."""

from django.urls import path

from alignment.using import views

urlpatterns = [
    path("dictionary/", views.dictionary, name="dictionary"),
    path("dictionary/<int:number>/examples/", views.entry),
    path("dictionary/file/", views.dictionary_file),
    path("worst-pairs/", views.worst_pairs, name="worst_pairs"),
    path("pair-scores/", views.scores_file, name="pair_scores"),
    path("clean/", views.clean, name="clean"),
    path("labels/", views.labels, name="labels"),
]
