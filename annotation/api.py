from rest_framework import routers

from annotation.analysis import api as analysis
from annotation.campaigns.api import Campaigns
from annotation.results import api as results
from annotation.studies.api import JudgedStudies
from annotation.work.api import Tasks, Work

router = routers.SimpleRouter()
router.register("campaigns", Campaigns, "campaign")
router.register("work", Work, "work")
router.register("tasks", Tasks, "task")
router.register("judged-studies", JudgedStudies, "judged-study")
urlpatterns = [*router.urls, *results.urlpatterns, *analysis.urlpatterns]
