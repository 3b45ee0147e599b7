"""The files that the pages and the API both give. No two of them have the same name."""

from django import forms
from django.http import Http404, HttpResponse

from translation.outputs import scores
from translation.outputs.choosing import RivalsForm, ViewForm
from translation.outputs.comparison import Comparison
from translation.outputs.models import Output
from workbench.core.formats.spreadsheets import csv_text
from workbench.web.views import download, download_lines

CSV = "text/csv; charset=utf-8"


def _scored_suffix(comparison: Comparison) -> str:
    return f"{'scored-lowercase' if comparison.ignore_case else 'scored'}.{comparison.form.language}"


def output_file(view: ViewForm, output: Output, as_scored: bool) -> HttpResponse:
    output.require_ready()
    name, comparison = f"{output}.{output.test_set}", view.comparison
    if as_scored:
        return download_lines(comparison.lines(output), f"{name}.{_scored_suffix(comparison)}")
    return download_lines(output.lines, f"{name}.{comparison.form.language}")


class ReferenceForm(ViewForm):
    number = forms.IntegerField(initial=1, min_value=1, help_text="Which reference, from 1")

    def file(self) -> HttpResponse:
        """A reference as the metrics read it."""
        comparison, number = self.comparison, self.cleaned_data["number"]
        comparison.test_set.require_ready()
        if number > comparison.test_set.references:
            raise Http404(f"The test set has no reference {number}.")
        name = f"{comparison.test_set}.reference-{number}.{_scored_suffix(comparison)}"
        return download_lines(comparison.reference_lines()[number - 1], name)


def table_name(form: RivalsForm, table: str) -> str:
    """A file's name without its ending, which tells what was chosen."""
    comparison, compared = form.comparison, form.compared
    name = f"{comparison.test_set} {table}"
    if len(compared) < len(comparison.finished):
        name += f" of outputs {' '.join(str(output.pk) for output in compared[:10])}"
    return f"{name} without case" if comparison.ignore_case else name


def scores_file(form: RivalsForm) -> HttpResponse:
    baseline = form.baseline_output
    rows = scores.table_rows(form.comparison, form.compared, baseline)
    name = table_name(form, f"scores against {baseline}" if baseline else "scores")
    return download(csv_text(rows), f"{name}.csv", CSV)
