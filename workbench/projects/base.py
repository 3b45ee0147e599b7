"""What the forms and API views of every project app build on."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar

from django import forms
from django.db.models import Model, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, status, viewsets
from rest_framework.decorators import action
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from workbench.projects.access import membership_in
from workbench.projects.models import Membership, Project, Role
from workbench.web.forms import ABSENT, ActionForm


class ProjectForm(ActionForm):
    """A form within a project. Its model choices offer that project's objects only."""

    def __init__(self, *args: Any, project: Project = ABSENT, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.project = project
        for field in self.fields.values():
            choices = field.queryset if isinstance(field, forms.ModelChoiceField) else None
            if choices is not None and hasattr(choices.model, "project"):
                field.queryset = choices.filter(project=project) if project else choices.none()  # type: ignore[attr-defined]
            if isinstance(field, forms.ModelChoiceField) and field.empty_label == "---------":
                field.empty_label = None if field.required else "None"


class FormViewSet(viewsets.GenericViewSet[Any]):
    """An API resource whose actions submit the same forms as the pages."""

    forms: ClassVar[Mapping[str, type[ActionForm]]] = {}  # by action
    lookup_value_regex = r"\d{1,18}"

    def form_arguments(self) -> dict[str, Any]:
        return {}

    def valid_form(self, **kwargs: Any) -> Any:
        """The current action's form, filled from the request and checked."""
        if not isinstance(self.request.data, Mapping):
            raise ValidationError({"detail": "Send a JSON object or form data."})
        form = self.forms[self.action].filled(self.request.data, **self.form_arguments(), **kwargs)
        if not form.is_valid():
            fields = {name: list(map(str, errors)) for name, errors in form.errors.items()}
            raise ValidationError({"detail": " ".join(form.problems()), "fields": fields})
        return form

    def rows(self, items: Any) -> Response:
        """A page of rows that are JSON already, such as `LazyRows`."""
        return self.get_paginated_response(self.paginate_queryset(items))


class Creates(FormViewSet):
    def create(self, request: Request, **_: object) -> Response:
        return Response(self.get_serializer(self.valid_form().save()).data, status.HTTP_201_CREATED)


class Previews(FormViewSet):
    @extend_schema(responses=dict)
    @action(["post"], detail=False)
    def preview(self, request: Request, **_: object) -> Response:
        """Check a request to create, and show what it would store. Stores nothing."""
        return Response(self.valid_form().preview())


class ProjectViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, FormViewSet):
    """Lists and retrieves a project's objects of the serializer's model, for people with one of `roles`."""

    roles: tuple[str, ...] = (Role.RESEARCHER,)
    related: tuple[str, ...] = ()  # for select_related

    @cached_property
    def membership(self) -> Membership:
        return membership_in(self.kwargs["project_id"], self.request.user, self.roles)

    @property
    def project(self) -> Project:
        return self.membership.project

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        if not getattr(self, "swagger_fake_view", False):
            self.membership  # noqa: B018 - raises unless the person has a role

    def get_queryset(self) -> QuerySet[Any]:
        model: type[Model] = self.get_serializer_class().Meta.model  # type: ignore[attr-defined]
        objects = model._default_manager.filter(project=self.kwargs.get("project_id"))
        return objects.select_related(*self.related) if self.related else objects

    def form_arguments(self) -> dict[str, Any]:
        return {"project": self.project}
