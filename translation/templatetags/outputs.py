"""Parts of the pages that show scores and translations."""

from collections.abc import Collection, Mapping
from typing import Any

from django import template
from django.utils.html import format_html
from django.utils.http import urlencode
from django.utils.safestring import SafeString, mark_safe

from translation.engine.markup import omissions_html, sentence_html
from translation.engine.metrics import significance
from translation.outputs import scores, tables
from translation.outputs.models import Output
from translation.systems.models import ProjectSystem

register = template.Library()
register.filter("p_text", significance.p_text)


@register.filter
def sentence_score(score: float | None, column: scores.MetricColumn | None) -> str:
    """With one decimal less than the score of a whole output."""
    return "" if score is None or column is None else f"{score:.{max(1, column.digits - 1)}f}"


@register.inclusion_tag("translation/system_scores.html")
def system_scores(system: ProjectSystem) -> dict[str, Any]:
    """The table of a system's outputs, for its page."""
    rows = tables.output_rows(system.project, system)
    return {"system": system, "table": {"columns": scores.columns(), "rows": rows, "has_coverage": True}}


@register.simple_tag(takes_context=True)
def raw_text(
    context: template.Context,
    raw: Mapping[str, Any],
    direction: str,
    marked: Collection[int] | None = None,
    link: str = "",
) -> SafeString:
    """A text of `outputs.lines`, with some tokens marked. Neighbours share one mark.

    With a `link`, each token leads to it with its own number at the end. A text that was cut ends in a link
    to the whole of the context's `row`.
    """
    rest = ""
    if raw["cut"]:
        query = context["request"].GET.copy()
        query["line"] = context["row"]["line"]
        query.pop("page", None)
        rest = format_html(' … <a class="rest" href="?{}#sentences">Show all of it</a>', query.urlencode())
    return mark_safe(sentence_html(raw, direction, marked or (), link, rest))


@register.simple_tag
def omissions(raw: Mapping[str, Any], direction: str, link: str = "") -> SafeString:
    return mark_safe(omissions_html(raw, direction, link))


@register.simple_tag(takes_context=True)
def score_cell(
    context: template.Context,
    output: Output,
    name: str,
    figures: Mapping[str, Any],
    column: scores.MetricColumn,
    detailed: bool = False,
) -> SafeString:
    """One of `scores.figures`, as a link to its worst sentences. `detailed` adds its interval and test."""
    query = {"metric": name, "order": "worst"}
    if (comparison := context.get("comparison")) and comparison.ignore_case:
        query["ignore_case"] = "on"
    address, score = f"{output.get_absolute_url()}?{urlencode(query)}", column.shown(figures["score"])
    parts = [format_html('<a href="{}" title="{}">{}</a>', address, figures["signature"], score)]
    if detailed and not context["too_small"] and figures["low"] is not None:
        parts.append(format_html("<small>{}</small>", column.shown_range(figures["low"], figures["high"])))
    if figures.get("lines_without"):
        parts.append(format_html("<small>{} lines lack it</small>", f"{figures['lines_without']:,}"))
    if test := figures.get("against_baseline"):
        verdict = ("better" if test["better"] else "worse") if test["significant"] else ""
        words = verdict or ("too few to test" if test["p"] is None else "n.s.")
        difference = column.shown(test["difference"], signed=True)
        parts.append(format_html('<small class="{}">{} {}</small>', verdict, difference, words))
        if test["p"] is not None:
            parts.append(format_html("<small>{}</small>", significance.p_text(test["p"])))
    return mark_safe("".join(parts))
