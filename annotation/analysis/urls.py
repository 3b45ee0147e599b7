from django.urls import path

from annotation.analysis import views

urlpatterns = [
    path("comparisons/<int:pk>/judged/", views.sentences, name="compared-sentences"),
    path("comparisons/<int:pk>/agreement/", views.agreement, name="metric-agreement"),
    path("outputs/<int:pk>/corrections/", views.corrections, name="corrections"),
    path("outputs/<int:pk>/correct/", views.send, name="correct"),
    path("outputs/<int:pk>/rebuild/", views.rebuild, name="rebuild"),
    path("campaigns/<int:pk>/rebuild/", views.rebuild_from, name="rebuild-from"),
]
