"""A report as HTML and as files. It needs no settings and no database, so the command uses it too."""

import json
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from django.template import Context, Engine

from translation.engine.studies.figures import chart_of
from translation.engine.studies.sections import Section, StudyReport
from workbench.core.charts.files import as_pdf, as_svg
from workbench.core.formats.latex import as_latex
from workbench.core.formats.report_tables import Table, as_csv, groups, shown
from workbench.web.assets import ASSETS
from workbench.web.charts import chart_svg

STYLES = ("workbench/base.css", "workbench/parts.css", "translation/studies.css")


def report_files(report: StudyReport, title: str) -> dict[str, Callable[[], bytes]]:
    """How to make each of a report's files, by its name."""
    return {
        "report.html": partial(_encoded, _page, report, title),
        "report.json": partial(_encoded, partial(json.dumps, ensure_ascii=False), report),
        **section_files([*report["findings"], *report["appendix"]]),
    }


def section_files(sections: Iterable[Section]) -> dict[str, Callable[[], bytes]]:
    makers: dict[str, Callable[[], bytes]] = {}
    for section in sections:
        for table in section["tables"]:
            makers[f"{table['name']}.csv"] = partial(_encoded, as_csv, table)
            makers[f"{table['name']}.tex"] = partial(_encoded, as_latex, table)
        for figure in section["figures"]:
            makers[f"{figure['name']}.svg"] = partial(_encoded, as_svg, chart_of(figure["spec"]))
            makers[f"{figure['name']}.pdf"] = partial(as_pdf, chart_of(figure["spec"]))
    return makers


def _encoded(make: Callable[..., str], *arguments: Any) -> bytes:
    return make(*arguments).encode()


def _page(report: StudyReport, title: str) -> str:
    styles = "\n".join((ASSETS / "static" / name).read_text(encoding="utf-8") for name in STYLES)
    context = {**report_context(report, {}), "title": title, "styles": styles}
    template = Engine(dirs=[str(ASSETS / "templates")]).get_template("translation/studies/standalone.html")
    return template.render(Context(context, use_l10n=False, use_tz=False))


def report_context(report: StudyReport, urls: Mapping[str, str]) -> dict[str, Any]:
    """What the report's templates show. `urls` are the pages of steps, by label."""
    return {
        "report": report,
        "minutes": f"{(report['cpu_seconds'] or report['seconds']) / 60:,.1f}",
        "findings": [section_context(section, urls) for section in report["findings"]],
        "appendix": [section_context(section, urls) for section in report["appendix"]],
    }


def section_context(section: Section, urls: Mapping[str, str]) -> dict[str, Any]:
    tables = [_table_context(table, urls) for table in section["tables"]]
    figures = [{**figure, "svg": chart_svg(chart_of(figure["spec"]))} for figure in section["figures"]]
    return {**section, "tables": tables, "figures": figures}


def _table_context(table: Table, urls: Mapping[str, str]) -> dict[str, Any]:
    columns = [{**form, "number": form["digits"] is not None} for form in table["columns"]]
    rows = [
        [
            {
                "text": shown(cell["value"], form),
                "number": form["digits"] is not None,
                "quiet": form["span"],
                "strong": cell.get("strong"),
                "url": urls.get(cell.get("link", "")),
            }
            for cell, form in zip(row, table["columns"], strict=True)
        ]
        for row in table["rows"]
    ]
    headings = [(name, str(width)) for name, width in groups(table)]
    return {**table, "columns": columns, "rows": rows, "groups": headings}
