"""The browser in the API."""

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from alignment.browser.query import PairsQuery
from alignment.gold.api import GoldSets
from alignment.using.api import UsedAlignments
from workbench.core.errors import InputError
from workbench.jobs.api import ResultViewSet
from workbench.web.schema import ROWS, query_parameters

BROWSING = query_parameters(PairsQuery)


class Browsing(ResultViewSet):
    """The routes that gold sets and alignment sets both get from the browser."""

    def browser(self) -> PairsQuery:
        return PairsQuery.asked(self.request.GET, self.get_object())

    @extend_schema(parameters=BROWSING, responses=ROWS)
    @action(detail=True)
    def pairs(self, request: Request, **_: object) -> Response:
        """Tokens and links. A link's kind is sure or possible; in a comparison also first or second, if only
        this set or only the other has it. With both `gold` and `other`, `overlay` is the other set against
        the same gold."""
        return self.rows(self.browser().pairs())

    @extend_schema(parameters=BROWSING, responses=dict)
    @action(detail=True)
    def concordance(self, request: Request, **_: object) -> Response:
        """The words that `word` is linked to."""
        if concordance := self.browser().concordance:
            return Response(concordance.summary())
        raise InputError("Name a word, as in ?word=house&side=target.")

    @extend_schema(parameters=BROWSING, responses={(200, "image/svg+xml"): str})
    @action(detail=True, url_path=r"figures/(?P<number>\d{1,10})")
    def figure(self, request: Request, number: str, **_: object) -> HttpResponse:
        """The pair on one line, as an SVG figure."""
        return self.browser().figure_file(int(number))


class BrowsedGoldSets(Browsing, GoldSets):
    """Sentence pairs with Sure and Possible links."""


class BrowsedAlignments(Browsing, UsedAlignments):
    """Links for a whole corpus. Creating one runs an aligner."""
