from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from translation.studies import pages
from translation.studies.forms import StudyForm
from translation.studies.models import INPUTS, Study
from workbench.jobs.api import RESULT_FIELDS, ResultSerializer, ResultViewSet


class StudySerializer(ResultSerializer):
    class Meta:
        model = Study
        fields = [*RESULT_FIELDS, *INPUTS]


class Studies(ResultViewSet):
    """A paper's whole experiment. Deleting one deletes the runs, sets, systems and outputs that it made."""

    serializer_class = StudySerializer
    forms = {"create": StudyForm}

    @extend_schema(responses=dict)
    @action(detail=True)
    def progress(self, request: Request, **_: object) -> Response:
        """Each step's state and page, and an estimate of the seconds left."""
        return Response(pages.progress(self.get_object()))

    @extend_schema(request=None, responses=dict)
    @action(["post"], detail=True)
    def stop(self, request: Request, **_: object) -> Response:
        pages.stop(self.get_object())
        return Response(pages.progress(self.get_object()))

    @extend_schema(request=None, responses=dict)
    @action(["post"], detail=True)
    def resume(self, request: Request, **_: object) -> Response:
        """Queue every stopped step again, from its checkpoint."""
        pages.resume(self.get_object())
        return Response(pages.progress(self.get_object()))

    @extend_schema(responses=dict)
    @action(detail=True)
    def report(self, request: Request, **_: object) -> Response:
        """The report's tables and figures. Each has the `name` of its files."""
        return Response(pages.report_of(self.get_object()))

    @extend_schema(responses={(200, "application/octet-stream"): bytes})
    @action(detail=True, url_path=r"files/(?P<name>[^/]+)")
    def file(self, request: Request, name: str, **_: object) -> HttpResponse:
        """report.html, a table's name with .csv or .tex, or a figure's with .svg or .pdf."""
        return pages.report_file(self.get_object(), name)
