from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from alignment.browser.query import BrowseForm
from alignment.gold.forms import GoldForm
from alignment.gold.models import GoldSet
from alignment.sets import exports
from alignment.sets.evaluation import gold_scores
from alignment.sets.forms import AlignForm, SymmetrizeForm
from alignment.sets.importing import ImportLinksForm
from alignment.sets.models import AlignmentSet
from workbench.core.errors import InputError
from workbench.jobs.api import RESULT_FIELDS, ResultSerializer, ResultViewSet
from workbench.projects.base import Previews
from workbench.web.schema import ROWS, query_parameters

BROWSING = query_parameters(BrowseForm)


class GoldSetSerializer(ResultSerializer):
    class Meta:
        model = GoldSet
        fields = [*RESULT_FIELDS, "pairs"]


class AlignmentSerializer(ResultSerializer):
    class Meta:
        model = AlignmentSet
        fields = [*RESULT_FIELDS, "corpus", "method", "gold"]


class LinkedViewSet(Previews, ResultViewSet):
    def browser(self) -> BrowseForm:
        return BrowseForm.asked(self.request.GET, self.get_object())

    @extend_schema(parameters=BROWSING, responses=ROWS)
    @action(detail=True)
    def pairs(self, request: Request, **_: Any) -> Response:
        """Tokens and links. A link's kind is sure or possible; in a comparison also first or second, if only
        this set or only the other has it."""
        return self.rows(self.browser().pairs())

    @extend_schema(parameters=BROWSING, responses=dict)
    @action(detail=True)
    def concordance(self, request: Request, **_: Any) -> Response:
        """The words that `word` is linked to."""
        if concordance := self.browser().concordance:
            return Response(concordance.summary())
        raise InputError("Name a word, as in ?word=house&side=target.")

    @extend_schema(parameters=BROWSING, responses={(200, "image/svg+xml"): str})
    @action(detail=True, url_path=r"figures/(?P<number>\d{1,10})")
    def figure(self, request: Request, number: str, **_: Any) -> HttpResponse:
        """The pair on one line, as an SVG figure."""
        return self.browser().figure_file(int(number))

    @extend_schema(
        parameters=[OpenApiParameter("kind", str, "path", enum=list(exports.FILES))],
        responses={(200, "text/plain"): str},
    )
    @action(detail=True, url_path=r"files/(?P<kind>[\w-]+)")
    def file(self, request: Request, kind: str, **_: Any) -> HttpResponse:
        """The links in one format, or one side of the text."""
        return exports.linked_file(self.get_object(), kind)


class GoldSets(LinkedViewSet):
    """Sentence pairs with Sure and Possible links."""

    serializer_class = GoldSetSerializer
    forms = {"create": GoldForm, "preview": GoldForm}


class Alignments(LinkedViewSet):
    """Links for a whole corpus. Creating one runs an aligner."""

    serializer_class = AlignmentSerializer
    forms = {
        "create": AlignForm,
        "upload": ImportLinksForm,
        "preview": ImportLinksForm,
        "symmetrize": SymmetrizeForm,
    }

    @extend_schema(responses={201: AlignmentSerializer})
    @action(["post"], detail=False, url_path="import")
    def upload(self, request: Request, **_: Any) -> Response:
        """Import another aligner's links. `preview` takes the same request."""
        return self.create(request)

    @extend_schema(responses={201: AlignmentSerializer})
    @action(["post"], detail=False)
    def symmetrize(self, request: Request, **_: Any) -> Response:
        """Symmetrise two sets."""
        return self.create(request)

    @extend_schema(responses=ROWS)
    @action(detail=True)
    def scores(self, request: Request, **_: Any) -> Response:
        """Precision, recall, F and AER on each gold set that shares pairs with this set."""
        return self.rows(gold_scores(self.get_object()))
