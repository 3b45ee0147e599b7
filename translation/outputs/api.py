from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from translation.analysis.report import AnalysisForm
from translation.outputs import presenting, scores
from translation.outputs.comparison import Comparison
from translation.outputs.forms import TranslateForm, UploadOutputForm, ViewForm
from translation.outputs.models import Output
from translation.tracing import rebuilding
from translation.tracing.forms import TraceForm
from workbench.corpora.models import ParallelCorpus, Purpose
from workbench.jobs.api import RESULT_FIELDS, ResultSerializer, ResultViewSet
from workbench.projects.base import Previews, ProjectViewSet
from workbench.web.forms import switched_on
from workbench.web.schema import ROWS, query_parameters

VIEW = query_parameters(ViewForm)


class OutputSerializer(ResultSerializer):
    class Meta:
        model = Output
        fields = [*RESULT_FIELDS, "test_set", "system", "tokenized", "lowercase"]


class ComparisonSerializer(serializers.ModelSerializer[ParallelCorpus]):
    class Meta:
        model = ParallelCorpus
        fields = ["id", "name", "pairs", "references"]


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
        return presenting.output_file(self.get_object(), switched_on(request.GET, "as_scored"))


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
