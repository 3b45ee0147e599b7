"""The query strings of the pages on outputs: which outputs, which baseline, which metric and what order."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, Self

from django import forms
from django.http import QueryDict
from django.shortcuts import get_object_or_404
from django.utils.http import urlencode

from translation.outputs import scheduling, scores
from translation.outputs.comparison import Comparison
from translation.outputs.models import Output
from workbench.core.errors import InputError
from workbench.corpora.models import CorpusPurpose, ParallelCorpus
from workbench.projects.base import ProjectForm
from workbench.projects.models import Project
from workbench.web.forms import ABSENT

ORDERS = {
    "line": "By line",
    "worst": "Worst first",
    "best": "Best first",
    "differing": "Most differing first",
}


def comparison_in(project: Project, pk: int) -> Comparison:
    """The outputs of the project's test set `pk`."""
    return Comparison(get_object_or_404(ParallelCorpus.of(project), pk=pk, purpose=CorpusPurpose.EVALUATION))


class ViewForm(ProjectForm):
    """How to look at a comparison's scores or sentences."""

    metric = forms.ChoiceField(
        initial="chrf", label="Sentence score", help_text="One of ours, or the name of uploaded scores"
    )
    order = forms.ChoiceField(choices=ORDERS, initial="line")
    baseline = forms.IntegerField(
        required=False, help_text="The output to test against; by default the first"
    )
    ignore_case = forms.BooleanField(required=False, help_text="Score and compare without case")
    line = forms.IntegerField(required=False, min_value=1, help_text="Only this line")

    def __init__(self, *args: Any, comparison: Comparison = ABSENT, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._comparison = comparison
        self.columns = scores.columns(comparison)
        metric: Any = self.fields.get("metric")
        if not metric:  # a view that shows no scores
            return
        metric.choices = [(name, column.label) for name, column in self.columns.items()]
        if metric.initial not in self.columns:  # the test set has no reference
            metric.initial, metric.required = next(iter(self.columns), None), False

    @cached_property
    def comparison(self) -> Comparison:
        """In the view that was asked for, with any scores that it lacks on their way."""
        ignore_case = self.cleaned_data["ignore_case"]
        return scheduling.catch_up(self._comparison.ignoring_case() if ignore_case else self._comparison)

    @property
    def column(self) -> scores.MetricColumn | None:
        """The chosen metric, unless the test set has none."""
        return self.columns.get(self.cleaned_data["metric"])

    @cached_property
    def domains(self) -> list[str]:
        """The test set's, in alphabetical order."""
        return sorted(set(self.comparison.test_set.text.domains) - {""})

    @property
    def narrowing(self) -> str:
        """The start of a query string that keeps the view, and any choice of outputs, on another page."""
        kept = [("outputs", output.pk) for output in self.cleaned_data.get("outputs", ())]
        kept += [("ignore_case", "on")] if self.cleaned_data["ignore_case"] else []
        return f"{urlencode(kept)}&" if kept else ""

    @property
    def compared(self) -> list[Output]:
        return self.comparison.finished

    @cached_property
    def baseline_output(self) -> Output | None:
        """None if no output is finished."""
        wanted = self.cleaned_data["baseline"]
        found = next((output for output in self.compared if wanted in (None, output.pk)), None)
        if wanted is not None and not found:
            raise InputError(f"The baseline must be a finished output of “{self.comparison.test_set}”.")
        return found


class RivalsForm(ViewForm):
    """A comparison's baseline, and what to set against it."""

    output = forms.IntegerField(required=False, help_text="The one output to set against the baseline")
    outputs = forms.ModelMultipleChoiceField(
        Output.objects.all(),
        required=False,
        widget=forms.MultipleHiddenInput,
        help_text="The outputs to compare; by default all of the test set's",
    )

    @classmethod
    def from_query(cls, query: QueryDict, **kwargs: Any) -> Self:  # type: ignore[override]
        outputs = list(filter(None, query.getlist("outputs")))
        values = {**query.dict(), "outputs": outputs}
        if query.get("baseline_if_ticked") in outputs:  # from the buttons under the table of scores
            values.setdefault("baseline", query["baseline_if_ticked"])
        return super().from_query(values, **kwargs)

    def among(self, outputs: Iterable[Output]) -> list[Output]:
        """Those that are compared: all, unless some were chosen. The baseline and its rival always are."""
        asked = self.cleaned_data
        wanted = {asked["baseline"], asked["output"], *(output.pk for output in asked["outputs"])}
        return [output for output in outputs if output.pk in wanted or not asked["outputs"]]

    @property
    def compared(self) -> list[Output]:
        return self.among(self.comparison.finished)

    @cached_property
    def shown(self) -> list[Output]:
        """The baseline, then the others."""
        baseline = self.baseline_output
        return [baseline, *(output for output in self.chosen if output != baseline)] if baseline else []

    @cached_property
    def chosen(self) -> list[Output]:
        """The outputs that filters look at: the one that was asked for, or else all."""
        wanted = self.cleaned_data["output"]
        chosen = [output for output in self.compared if wanted in (None, output.pk)]
        if wanted is not None and not chosen:
            raise InputError(f"The output must be a finished one of “{self.comparison.test_set}”.")
        return chosen


class ScoresForm(RivalsForm):
    """The query string of a table of scores, which leaves the order of the sentences to their browser."""

    order = None  # type: ignore[assignment]
