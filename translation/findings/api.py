from typing import Any, TypeVar

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response

from translation.findings.forms import GlossaryForm, LinkForm
from translation.findings.models import Glossary
from translation.findings.reports import FindingsForm, LinkedForm, MissesForm, TermsForm
from translation.findings.stored import caught_up, remove_links
from translation.findings.words import WordForm
from translation.outputs.api import ComparisonSerializer, OutputSerializer
from translation.outputs.choosing import comparison_in
from translation.outputs.comparison import Comparison
from workbench.projects.base import ProjectViewSet
from workbench.web.schema import ROWS, query_parameters

View = TypeVar("View", bound=LinkedForm)


class LinkedComparisons(ProjectViewSet):
    serializer_class = ComparisonSerializer
    forms = {"link": LinkForm, "upload_glossary": GlossaryForm}

    def _comparison(self) -> Comparison:
        return comparison_in(self.project, self.kwargs["pk"])

    def _query(self, form: type[View]) -> View:
        return form.from_query(self.request.GET, project=self.project, comparison=self._comparison())

    def _state(self) -> dict[str, Any]:
        links = caught_up(self._comparison())
        linking = links.linking
        return {
            "settings": linking and linking.record.settings,
            "training": linking and linking.training_id,
            "job": linking and linking.job_id,
            "linked": [output.pk for output in links.outputs],
            "waiting": [output.pk for output in links.waiting],
        }

    @extend_schema(responses=dict)
    def links(self, request: Request, **_: object) -> Response:
        """How the source is linked to the outputs, by which job, and which of them are done."""
        return Response(self._state())

    @extend_schema(responses={201: dict})
    def link(self, request: Request, **_: object) -> Response:
        """Start linking the source to every output and reference, in place of any earlier links."""
        self.valid_form(comparison=self._comparison()).save()
        return Response(self._state(), status.HTTP_201_CREATED)

    @extend_schema(responses={204: None})
    def unlink(self, request: Request, **_: object) -> Response:
        """Delete the links."""
        remove_links(self._comparison().test_set)
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(parameters=query_parameters(FindingsForm), responses=dict)
    def findings(self, request: Request, **_: object) -> Response:
        """Each linked output's likely errors, counted with intervals and tested against the baseline."""
        return Response(self._query(FindingsForm).report())

    @extend_schema(parameters=query_parameters(TermsForm), responses=dict)
    def terms(self, request: Request, **_: object) -> Response:
        """How a term was rendered. Without one: disputed and inconsistent terms, and glossary accuracy."""
        return Response(self._query(TermsForm).report())

    @extend_schema(parameters=query_parameters(MissesForm), responses=ROWS)
    def misses(self, request: Request, **_: object) -> Response:
        """Each place where an output does not follow the glossary."""
        return self.rows(self._query(MissesForm).misses())

    @extend_schema(responses={201: dict})
    def upload_glossary(self, request: Request, **_: object) -> Response:
        """Give the test set a glossary, in place of any other."""
        glossary = self.valid_form(comparison=self._comparison()).save()
        return Response({"file": glossary.file, "terms": len(glossary.entries)}, status.HTTP_201_CREATED)

    @extend_schema(responses={204: None})
    def delete_glossary(self, request: Request, **_: object) -> Response:
        """Remove the test set's glossary."""
        Glossary.objects.filter(test_set=self._comparison().test_set).delete()
        return Response(status=status.HTTP_204_NO_CONTENT)


class LinkedOutputs(ProjectViewSet):
    serializer_class = OutputSerializer

    @extend_schema(parameters=query_parameters(WordForm), responses=dict)
    def word(self, request: Request, **_: object) -> Response:
        """A word's source words, the other systems' choices, and what the training corpus links them to."""
        form = WordForm.from_query(request.GET, project=self.project, output=self.get_object())
        return Response(form.report())


ACTIONS: dict[str, Any] = {
    "links": {"get": "links", "post": "link", "delete": "unlink"},
    "findings": {"get": "findings"},
    "terms": {"get": "terms"},
    "glossary": {"get": "misses", "post": "upload_glossary", "delete": "delete_glossary"},
}
urlpatterns = [
    *(path(f"comparisons/<int:pk>/{name}/", LinkedComparisons.as_view(own)) for name, own in ACTIONS.items()),
    path("outputs/<int:pk>/word/", LinkedOutputs.as_view({"get": "word"})),
]
