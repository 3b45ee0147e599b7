from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from workbench.corpora import contents
from workbench.corpora.forms import CorpusForm
from workbench.corpora.models import ParallelCorpus
from workbench.jobs.api import RESULT_FIELDS, ResultSerializer, ResultViewSet
from workbench.projects.base import Previews
from workbench.web.forms import switched_on
from workbench.web.schema import ROWS


class CorpusSerializer(ResultSerializer):
    class Meta:
        model = ParallelCorpus
        fields = [*RESULT_FIELDS, "purpose", "text_form", "lowercased", "pairs", "references"]


class PairSerializer(serializers.Serializer[Any]):
    line = serializers.IntegerField()
    targets = serializers.ListField(child=serializers.ListField(child=serializers.CharField()))
    source = serializers.ListField(child=serializers.CharField())  # type: ignore[assignment]
    raw_source = serializers.CharField()
    raw_targets = serializers.ListField(child=serializers.CharField())
    document = serializers.CharField()
    domain = serializers.CharField()


class Corpora(Previews, ResultViewSet):
    """Parallel text."""

    serializer_class = CorpusSerializer
    forms = {"create": CorpusForm, "preview": CorpusForm}

    @extend_schema(
        parameters=[OpenApiParameter("word", str), OpenApiParameter("document", str)],
        responses=PairSerializer(many=True),
    )
    @action(detail=True)
    def pairs(self, request: Request, **_: object) -> Response:
        """The tokens and raw text of all pairs, or of those that hold a word or stand in a document."""
        word, document = request.GET.get("word", ""), request.GET.get("document", "")
        return self.rows(contents.pairs(self.get_object(), word, document))

    @extend_schema(responses=ROWS)
    @action(detail=True, url_path="seen-in-training")
    def seen_in_training(self, request: Request, **_: object) -> Response:
        """The lines of a development or test set whose source also stands in a training corpus."""
        return self.rows(self.get_object().seen_in_training())

    @extend_schema(parameters=[OpenApiParameter("raw", bool)], responses={(200, "text/plain"): str})
    @action(detail=True, url_path=r"sides/(?P<number>\d{1,2})")
    def side(self, request: Request, number: str, **_: object) -> HttpResponse:
        """One side's tokens or raw text: 0 is the source, 1 the target, and later ones more references."""
        return contents.side_file(self.get_object(), int(number), switched_on(request.GET, "raw"))

    @extend_schema(responses={(200, "text/plain"): str})
    @action(detail=True)
    def documents(self, request: Request, **_: object) -> HttpResponse:
        """Each line's domain, a tab, and its document."""
        return contents.documents_file(self.get_object())
