"""Using an alignment set, in the API."""

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from alignment.sets.api import Alignments
from alignment.using import cleaning
from alignment.using.dictionary import DictionaryQuery
from alignment.using.labelling import LabelsForm
from workbench.corpora.api import CorpusSerializer
from workbench.web.schema import ROWS, query_parameters

LOOKING_UP = query_parameters(DictionaryQuery)
TEXT = {(200, "text/plain"): str}


class UsedAlignments(Alignments):
    forms = {**Alignments.forms, "labels": LabelsForm, "clean": cleaning.CleanForm}

    def look_up(self) -> DictionaryQuery:
        return DictionaryQuery.from_query(self.request.GET, project=self.project, alignment=self.get_object())

    @extend_schema(parameters=LOOKING_UP, responses=ROWS)
    @action(detail=True)
    def dictionary(self, request: Request, **_: object) -> Response:
        """Linked words with their count, both probabilities and examples, the most often linked first."""
        return self.rows(self.look_up().entries())

    @extend_schema(parameters=LOOKING_UP, responses=ROWS)
    @action(detail=True, url_path=r"dictionary/(?P<number>\d{1,10})/examples")
    def examples(self, request: Request, number: str, **_: object) -> Response:
        """Every pair that links the words of an `entry`. Give the same `keep_case` as for the dictionary."""
        return self.rows(self.look_up().examples(int(number)))

    @extend_schema(parameters=LOOKING_UP, responses=TEXT)
    @action(detail=True, url_path="dictionary/file")
    def dictionary_file(self, request: Request, **_: object) -> HttpResponse:
        """The dictionary's entries in one file."""
        return self.look_up().file()

    @extend_schema(responses=ROWS)
    @action(detail=True, url_path="worst-pairs")
    def worst_pairs(self, request: Request, **_: object) -> Response:
        """Every pair with its score, the worst linked first. `marked` holds the words without a link."""
        return self.rows(cleaning.worst_pairs(self.get_object()))

    @extend_schema(responses=TEXT)
    @action(detail=True, url_path="pair-scores")
    def pair_scores(self, request: Request, **_: object) -> HttpResponse:
        """A line with the score of each pair, in the order of the corpus."""
        return cleaning.scores_file(self.get_object())

    @extend_schema(responses={201: CorpusSerializer})
    @action(["post"], detail=True)
    def clean(self, request: Request, **_: object) -> Response:
        """Save a corpus without the worst linked pairs."""
        cleaned = self.valid_form(alignment=self.get_object()).save()
        return Response(CorpusSerializer(cleaned).data, status.HTTP_201_CREATED)

    @extend_schema(responses=TEXT)
    @action(["post"], detail=True)
    def labels(self, request: Request, **_: object) -> HttpResponse:
        """The other side's labels, in the format of the given ones. Stores nothing."""
        return self.valid_form(alignment=self.get_object()).save()
