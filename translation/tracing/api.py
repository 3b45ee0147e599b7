from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from translation.outputs.api import OutputSerializer
from translation.tracing import rebuilding
from translation.tracing.forms import TraceForm
from workbench.projects.base import ProjectViewSet
from workbench.web.schema import query_parameters


class Traces(ProjectViewSet):
    serializer_class = OutputSerializer
    related = ("job",)

    @extend_schema(parameters=query_parameters(TraceForm), responses=dict)
    def trace(self, request: Request, **_: object) -> Response:
        """A word's phrase or tuple, its rivals, the cause of an error in it, and its training pairs."""
        trace = TraceForm.from_query(request.GET, project=self.project, output=self.get_object()).trace()
        return Response({**trace.report(), "pairs": list(map(trace.pair, trace.origins))})

    @extend_schema(responses=dict)
    def effect(self, request: Request, **_: object) -> Response:
        """A rebuilt system against its predecessor, on traced and untraced sentences apart."""
        return Response(rebuilding.effect(self.get_object()))


urlpatterns = [
    path(f"outputs/<int:pk>/{name}/", Traces.as_view({"get": name})) for name in ("trace", "effect")
]
