from django.urls import path
from rest_framework import routers

from workbench.jobs import views
from workbench.jobs.api import Jobs

app_name = "jobs"
urlpatterns = [
    path("jobs/", views.index, name="index"),
    path("jobs/summary/", views.summary, name="summary"),
    path("jobs/<int:pk>/", views.detail, name="detail"),
    path("jobs/<int:pk>/panel/", views.panel, name="panel"),
    path("jobs/<int:pk>/cancel/", views.cancel, name="cancel"),
    path("jobs/<int:pk>/retry/", views.retry, name="retry"),
]

router = routers.SimpleRouter()
router.register("jobs", Jobs, "job")
api_urlpatterns = router.urls
