"""How a page or an API call points at one word of an output, its source or its reference."""

from typing import Any

from django import forms

from translation.outputs.models import Output
from workbench.projects.base import ProjectForm
from workbench.web.forms import ABSENT

SIDES = {"output": "Output", "source": "Source", "reference": "Reference"}


def side_field(help_text: str) -> forms.ChoiceField:
    return forms.ChoiceField(choices=SIDES, initial="output", help_text=help_text)


class PointingForm(ProjectForm):
    line = forms.IntegerField(min_value=1, help_text="From 1")
    side = side_field("Where the word stands")
    word = forms.IntegerField(min_value=1, initial=1, help_text="From 1, in the tokens that pages show")

    def __init__(self, *args: Any, output: Output = ABSENT, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.output = output
