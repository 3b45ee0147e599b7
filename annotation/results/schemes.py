"""The form that adds or changes an error scheme."""

import json
from typing import Any

from django import forms

from annotation.campaigns.schemes import ProjectScheme, project_schemes
from annotation.engine.schemes import Scheme
from workbench.core.errors import InputError
from workbench.projects.base import ProjectForm

EXAMPLE = {
    "name": "Our scheme",
    "severities": [{"name": "Minor", "weight": 1}, {"name": "Major", "weight": 5}],
    "categories": [
        {"label": "Meaning", "children": [{"label": "Wrong word"}, {"label": "Omission", "side": "source"}]},
        {"label": "Grammar", "help": "The output is not well formed."},
    ],
}


def scheme_text(record: Any) -> str:
    return json.dumps(record, indent=2, ensure_ascii=False)


class SchemeField(forms.JSONField):
    """A scheme as JSON text or as an object. A faulty text is shown again as it was typed."""

    def to_python(self, value: Any) -> Any:
        try:
            return Scheme.from_json(self.prepare_value(value))
        except InputError as error:
            raise forms.ValidationError(str(error)) from error

    def bound_data(self, data: Any, initial: Any) -> Any:
        return data

    def prepare_value(self, value: Any) -> str:
        return value if isinstance(value, str) else scheme_text(value)


class SchemeForm(ProjectForm):
    title = "Error scheme"
    intro = "A tree of categories as JSON. Campaigns keep the scheme as it was when they were made."
    button = "Save scheme"

    definition = SchemeField(widget=forms.Textarea({"rows": 28, "class": "json", "spellcheck": "false"}))

    def __init__(
        self, *args: Any, stored: ProjectScheme | None = None, start: Any = None, **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        self.stored = stored or ProjectScheme(project=self.project)
        self.initial["definition"] = self.stored.definition or start or EXAMPLE

    def clean_definition(self) -> Scheme:
        scheme = self.cleaned_data["definition"]
        others = (other for key, other in project_schemes(self.project).items() if key != str(self.stored.pk))
        if any(other.name == scheme.name for other in others):
            raise forms.ValidationError(f"Another scheme is named “{scheme.name}”. Change the name.")
        return scheme

    def save(self) -> ProjectScheme:
        self.stored.definition = self.cleaned_data["definition"].record
        self.stored.save()
        return self.stored
