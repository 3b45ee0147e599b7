from typing import Any

from django import forms

from translation.outputs.models import Output
from translation.tracing.trace import Trace
from workbench.core.errors import InputError
from workbench.core.text import split_tokens
from workbench.projects.base import ProjectForm

PAIRS = {"unit": "that made it", "better": "that made the better option", "source": "with its source words"}


class TraceForm(ProjectForm):
    """Which word of an output to trace."""

    line = forms.IntegerField(min_value=1, help_text="From 1")
    side = forms.ChoiceField(
        choices={"output": "Output", "source": "Source", "reference": "Reference"},
        initial="output",
        help_text="Where the word stands. A word that the output lacks is traced from the reference",
    )
    word = forms.IntegerField(min_value=1, initial=1, help_text="From 1, in the tokens that pages show")
    expected = forms.CharField(
        required=False, max_length=200, help_text="The right words, if the reference is no guide"
    )
    pairs = forms.ChoiceField(
        choices=PAIRS,
        initial="unit",
        help_text="Which training pairs to give",
    )

    def __init__(self, *args: Any, output: Any = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.output: Output = output

    def trace(self) -> Trace:
        asked, test_set = self.cleaned_data, self.output.test_set
        if asked["line"] > test_set.pairs:
            raise InputError(f"“{test_set}” has only {test_set.pairs:,} lines.")
        place = asked["line"] - 1, asked["side"], asked["word"] - 1
        trace = Trace(self.output, *place, split_tokens(asked["expected"]), asked["pairs"])
        trace.unit  # noqa: B018 - refuses a word that is not there
        return trace
