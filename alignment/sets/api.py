"""Alignment sets in the API."""

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from alignment.gold.exports import FILES
from alignment.sets.evaluation import gold_scores
from alignment.sets.exports import GOLD_LINKS, FileQuery, alignment_file
from alignment.sets.forms import AlignForm, SymmetrizeForm
from alignment.sets.importing import ImportLinksForm
from alignment.sets.models import AlignmentSet
from workbench.jobs.api import RESULT_FIELDS, ResultSerializer, ResultViewSet
from workbench.projects.base import Previews
from workbench.web.schema import ROWS, query_parameters


class AlignmentSerializer(ResultSerializer):
    class Meta:
        model = AlignmentSet
        fields = [*RESULT_FIELDS, "corpus", "method", "gold"]


class Alignments(Previews, ResultViewSet):
    serializer_class = AlignmentSerializer
    forms = {
        "create": AlignForm,
        "upload": ImportLinksForm,
        "preview": ImportLinksForm,
        "symmetrize": SymmetrizeForm,
    }

    @extend_schema(responses={201: AlignmentSerializer})
    @action(["post"], detail=False, url_path="import")
    def upload(self, request: Request, **_: object) -> Response:
        """Import another aligner's links. `preview` takes the same request."""
        return self.create(request)

    @extend_schema(responses={201: AlignmentSerializer})
    @action(["post"], detail=False)
    def symmetrize(self, request: Request, **_: object) -> Response:
        """Symmetrise two sets."""
        return self.create(request)

    @extend_schema(responses=ROWS)
    @action(detail=True)
    def scores(self, request: Request, **_: object) -> Response:
        """Precision, recall, F and AER on each gold set that shares pairs with this set."""
        return self.rows(gold_scores(self.get_object()))

    @extend_schema(
        parameters=[
            OpenApiParameter("kind", str, "path", enum=[*FILES, GOLD_LINKS]),
            *query_parameters(FileQuery),
        ],
        responses={(200, "text/plain"): str},
    )
    @action(detail=True, url_path=r"files/(?P<kind>[\w-]+)")
    def file(self, request: Request, kind: str, **_: object) -> HttpResponse:
        """The links in one format, or one side of the text. With `gold`, the pairs and links on which that
        score rests; the kind `gold` is then their gold links."""
        return alignment_file(self.get_object(), kind, request.GET)
