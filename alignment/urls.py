from django.urls import include, path

from alignment.forms.aligning import AlignForm, SymmetrizeForm
from alignment.forms.tuning import TuningForm
from alignment.forms.uploads import GoldForm, ImportLinksForm
from alignment.models import AlignmentSet, GoldSet, TuningRun
from alignment.views import overview, sets, tuning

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
