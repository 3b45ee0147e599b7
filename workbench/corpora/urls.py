from django.urls import path
from rest_framework import routers

from workbench.corpora import views
from workbench.corpora.api import Corpora

app_name = "corpora"
urlpatterns = [
    path("corpora/", views.index, name="index"),
    path("corpora/summary/", views.summary, name="summary"),
    path("corpora/new/", views.upload, name="upload"),
    path("corpora/<int:pk>/", views.detail, name="detail"),
    path("corpora/<int:pk>/sides/<int:number>/", views.side, name="side"),
    path("corpora/<int:pk>/documents/", views.documents, name="documents"),
    path("corpora/<int:pk>/delete/", views.delete, name="delete"),
]

router = routers.SimpleRouter()
router.register("corpora", Corpora, "corpus")
api_urlpatterns = router.urls
