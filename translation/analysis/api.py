from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from translation.analysis.report import AnalysisForm
from translation.outputs.api import ComparisonSerializer
from translation.outputs.choosing import comparison_in
from workbench.projects.base import ProjectViewSet
from workbench.web.schema import query_parameters


class Analyses(ProjectViewSet):
    serializer_class = ComparisonSerializer

    @extend_schema(parameters=query_parameters(AnalysisForm), responses=dict)
    def analysis(self, request: Request, pk: int, **_: object) -> Response:
        """Scores by length, word accuracy by frequency, automatic error classes, and telling n-grams."""
        found = comparison_in(self.project, pk)
        return Response(AnalysisForm.from_query(request.GET, project=self.project, comparison=found).report())


urlpatterns = [path("comparisons/<int:pk>/analysis/", Analyses.as_view({"get": "analysis"}))]
