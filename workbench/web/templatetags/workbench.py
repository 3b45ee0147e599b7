"""Tags and filters that every template has."""

import html
import json
from collections.abc import Iterable, Mapping
from typing import Any

from django import forms, template
from django.templatetags.static import do_static
from django.urls import reverse
from django.utils.html import format_html
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.safestring import SafeString, mark_safe

from workbench.core.records import Record
from workbench.web import command_line
from workbench.web.forms import label_of

# By the first part of an address in a project. Other pages belong to the tab of their app's index.
OWN_TABS = {"people": "projects:people", "studies": "translation:studies"}

register = template.Library()
register.tag("static", do_static)
register.simple_tag(command_line.command)
register.simple_tag(command_line.signin_command)


@register.simple_tag
def sentence(tokens: Iterable[str], direction: str) -> SafeString:
    """Tokens in reading order, each isolated so that no digit or bracket moves to its neighbour."""
    turned = ' dir="rtl"' * (direction == "rtl")  # a bracket alone would be taken as left to right
    marked = (("" if any(map(str.isalnum, token)) else turned, html.escape(token)) for token in tokens)
    # format_html_join is slow for each token, and a page has thousands of tokens.
    words = mark_safe(" ".join(f"<bdi{attribute}>{text}</bdi>" for attribute, text in marked))
    return format_html('<span class="sentence" dir="{}">{}</span>', direction, words)


@register.filter
def duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    if seconds < 90:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    minutes = round(seconds / 60)
    return f"{minutes} min" if minutes < 90 else f"{minutes // 60} h {minutes % 60} min"


@register.filter
def get(mapping: Mapping[Any, Any], key: Any) -> Any:
    return mapping.get(key)


@register.filter
def label(name: str) -> str:
    return label_of(str(name))


@register.filter
def shown_when(field: forms.BoundField) -> str:
    """The condition under which static/workbench/pages.js shows a field, as JSON."""
    condition = getattr(field.form, "shown_when", {}).get(field.name)
    return json.dumps(condition) if condition else ""


@register.filter
def lacks_choices(field: forms.BoundField) -> bool:
    """Whether one of the project's things must be chosen here, and it has none."""
    choice = field.field
    if not isinstance(choice, forms.ModelChoiceField) or choice.queryset is None:
        return False
    return choice.required and not choice.queryset.exists()


@register.simple_tag(takes_context=True)
def tab(context: template.Context, url_name: str, text: str) -> SafeString:
    """A link to a section of the project, marked when the page belongs to it."""
    request = context["request"]
    url = reverse(url_name, args=[request.project.pk])
    app, section = request.resolver_match.namespace, request.path.split("/")[3]
    current = url_name == OWN_TABS.get(section, f"{app}:index")
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, "page" if current else "false", text)


@register.simple_tag(takes_context=True)
def previous_page(context: template.Context) -> str:
    """The page of this site that the person came from, or else the home page."""
    request = context.get("request")  # the page of a server fault has none
    address = request.headers.get("Referer", "") if request else ""
    hosts = {request.headers.get("Host", "")} if request else set()
    return address if url_has_allowed_host_and_scheme(address, hosts) else reverse("projects:home")


@register.filter
def entries(value: Any) -> list[tuple[str, Any]]:
    """A record's items. `record.items` in a template would find a key of that name first."""
    if isinstance(value, Record):
        value = value.to_json()
    return list(value.items()) if isinstance(value, Mapping) else []


@register.filter
def plain(value: Any) -> str:
    """A record's value as people read it."""
    if isinstance(value, list):
        return ", ".join(map(plain, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 1000 else f"{value:,.0f}"
    return "–" if value in (None, "", {}) else str(value)
