from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from translation.analysis.report import AnalysisForm, chart, table_rows
from translation.engine.analysis.words import CLASSES
from translation.engine.metrics.settings import LABELS
from translation.outputs import scores
from translation.outputs.comparison import Comparison
from workbench.core.formats.spreadsheets import csv_text
from workbench.corpora.models import ParallelCorpus, Purpose
from workbench.projects.access import MemberRequest, researcher_required
from workbench.projects.models import Project
from workbench.web.charts import chart_svg
from workbench.web.views import download


def comparison_in(project: Project, pk: int) -> Comparison:
    return Comparison(get_object_or_404(ParallelCorpus.of(project), pk=pk, purpose=Purpose.EVALUATION))


@researcher_required
def analysis(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    comparison = comparison_in(project, pk)
    form = AnalysisForm.from_query(request.GET, project=project, comparison=comparison)
    report = form.report()
    if "csv" in request.GET:
        name = f"{comparison.test_set} analysis.csv"
        return download(csv_text(table_rows(report)), name, "text/csv; charset=utf-8")
    specs = {table: chart(report, table, form.drawn) for table in ("by_length", "by_frequency")}
    context = {
        "comparison": comparison,
        "form": form,
        "report": report,
        "charts": {table: chart_svg(spec) for table, spec in specs.items() if spec},
        "metric": LABELS[report["metric"]],
        "classes": CLASSES,
        "rescoring": scores.rescoring(comparison.test_set),
    }
    return render(request, "translation/analysis/page.html", context)
