from django import forms

from translation.outputs.pointing import PointingForm, side_field
from translation.tracing.trace import Trace
from workbench.core.errors import InputError
from workbench.core.text import split_tokens

PAIRS = {"unit": "that made it", "better": "that made the better option", "source": "with its source words"}


class TraceForm(PointingForm):
    """Which word of an output to trace."""

    side = side_field("Where the word stands. A word that the output lacks is traced from the reference")
    expected = forms.CharField(
        required=False, max_length=200, help_text="The right words, if the reference is no guide"
    )
    pairs = forms.ChoiceField(
        choices=PAIRS,
        initial="unit",
        help_text="Which training pairs to give",
    )

    def trace(self) -> Trace:
        asked, test_set = self.cleaned_data, self.output.test_set
        if asked["line"] > test_set.pairs:
            raise InputError(f"“{test_set}” has only {test_set.pairs:,} lines.")
        place = asked["line"] - 1, asked["side"], asked["word"] - 1
        trace = Trace(self.output, *place, split_tokens(asked["expected"]), asked["pairs"])
        trace.unit  # noqa: B018 - refuses a word that is not there
        return trace
