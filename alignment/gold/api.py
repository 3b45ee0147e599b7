"""Gold sets in the API."""

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from alignment.gold.exports import FILES, PUBLICATION, gold_file
from alignment.gold.forms import GoldForm
from alignment.gold.models import GoldSet
from workbench.jobs.api import RESULT_FIELDS, ResultSerializer, ResultViewSet
from workbench.projects.base import Previews
from workbench.web.schema import ROWS


class GoldSetSerializer(ResultSerializer):
    class Meta:
        model = GoldSet
        fields = [*RESULT_FIELDS, "pairs"]


class GoldSets(Previews, ResultViewSet):
    serializer_class = GoldSetSerializer
    forms = {"create": GoldForm, "preview": GoldForm}

    @extend_schema(
        parameters=[OpenApiParameter("kind", str, "path", enum=[*FILES, PUBLICATION])],
        responses={(200, "text/plain"): str, (200, "application/zip"): bytes},
    )
    @action(detail=True, url_path=r"files/(?P<kind>[\w-]+)")
    def file(self, request: Request, kind: str, **_: object) -> HttpResponse:
        """The links in one format, or one side of the text. `publication` is the whole set as a zip."""
        return gold_file(self.get_object(), kind)

    @extend_schema(responses=ROWS)
    @action(detail=True)
    def changes(self, request: Request, **_: object) -> Response:
        """The pairs that were added, removed or changed since the previous version."""
        return self.rows(self.get_object().changes())
