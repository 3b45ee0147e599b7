from django.urls import include, path
from rest_framework import routers

from alignment.browser import overview
from alignment.browser import views as sets
from alignment.browser.api import Alignments, GoldSets
from alignment.gold.forms import GoldForm
from alignment.gold.models import GoldSet
from alignment.sets.forms import AlignForm, SymmetrizeForm
from alignment.sets.importing import ImportLinksForm
from alignment.sets.models import AlignmentSet
from alignment.tuning import views as tuning
from alignment.tuning.api import TuningRuns
from alignment.tuning.forms import TuningForm
from alignment.tuning.models import TuningRun

linked = [
    path("figures/<int:line>/", sets.figure),
    path("files/<slug:kind>/", sets.file),
    path("delete/", sets.delete),
]

app_name = "alignment"
urlpatterns = [
    path("alignment/", overview.index, name="index"),
    path("alignment/summary/", overview.summary, name="summary"),
    path("alignments/new/", sets.create, {"form": AlignForm}, name="align"),
    path("alignments/import/", sets.create, {"form": ImportLinksForm}, name="import"),
    path("alignments/symmetrize/", sets.create, {"form": SymmetrizeForm}, name="symmetrize"),
    path("alignments/<int:pk>/", sets.detail, {"model": AlignmentSet}, name="set"),
    path("alignments/<int:pk>/", include(linked), {"model": AlignmentSet}),
    path("gold-sets/new/", sets.create, {"form": GoldForm}, name="upload_gold"),
    path("gold-sets/<int:pk>/", sets.detail, {"model": GoldSet}, name="gold"),
    path("gold-sets/<int:pk>/", include(linked), {"model": GoldSet}),
    path("tuning-runs/new/", sets.create, {"form": TuningForm}, name="tune"),
    path("tuning-runs/<int:pk>/", tuning.detail, name="run"),
    path("tuning-runs/<int:pk>/weights/", tuning.weights, name="weights"),
    path("tuning-runs/<int:pk>/delete/", sets.delete, {"model": TuningRun}),
]

router = routers.SimpleRouter()
router.register("gold-sets", GoldSets, "gold-set")
router.register("alignments", Alignments, "alignment")
router.register("tuning-runs", TuningRuns, "tuning-run")
api_urlpatterns = router.urls
