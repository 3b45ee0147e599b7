from typing import Any, TypeVar

from django.db.models import QuerySet
from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from translation.outputs import downloads, scheduling, scores
from translation.outputs.choosing import ScoresForm, ViewForm
from translation.outputs.comparison import Comparison
from translation.outputs.downloads import ReferenceForm
from translation.outputs.forms import RenameOutputForm, TranslateForm, UploadOutputForm
from translation.outputs.lines import Lines
from translation.outputs.models import Output
from translation.outputs.ranking import RankingForm
from translation.outputs.segment_scores import SegmentScoresForm, remove_scores
from workbench.corpora.models import CorpusPurpose, ParallelCorpus
from workbench.jobs.api import RESULT_FIELDS, ResultSerializer, ResultViewSet
from workbench.jobs.lineage import with_shared_lineage
from workbench.projects.base import Previews, ProjectViewSet
from workbench.web.forms import switched_on
from workbench.web.schema import ROWS, query_parameters

VIEW = query_parameters(ViewForm)
TEXT = {(200, "text/plain"): str}

View = TypeVar("View", bound=ViewForm)


class OutputSerializer(ResultSerializer):
    tokenized = serializers.BooleanField(source="is_tokenized")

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
    forms = {
        "create": TranslateForm,
        "upload": UploadOutputForm,
        "preview": UploadOutputForm,
        "rename": RenameOutputForm,
    }

    @extend_schema(responses={201: OutputSerializer})
    @action(["post"], detail=False)
    def upload(self, request: Request, **_: object) -> Response:
        """Store one output or several. Gives the first, with all of them under `outputs`."""
        form = self.valid_form()
        form.save()
        outputs = with_shared_lineage(upload.output for upload in form.uploads)
        saved = self.get_serializer(outputs, many=True).data
        return Response({**saved[0], "outputs": saved}, status.HTTP_201_CREATED)

    @action(["post"], detail=True)
    def rename(self, request: Request, **_: object) -> Response:
        """Give the output a name that no other of its test set has."""
        return Response(self.get_serializer(self.valid_form(output=self.get_object()).save()).data)

    def _output_and_view(self) -> tuple[Output, ViewForm]:
        output = self.get_object()
        comparison = Comparison(output.test_set)
        return output, ViewForm.from_query(self.request.GET, project=self.project, comparison=comparison)

    @extend_schema(parameters=[OpenApiParameter("ignore_case", bool)], responses=dict)
    @action(detail=True)
    def scores(self, request: Request, **_: object) -> Response:
        """Each metric's score, 95% interval and signature. Empty while the output waits to be scored."""
        output, view = self._output_and_view()
        return Response(scores.figures(view.comparison, output))

    @extend_schema(parameters=VIEW, responses=ROWS)
    @action(detail=True)
    def sentences(self, request: Request, **_: object) -> Response:
        """Each line with its source, references, score, and phrases or tuples."""
        output, view = self._output_and_view()
        output.require_ready()
        return self.rows(Lines(view, [output]).rows())

    @extend_schema(
        parameters=[OpenApiParameter("as_scored", bool), OpenApiParameter("ignore_case", bool)],
        responses=TEXT,
    )
    @action(detail=True)
    def file(self, request: Request, **_: object) -> HttpResponse:
        """The lines as the system wrote them, or as the metrics read them."""
        output, view = self._output_and_view()
        return downloads.output_file(view, output, switched_on(request.GET, "as_scored"))


class Comparisons(ProjectViewSet):
    """The outputs of each development or test set, side by side. The id is the set's."""

    serializer_class = ComparisonSerializer
    forms = {"segment_scores": SegmentScoresForm}

    def get_queryset(self) -> QuerySet[Any]:
        return super().get_queryset().filter(purpose=CorpusPurpose.EVALUATION)

    def _query(self, form: type[View]) -> View:
        return form.from_query(
            self.request.GET, project=self.project, comparison=Comparison(self.get_object())
        )

    @extend_schema(parameters=query_parameters(ScoresForm), responses=dict)
    def retrieve(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """The set's form, and every output's scores with paired tests against the baseline."""
        view = self._query(ScoresForm)
        found, baseline = view.comparison, view.baseline_output
        outputs = [
            {
                "id": own.pk,
                "name": own.name,
                "informed": bool(own.informed),
                "scores": scores.figures(found, own, baseline),
            }
            for own in view.among(found.outputs)
        ]
        return Response(
            {
                "form": {**found.scored_form._asdict(), "description": found.description},
                "metrics": {name: column._asdict() for name, column in view.columns.items()},
                "baseline": baseline and baseline.pk,
                "outputs": outputs,
            }
        )

    @extend_schema(parameters=VIEW, responses=ROWS)
    @action(detail=True)
    def sentences(self, request: Request, **_: object) -> Response:
        """Each line with every finished output."""
        view = self._query(ViewForm)
        return self.rows(Lines(view, view.comparison.finished).rows())

    @extend_schema(parameters=query_parameters(RankingForm), responses=dict)
    @action(detail=True)
    def ranking(self, request: Request, **_: object) -> HttpResponse:
        """The outputs by one metric, with rank ranges, clusters, domains, and each pair's test."""
        form = self._query(RankingForm)
        return form.download() if form.cleaned_data["file"] else Response(form.report())

    @extend_schema(responses={201: dict})
    @action(["post"], detail=True, url_path="segment-scores")
    def segment_scores(self, request: Request, **_: object) -> Response:
        """Store another tool's score of each line. Gives the output that each system was taken for."""
        form = self.valid_form(comparison=Comparison(self.get_object()))
        form.save()
        return Response(form.preview(), status.HTTP_201_CREATED)

    @extend_schema(parameters=[OpenApiParameter("metric", str, required=True)], responses={204: None})
    @segment_scores.mapping.delete
    def delete_segment_scores(self, request: Request, **_: object) -> Response:
        """Remove an uploaded metric from all of the outputs."""
        remove_scores(Comparison(self.get_object()), request.GET.get("metric", ""))
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(parameters=query_parameters(ReferenceForm), responses=TEXT)
    @action(detail=True)
    def reference(self, request: Request, **_: object) -> HttpResponse:
        """A reference's lines as the metrics read them."""
        return self._query(ReferenceForm).file()

    @extend_schema(parameters=[OpenApiParameter("ignore_case", bool)], responses={202: None})
    @action(["post"], detail=True)
    def rescore(self, request: Request, **_: object) -> Response:
        """Queue the scoring of outputs that lack scores because their job was cancelled."""
        scheduling.request_scores(self._query(ViewForm).comparison)
        return Response(status=status.HTTP_202_ACCEPTED)
