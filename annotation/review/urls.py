from django.urls import path

from annotation.review import views

urlpatterns = [
    path("campaigns/<int:pk>/queue/", views.queue_page, name="queue"),
    path("campaigns/<int:pk>/consistency/", views.consistency, name="consistency"),
    path("campaigns/<int:pk>/consistency/doubts/", views.doubts, name="doubts"),
    path("items/<int:pk>/", views.item_page, name="item"),
    path("items/<int:pk>/decide/", views.decide, name="decide"),
    path("items/<int:pk>/correct/", views.correct, name="correct-item"),
    path("items/<int:pk>/take-over/", views.take_over, name="take-over"),
]
