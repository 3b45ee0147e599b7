from django.urls import path
from rest_framework import routers

from translation.analysis import api as analysis_api
from translation.analysis import views as analysis
from translation.findings import api as findings_api
from translation.findings import views as findings
from translation.outputs import building
from translation.outputs import views as outputs
from translation.outputs.api import Comparisons, Outputs
from translation.studies import views as studies
from translation.studies.api import Studies
from translation.systems import views as systems
from translation.systems.api import SystemExports
from translation.tracing import api as tracing_api
from translation.tracing import views as tracing

app_name = "translation"
urlpatterns = [
    path("translation/", outputs.index, name="index"),
    path("translation/summary/", outputs.summary, name="summary"),
    path("systems/new/", building.build, name="build"),
    path("systems/<int:pk>/", systems.system, name="system"),
    path("systems/<int:pk>/translate/", systems.translate_text, name="translate_text"),
    path("systems/<int:pk>/delete/", systems.delete_system, name="delete_system"),
    path("systems/<int:pk>/prepare/", tracing.prepare, name="prepare"),
    path("outputs/new/", outputs.translate, name="translate"),
    path("outputs/upload/", outputs.upload, name="upload"),
    path("outputs/<int:pk>/", outputs.output, name="output"),
    path("outputs/<int:pk>/file/", outputs.output_file, name="output_file"),
    path("outputs/<int:pk>/rename/", outputs.rename, name="rename_output"),
    path("outputs/<int:pk>/delete/", outputs.delete_output, name="delete_output"),
    path("outputs/<int:pk>/trace/", tracing.trace, name="trace"),
    path("outputs/<int:pk>/effect/", tracing.effect, name="effect"),
    path("comparisons/<int:pk>/", outputs.comparison, name="comparison"),
    path("comparisons/<int:pk>/ranking/", outputs.ranking, name="ranking"),
    path("comparisons/<int:pk>/segment-scores/", outputs.segment_scores, name="segment_scores"),
    path(
        "comparisons/<int:pk>/segment-scores/delete/",
        outputs.delete_segment_scores,
        name="delete_segment_scores",
    ),
    path("comparisons/<int:pk>/reference/", outputs.reference_file, name="reference_file"),
    path("comparisons/<int:pk>/analysis/", analysis.analysis, name="analysis"),
    path("system-exports/new/", systems.new_export, name="new_export"),
    path("system-exports/<int:pk>/", systems.export, name="export"),
    path("system-exports/<int:pk>/file/", systems.export_file, name="export_file"),
    path("system-exports/<int:pk>/delete/", systems.delete_export, name="delete_export"),
    *findings.urlpatterns,
    *studies.urlpatterns,
]

router = routers.SimpleRouter()
router.register("systems", building.BuiltSystems, "system")
router.register("outputs", Outputs, "output")
router.register("comparisons", Comparisons, "comparison")
router.register("system-exports", SystemExports, "system-export")
router.register("studies", Studies, "study")
api_urlpatterns = [
    *router.urls,
    *analysis_api.urlpatterns,
    *findings_api.urlpatterns,
    *tracing_api.urlpatterns,
]
