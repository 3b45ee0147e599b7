from django.urls import path

from annotation.analysis import urls as analysis
from annotation.campaigns import views as campaigns
from annotation.results import urls as results
from annotation.studies import views as studies
from annotation.work import views as work

app_name = "annotation"
urlpatterns = [
    path("campaigns/", campaigns.index, name="index"),
    path("campaigns/summary/", campaigns.summary, name="summary"),
    path("campaigns/new/", campaigns.new, name="new-campaign"),
    path("campaigns/<int:pk>/", campaigns.detail, name="campaign"),
    path("campaigns/<int:pk>/tasks/", campaigns.tasks, name="tasks"),
    path("campaigns/<int:pk>/edit/", campaigns.edit, name="edit-campaign"),
    path("campaigns/<int:pk>/state/", campaigns.state, name="campaign-state"),
    path("campaigns/<int:pk>/delete/", campaigns.delete, name="delete-campaign"),
    path("campaigns/<int:pk>/adjudicate/", work.adjudicate, name="adjudicate"),
    path("work/", work.own_campaigns, name="work"),
    path("work/<int:pk>/", work.work, name="annotate"),
    path("work/<int:pk>/items/", work.own_tasks, name="own-tasks"),
    path("tasks/<int:pk>/", work.history, name="history"),
    path("revisions/<int:pk>/restore/", work.restore, name="restore"),
    *results.urlpatterns,
    *analysis.urlpatterns,
    *studies.urlpatterns,
]
