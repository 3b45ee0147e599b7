from django.urls import path
from rest_framework import routers

from annotation.analysis import api as analysis_api
from annotation.analysis import urls as analysis
from annotation.managing import running_views as running
from annotation.managing import views as campaigns
from annotation.managing.api import Campaigns, JoinLinks
from annotation.results import api as results_api
from annotation.results import urls as results
from annotation.review import api as review_api
from annotation.review import urls as review
from annotation.studies import views as studies
from annotation.studies.api import JudgedStudies
from annotation.work import views as work
from annotation.work.api import OwnCampaigns, Tasks

app_name = "annotation"
urlpatterns = [
    path("campaigns/", campaigns.index, name="index"),
    path("campaigns/summary/", campaigns.summary, name="summary"),
    path("campaigns/new/", campaigns.new, name="new-campaign"),
    path("campaigns/<int:pk>/", campaigns.detail, name="campaign"),
    path("campaigns/<int:pk>/tasks/", campaigns.tasks, name="tasks"),
    path("campaigns/<int:pk>/edit/", campaigns.edit, name="edit-campaign"),
    path("campaigns/<int:pk>/state/", campaigns.state, name="campaign-state"),
    path("campaigns/<int:pk>/grow/", running.grow, name="grow"),
    path("campaigns/<int:pk>/workload/", running.workload, name="workload"),
    path("campaigns/<int:pk>/person-status/", running.status, name="person-status"),
    path("campaigns/<int:pk>/hired/", running.hired, name="hiring"),
    path("join-links/<int:pk>/revoke/", running.revoke_join_link, name="revoke-join-link"),
    path("campaigns/<int:pk>/delete/", campaigns.delete, name="delete-campaign"),
    path("campaigns/<int:pk>/adjudicate/", work.adjudicate, name="adjudicate"),
    path("work/", work.own_campaigns, name="work"),
    path("work/<int:pk>/", work.work, name="annotate"),
    path("work/<int:pk>/items/", work.own_tasks, name="own-tasks"),
    path("tasks/<int:pk>/", work.history, name="history"),
    path("revisions/<int:pk>/restore/", work.restore, name="restore"),
    *results.urlpatterns,
    *review.urlpatterns,
    *analysis.urlpatterns,
    *studies.urlpatterns,
]

router = routers.SimpleRouter()
router.register("campaigns", Campaigns, "campaign")
router.register("join-links", JoinLinks, "join-link")
router.register("work", OwnCampaigns, "work")
router.register("tasks", Tasks, "task")
router.register("judged-studies", JudgedStudies, "judged-study")
api_urlpatterns = [*router.urls, *results_api.urlpatterns, *review_api.urlpatterns, *analysis_api.urlpatterns]
