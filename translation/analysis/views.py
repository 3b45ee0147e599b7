from django.http import HttpResponse
from django.shortcuts import render

from translation.analysis.report import AnalysisForm, chart, table_rows
from translation.engine.analysis.words import CLASSES
from translation.outputs import scheduling
from translation.outputs.choosing import comparison_in
from translation.outputs.downloads import CSV, table_name
from workbench.core.formats.spreadsheets import csv_text
from workbench.projects.access import MemberRequest, researcher_required
from workbench.projects.models import Project
from workbench.web.charts import chart_svg
from workbench.web.views import download


@researcher_required
def analysis(request: MemberRequest, project: Project, pk: int) -> HttpResponse:
    form = AnalysisForm.from_query(request.GET, project=project, comparison=comparison_in(project, pk))
    comparison, report = form.comparison, form.report()
    if "csv" in request.GET:
        name = table_name(form, f"analysis by {report['metric_label']} against {form.baseline_output}")
        return download(csv_text(table_rows(report)), f"{name}.csv", CSV)
    specs = {table: chart(report, table, form.drawn) for table in ("by_length", "by_frequency")}
    context = {
        "comparison": comparison,
        "form": form,
        "view": form,
        "report": report,
        "outputs": {output.pk: output for output in form.compared},
        "charts": {table: chart_svg(spec) for table, spec in specs.items() if spec},
        "metric": report["metric_label"],
        "classes": CLASSES,
        "rescoring": scheduling.active_job(comparison),
    }
    return render(request, "translation/analysis/page.html", context)
