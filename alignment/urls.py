from django.urls import include, path
from rest_framework import routers

from alignment.browser import overview
from alignment.browser import views as browser
from alignment.browser.api import BrowsedAlignments, BrowsedGoldSets
from alignment.gold import views as gold
from alignment.gold.models import GoldSet
from alignment.sets import views as sets
from alignment.sets.forms import AlignForm, SymmetrizeForm
from alignment.sets.importing import ImportLinksForm
from alignment.sets.models import AlignmentSet
from alignment.tuning import views as tuning
from alignment.tuning.api import TuningRuns
from alignment.tuning.forms import TuningForm
from alignment.tuning.models import TuningRun

app_name = "alignment"
urlpatterns = [
    path("alignment/", overview.index, name="index"),
    path("alignment/summary/", overview.summary, name="summary"),
    path("alignments/new/", sets.create, {"form": AlignForm}, name="align"),
    path("alignments/import/", sets.create, {"form": ImportLinksForm}, name="import"),
    path("alignments/symmetrize/", sets.create, {"form": SymmetrizeForm}, name="symmetrize"),
    path("alignments/<int:pk>/", browser.detail, {"model": AlignmentSet}, name="set"),
    path("alignments/<int:pk>/figures/<int:line>/", browser.figure, {"model": AlignmentSet}),
    path("alignments/<int:pk>/files/<slug:kind>/", sets.file),
    path("alignments/<int:pk>/delete/", sets.delete, {"model": AlignmentSet}),
    path("alignments/<int:pk>/", include("alignment.using.urls")),
    path("gold-sets/new/", gold.upload, name="upload_gold"),
    path("gold-sets/<int:pk>/", browser.detail, {"model": GoldSet}, name="gold"),
    path("gold-sets/<int:pk>/figures/<int:line>/", browser.figure, {"model": GoldSet}),
    path("gold-sets/<int:pk>/files/<slug:kind>/", gold.file),
    path("gold-sets/<int:pk>/changes/", gold.changes, name="gold_changes"),
    path("gold-sets/<int:pk>/delete/", gold.delete),
    path("tuning-runs/new/", sets.create, {"form": TuningForm}, name="tune"),
    path("tuning-runs/<int:pk>/", tuning.detail, name="run"),
    path("tuning-runs/<int:pk>/weights/", tuning.weights, name="weights"),
    path("tuning-runs/<int:pk>/stop/", tuning.stop, name="stop_run"),
    path("tuning-runs/<int:pk>/delete/", sets.delete, {"model": TuningRun}),
]

router = routers.SimpleRouter()
router.register("gold-sets", BrowsedGoldSets, "gold-set")
router.register("alignments", BrowsedAlignments, "alignment")
router.register("tuning-runs", TuningRuns, "tuning-run")
api_urlpatterns = router.urls
