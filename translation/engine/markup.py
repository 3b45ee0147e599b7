"""A raw sentence as HTML, for the server's pages and for reports that stand alone."""

from collections.abc import Collection, Mapping
from html import escape
from itertools import groupby
from typing import Any

from translation.engine.findings.settings import KINDS
from workbench.core.sentences import Sentence


def raw_of(sentence: Sentence) -> dict[str, Any]:
    """A whole sentence, as `sentence_html` takes it and as the API gives it."""
    return {"text": sentence.raw, "ranges": [(token.start, token.end) for token in sentence], "cut": False}


def sentence_html(
    raw: Mapping[str, Any], direction: str, marked: Collection[int] = (), link: str = "", ending: str = ""
) -> str:
    """`raw` has the `text` and its tokens' `ranges`. Neighbours among the `marked` tokens share one mark.

    With a `link`, each token leads to it with its own number at the end. `ending` is HTML to follow the text.
    If `raw` has `links` to the source, or none because it is the source, each token is an element that
    lighting.js can light. Any `findings` are underlined.
    """
    text, ranges, marked, address = raw["text"], raw["ranges"], set(marked), escape(link)
    kinds = {place: own["kind"] for own in raw.get("findings", ()) for place in range(*own["tokens"])}

    def gap(place: int) -> str:
        return escape(text[ranges[place - 1][1] if place else 0 : ranges[place][0]])

    def token(place: int) -> str:
        word = escape(text[ranges[place][0] : ranges[place][1]])
        if link:
            return f'<a href="{address}{place + 1}">{word}</a>'
        return f"<a>{word}</a>" if "links" in raw else word

    parts = []
    for (kind, is_marked), run in groupby(range(len(ranges)), lambda at: (kinds.get(at), at in marked)):
        first, *others = run
        inner = token(first) + "".join(gap(place) + token(place) for place in others)
        if is_marked:
            inner = f"<mark>{inner}</mark>"
        if kind:
            inner = f'<u class="likely" data-kind="{kind}" title="{KINDS[kind].label}">{inner}</u>'
        parts += [gap(first), inner]
    parts += [escape(text[ranges[-1][1] if ranges else 0 :]), ending]
    return f'<span class="sentence words" dir="{direction}"{_links_attribute(raw)}>{"".join(parts)}</span>'


def omissions_html(raw: Mapping[str, Any], direction: str, link: str = "") -> str:
    """The source words that an output has likely `omitted`. With a `link`, each leads there by its number."""
    items = []
    for own in raw.get("omitted", ()):
        start, stop = own["tokens"]
        words = f'<q dir="{direction}">{escape(own["text"])}</q>'
        words = f'<a href="{escape(link)}{start + 1}">{words}</a>' if link else words
        items.append(f'<li data-omitted="{start} {stop}">{KINDS[own["kind"]].label}: {words}</li>')
    return f'<ul class="said omitted">{"".join(items)}</ul>' if items else ""


def _links_attribute(raw: Mapping[str, Any]) -> str:
    if "links" not in raw:
        return ""
    if raw["links"] is None:
        return " data-source"
    pairs = " ".join(f"{source}-{target}" for source, target in raw["links"])
    return f' data-links="{pairs}"'
