from django.urls import path

from workbench.corpora import views

app_name = "corpora"
urlpatterns = [
    path("corpora/", views.index, name="index"),
    path("corpora/summary/", views.summary, name="summary"),
    path("corpora/new/", views.upload, name="upload"),
    path("corpora/<int:pk>/", views.detail, name="detail"),
    path("corpora/<int:pk>/sides/<int:number>/", views.side, name="side"),
    path("corpora/<int:pk>/delete/", views.delete, name="delete"),
]
