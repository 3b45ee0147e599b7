"""Parts of the pages that compare and trace outputs."""

import inspect
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from django import template
from django.urls import resolve, reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

from translation.analysis.browser import BrowseForm, add_links
from translation.findings.stored import caught_up
from translation.outputs.comparison import Comparison
from translation.outputs.models import Output

register = template.Library()


@register.simple_tag(takes_context=True)
def fragment(context: template.Context, url_name: str, pk: int) -> SafeString:
    """Another app's view of the project's object `pk`, for this request and its query string.

    The view runs without its guard: the page's own has admitted a researcher, and shows any refusal.
    """
    request = context["request"]
    view = inspect.unwrap(resolve(reverse(url_name, args=[request.project.pk, pk])).func)
    return mark_safe(view(request, request.project, pk).content.decode())


@register.simple_tag
def words(tokens: Sequence[str], direction: str, marked: Collection[int] = (), link: str = "") -> SafeString:
    """A sentence with some tokens marked. With a `link`, each leads to it with its own number at the end."""
    parts = []
    for place, token in enumerate(tokens):
        part = format_html(
            '<bdi dir="{}">{}</bdi>', "auto" if any(map(str.isalnum, token)) else direction, token
        )
        if place in marked:
            part = format_html("<mark>{}</mark>", part)
        parts.append((format_html('<a href="{}{}">{}</a>', link, place + 1, part) if link else part,))
    return format_html(
        '<span class="sentence words" dir="{}">{}</span>', direction, format_html_join(" ", "{}", parts)
    )


@register.simple_tag(takes_context=True)
def trace_link(
    context: template.Context, translation: dict[str, Any], line: int, side: str = "output"
) -> str:
    """For `words`: the address of a line's traces, up to the word's number.

    An uploaded output is traced through its links, and has no address without them.
    """
    if not translation.get("units") and "links" not in translation["raw"]:
        return ""
    name = "translation:trace" if translation.get("units") else "translation:word"
    url = reverse(name, args=[context["request"].project.pk, translation["output"]])
    return f"{url}?line={line}&side={side}&word="


@register.simple_tag
def link_rows(rows: Iterable[dict[str, Any]], comparison: Comparison, output: Output) -> bool:
    """Add the links and findings to the rows on an output's own page. Gives whether it has any."""
    links = caught_up(comparison)
    if output not in links.outputs:
        return False
    for row in rows:
        add_links(links, row)
    return True


@register.simple_tag
def term_link(form: BrowseForm, terms: str, row: dict[str, Any]) -> str:
    """For a source sentence: the address of its words on the page of `terms`, up to the word's number."""
    return f"{terms}?{form.same_outputs}line={row['line']}&word=" if form.links.survey else ""


@register.filter
def nth(items: Sequence[object] | None, index: int) -> object:
    return items[index] if items else None


@register.filter
def join_words(tokens: Sequence[str]) -> str:
    """Unlike `join`, this leaves the words unescaped for the next filter."""
    return " ".join(tokens)
