"""The OpenAPI description of requests that forms check."""

from functools import cache
from typing import Any

from django import forms
from drf_spectacular.openapi import AutoSchema
from rest_framework import serializers

from workbench.web.forms import LIST_FIELDS, ActionForm

PLAIN_FIELDS: list[tuple[type[forms.Field], type[serializers.Field]]] = [
    (forms.ModelChoiceField, serializers.IntegerField),
    (forms.FileField, serializers.FileField),
    (forms.BooleanField, serializers.BooleanField),
    (forms.FloatField, serializers.FloatField),
    (forms.IntegerField, serializers.IntegerField),
    (forms.JSONField, serializers.JSONField),
    (forms.Field, serializers.CharField),
]
PAGE = {
    "type": "object",
    "properties": {
        "count": {"type": "integer"},
        **{link: {"type": "string", "nullable": True} for link in ("next", "previous")},
        "results": {"type": "array", "items": {"type": "object"}},
    },
}
ROWS = {200: PAGE}  # the response of an action that gives a page of rows which no serializer describes


class FormAwareSchema(AutoSchema):
    """Describes an action's request by the form in its view's `forms`, where there is one."""

    def get_request_serializer(self) -> Any:
        form_class = getattr(self.view, "forms", {}).get(getattr(self.view, "action", ""))
        return _serializer(form_class) if form_class else None


def query_parameters(form_class: type[ActionForm]) -> list[Any]:
    """For `extend_schema(parameters=...)`, where a form checks the query string."""
    return [_serializer(form_class)]


@cache
def _serializer(form_class: type[ActionForm]) -> type[serializers.Serializer[Any]]:
    fields = {name: _field(field) for name, field in form_class().fields.items()}
    return type(form_class.__name__, (serializers.Serializer,), {**fields, "__doc__": form_class.intro})


def _field(field: forms.Field) -> Any:
    options: dict[str, Any] = {
        "help_text": field.help_text,
        "required": field.required and field.initial is None,
    }
    if isinstance(field.initial, str | int | float):
        options["default"] = field.initial
    item: Any = next(kind for form_kind, kind in PLAIN_FIELDS if isinstance(field, form_kind))
    values = {}
    if isinstance(field, forms.ChoiceField) and not isinstance(field, forms.ModelChoiceField):
        item, values = serializers.ChoiceField, {"choices": field.choices}
    if isinstance(field, LIST_FIELDS):
        return serializers.ListField(child=item(**values), **options)
    return item(**values, **options)
