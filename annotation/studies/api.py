from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.studies.judging import SIZES, Judging
from translation.studies.api import StudySerializer
from translation.studies.pages import report_file
from workbench.projects.base import ProjectViewSet


class JudgedStudies(ProjectViewSet):
    """The campaigns on the best two systems of a study. The id is the study's."""

    serializer_class = StudySerializer
    related = ("job",)

    @extend_schema(responses=dict)
    def retrieve(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """The campaigns' ids by kind, and Tables 3 and 4 as far as people have worked."""
        judging = Judging(self.get_object())
        campaigns = {kind: getattr(judging.campaign(kind), "pk", None) for kind in SIZES}
        return Response({"campaigns": campaigns, "tables": judging.section()["tables"]})

    @extend_schema(request=None, responses=dict)
    @action(["post"], detail=True)
    def campaigns(self, request: Request, **_: object) -> Response:
        """Open pairwise judgments on every distinct test line, and error tags on the first 100."""
        Judging(self.get_object()).open_campaigns()
        return self.retrieve(request)

    @extend_schema(responses={(200, "application/octet-stream"): bytes})
    @action(detail=True, url_path=r"files/(?P<name>[^/]+)")
    def file(self, request: Request, name: str, **_: object) -> HttpResponse:
        """A file of the report with Tables 3 and 4, such as report.html or table-3.tex."""
        judging = Judging(self.get_object())
        return report_file(judging.study, name, judging.whole_report())
