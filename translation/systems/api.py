"""Systems and their exports in the API."""

from typing import Any

from django.http import FileResponse
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from translation.systems import translating
from translation.systems.forms import ExportForm, SystemForm, TypedTextForm
from translation.systems.models import Export, ProjectSystem
from workbench.jobs.api import RESULT_FIELDS, ResultSerializer, ResultViewSet


class SystemSerializer(ResultSerializer):
    class Meta:
        model = ProjectSystem
        fields = [*RESULT_FIELDS, "kind", "alignment", "mert"]


class SystemExportSerializer(ResultSerializer):
    class Meta:
        model = Export
        fields = [*RESULT_FIELDS, "system", "format", "test_set"]


class Systems(ResultViewSet):
    """Translation systems. A built one's record holds its weights, statistics and the origin of its tags."""

    serializer_class = SystemSerializer
    forms = {"create": SystemForm, "translate": TypedTextForm}

    def form_arguments(self) -> dict[str, Any]:
        return {"system": self.get_object()} if self.action == "translate" else super().form_arguments()

    @extend_schema(responses=dict)
    @action(["post"], detail=True)
    def translate(self, request: Request, **_: object) -> Response:
        """Translate raw text at once. Each line comes back with the phrases or tuples that made it."""
        return Response({"translations": self.valid_form().save()})


class SystemExports(ResultViewSet):
    """A system's files for other tools."""

    serializer_class = SystemExportSerializer
    forms = {"create": ExportForm}

    @extend_schema(responses={(200, "application/octet-stream"): bytes})
    @action(detail=True)
    def file(self, request: Request, **_: object) -> FileResponse:
        return translating.export_file(self.get_object())
