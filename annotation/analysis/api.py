"""Actions on the translation app's comparisons and outputs that need people's work."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.analysis.agreement import agreement
from annotation.analysis.browser import JudgedForm
from annotation.analysis.corrections import RebuildForm, SendForm
from annotation.analysis.evidence import HumanEvidence
from annotation.managing.api import CampaignSerializer
from translation.outputs.api import ComparisonSerializer, OutputSerializer
from translation.outputs.choosing import comparison_in
from workbench.projects.base import ProjectViewSet
from workbench.web.schema import ROWS, query_parameters


class JudgedComparisons(ProjectViewSet):
    serializer_class = ComparisonSerializer

    @extend_schema(parameters=query_parameters(JudgedForm), responses=ROWS)
    def judged(self, request: Request, pk: int, **_: object) -> Response:
        """The sentence browser: lines with differences marked, verdicts and tags, filtered and sorted."""
        comparison = comparison_in(self.project, pk)
        form = JudgedForm.from_query(request.GET, project=self.project, comparison=comparison)
        rows: Any = form.rows()
        return self.get_paginated_response(form.with_evidence(self.paginate_queryset(rows)))

    @extend_schema(responses=dict)
    def agreement(self, request: Request, pk: int, **_: object) -> Response:
        """How far each metric agrees with the judges, on sentences and on pairs of outputs."""
        return Response(agreement(HumanEvidence(comparison_in(self.project, pk))))


class Corrections(ProjectViewSet):
    serializer_class = OutputSerializer
    forms = {"correct": SendForm, "rebuild": RebuildForm}

    @extend_schema(responses={201: CampaignSerializer})
    def correct(self, request: Request, **_: object) -> Response:
        """Send a trace's training pairs to a new campaign of word links."""
        campaign = self.valid_form(output=self.get_object()).save()
        serializer = CampaignSerializer(campaign, context=self.get_serializer_context())
        return Response(serializer.data, status.HTTP_201_CREATED)

    @extend_schema(responses={201: OutputSerializer})
    def rebuild(self, request: Request, **_: object) -> Response:
        """Build the output's system again from corrected links. Gives the new system's output."""
        rebuilt = self.valid_form(output=self.get_object()).save()
        return Response(self.get_serializer(rebuilt.output).data, status.HTTP_201_CREATED)


urlpatterns = [
    *(
        path(f"comparisons/<int:pk>/{name}/", JudgedComparisons.as_view({"get": name}))
        for name in ("judged", "agreement")
    ),
    *(path(f"outputs/<int:pk>/{name}/", Corrections.as_view({"post": name})) for name in Corrections.forms),
]
