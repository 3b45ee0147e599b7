from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse, HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import routers, serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from translation import browsing, scores
from translation.analysis.report import AnalysisForm
from translation.comparison import Comparison
from translation.forms import ExportForm, SystemForm, TranslateForm, TypedTextForm, UploadOutputForm, ViewForm
from translation.models import Export, Output, System
from translation.studies.api import Studies
from translation.tracing import rebuilding
from translation.tracing.forms import TraceForm
from workbench.corpora.models import ParallelCorpus, Purpose
from workbench.jobs.api import RESULT_FIELDS, ResultSerializer, ResultViewSet
from workbench.projects.base import Previews, ProjectViewSet
from workbench.web.forms import switched_on
from workbench.web.schema import ROWS, query_parameters

VIEW = query_parameters(ViewForm)


class SystemSerializer(ResultSerializer):
    class Meta:
        model = System
        fields = [*RESULT_FIELDS, "kind", "alignment", "mert"]


class OutputSerializer(ResultSerializer):
    class Meta:
        model = Output
        fields = [*RESULT_FIELDS, "test_set", "system", "tokenized", "lowercase"]


class SystemExportSerializer(ResultSerializer):
    class Meta:
        model = Export
        fields = [*RESULT_FIELDS, "system", "format", "test_set"]


class ComparisonSerializer(serializers.ModelSerializer[ParallelCorpus]):
    class Meta:
        model = ParallelCorpus
        fields = ["id", "name", "pairs", "references"]


class Systems(ResultViewSet):
    """Translation systems. A built one's record holds its weights, statistics and the origin of its tags."""

    serializer_class = SystemSerializer
    forms = {"create": SystemForm, "translate": TypedTextForm}

    def form_arguments(self) -> dict[str, Any]:
        return {"system": self.get_object()} if self.action == "translate" else super().form_arguments()

    @extend_schema(responses=dict)
    @action(["post"], detail=True)
    def translate(self, request: Request, **_: Any) -> Response:
        """Translate raw text at once. Each line comes back with the phrases or tuples that made it."""
        return Response({"translations": self.valid_form().save()})


class Outputs(Previews, ResultViewSet):
    """Translations of test sets: by the project's systems, or uploaded."""

    serializer_class = OutputSerializer
    forms = {"create": TranslateForm, "upload": UploadOutputForm, "preview": UploadOutputForm}

    @extend_schema(responses={201: OutputSerializer})
    @action(["post"], detail=False)
    def upload(self, request: Request, **_: Any) -> Response:
        return Response(self.get_serializer(self.valid_form().save()).data, status.HTTP_201_CREATED)

    def perform_destroy(self, output: Output) -> None:
        output.delete()
        scores.request_scores(output.test_set)

    @extend_schema(responses=dict)
    @action(detail=True)
    def scores(self, request: Request, **_: Any) -> Response:
        """Each metric's score, 95% interval and signature. Empty while the output waits to be scored."""
        output = self.get_object()
        return Response(scores.figures(Comparison(output.test_set), output))

    @extend_schema(parameters=VIEW, responses=ROWS)
    @action(detail=True)
    def sentences(self, request: Request, **_: Any) -> Response:
        """Each line with its source, references, score, and phrases or tuples."""
        output = self.get_object()
        output.require_ready()
        return self.rows(ViewForm.from_query(request.GET).sentences(Comparison(output.test_set), [output]))

    @extend_schema(parameters=query_parameters(TraceForm), responses=dict)
    @action(detail=True)
    def trace(self, request: Request, **_: Any) -> Response:
        """A word's phrase or tuple, its rivals, the cause of an error in it, and its training pairs."""
        trace = TraceForm.from_query(request.GET, project=self.project, output=self.get_object()).trace()
        return Response({**trace.report(), "pairs": list(map(trace.pair, trace.origins))})

    @extend_schema(responses=dict)
    @action(detail=True)
    def effect(self, request: Request, **_: Any) -> Response:
        """A rebuilt system against its predecessor, on traced and untraced sentences apart."""
        return Response(rebuilding.effect(self.get_object()))

    @extend_schema(parameters=[OpenApiParameter("as_scored", bool)], responses={(200, "text/plain"): str})
    @action(detail=True)
    def file(self, request: Request, **_: Any) -> HttpResponse:
        """The lines as the system wrote them, or as the metrics read them."""
        return browsing.output_file(self.get_object(), switched_on(request.GET, "as_scored"))


class Comparisons(ProjectViewSet):
    """The outputs of each development or test set, side by side. The id is the set's."""

    serializer_class = ComparisonSerializer

    def get_queryset(self) -> QuerySet[Any]:
        return super().get_queryset().filter(purpose=Purpose.EVALUATION)

    @extend_schema(parameters=VIEW, responses=dict)
    def retrieve(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """The shared form, and every output's scores with paired bootstrap tests against the baseline."""
        found = Comparison(self.get_object())
        baseline = ViewForm.from_query(request.GET).baseline_in(found)
        outputs = [
            {"id": own.pk, "name": own.name, "scores": scores.figures(found, own, baseline)}
            for own in found.outputs
        ]
        form = {**found.form._asdict(), "description": found.description}
        return Response({"form": form, "baseline": baseline and baseline.pk, "outputs": outputs})

    @extend_schema(parameters=VIEW, responses=ROWS)
    @action(detail=True)
    def sentences(self, request: Request, **_: Any) -> Response:
        """Each line with every finished output."""
        found = Comparison(self.get_object())
        return self.rows(ViewForm.from_query(request.GET).sentences(found, found.finished))

    @extend_schema(parameters=query_parameters(AnalysisForm), responses=dict)
    @action(detail=True)
    def analysis(self, request: Request, **_: Any) -> Response:
        """Scores by length, word accuracy by frequency, automatic error classes, and telling n-grams."""
        found = Comparison(self.get_object())
        return Response(AnalysisForm.from_query(request.GET, project=self.project, comparison=found).report())

    @extend_schema(responses={202: None})
    @action(["post"], detail=True)
    def rescore(self, request: Request, **_: Any) -> Response:
        """Queue the scoring of outputs that have no scores in the present form, if its job was cancelled."""
        scores.request_scores(self.get_object())
        return Response(status=status.HTTP_202_ACCEPTED)


class SystemExports(ResultViewSet):
    """A system's files for other tools."""

    serializer_class = SystemExportSerializer
    forms = {"create": ExportForm}

    @extend_schema(responses={(200, "application/octet-stream"): bytes})
    @action(detail=True)
    def file(self, request: Request, **_: Any) -> FileResponse:
        return browsing.export_file(self.get_object())


router = routers.SimpleRouter()
router.register("systems", Systems, "system")
router.register("outputs", Outputs, "output")
router.register("comparisons", Comparisons, "comparison")
router.register("system-exports", SystemExports, "system-export")
router.register("studies", Studies, "study")
urlpatterns = router.urls
