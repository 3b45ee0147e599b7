"""One sentence pair as an SVG figure, the same on the page and in a paper."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from workbench.core.charts.chart import ACCENT, GRID, INK, ORANGE, TEXT

FONT_SIZE = 15
GAP = 12  # the least space between words
LINES_HEIGHT = 110
CELL = 19
NOT_XML = re.compile("[\x00-\x1f\ufffe\uffff]")
FIGURE = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" stroke-linecap="round" '
    'viewBox="0 0 {width} {height}" role="group" aria-label="Links of line {line}" font-family="sans-serif">'
    f'{{links}}<g fill="{TEXT}" font-size="{FONT_SIZE}">{{words}}</g></svg>'
)

# Kinds differ in dashes and shape as well as in colour.
STROKES = {
    "sure": (INK, 1.3, "none"),
    "possible": (INK, 1.0, "1 4"),
    "first": (ACCENT, 2.6, "none"),
    "second": (ORANGE, 2.2, "6 4"),
}
MARKS = {
    "sure": (INK, INK, "M-7-7h14v14h-14z"),
    "possible": ("none", INK, "M-6-6h12v12h-12z"),
    "first": ("none", ACCENT, "M-6-6l12 12m0-12l-12 12"),
    "second": ("none", ORANGE, "M-6 0a6 6 0 1 0 12 0a6 6 0 1 0-12 0"),
}


def draw(pair: Mapping[str, Any], view: str, directions: Sequence[str], marked: str = "") -> SafeString:
    """`pair` is a `Comparison`'s. The words equal to `marked` are bold."""
    figure = _matrix if view == "matrix" else _lines
    width, height, words, shapes = figure(pair, directions)
    texts = format_html_join(
        "",
        '<text transform="translate({},{}) rotate({})" text-anchor="{}" font-weight="{}">{}</text>',
        ((*place, _weight(word, marked), NOT_XML.sub("\ufffd", word)) for word, *place in words),
    )
    links = format_html_join("", "{}", zip(shapes))
    return format_html(
        FIGURE, width=round(width), height=round(height), line=pair["line"], links=links, words=texts
    )


def sample(kind: str, view: str) -> SafeString:
    """A kind of link, for the legend."""
    link = {"kind": kind, "confidence": None}
    shape = _mark(link, 14, 8) if view == "matrix" else _line(link, (1, 8, 27, 8))
    return format_html('<svg width="28" height="16" aria-hidden="true">{}</svg>', shape)


def _lines(
    pair: Mapping[str, Any], directions: Sequence[str]
) -> tuple[float, float, list[Any], list[SafeString]]:
    sides = pair["source"], pair["target"]
    width = max(sum(_width(word) + GAP for word in side) for side in sides) + GAP
    top, bottom = (
        _centres(side, width, direction) for side, direction in zip(sides, directions, strict=True)
    )
    words = [(word, x, FONT_SIZE + 1, 0, "middle") for word, x in zip(sides[0], top, strict=True)]
    words += [(word, x, LINES_HEIGHT - 6, 0, "middle") for word, x in zip(sides[1], bottom, strict=True)]
    ends = FONT_SIZE + 8, LINES_HEIGHT - FONT_SIZE - 7
    shapes = [
        _line(link, (top[link["source"]], ends[0], bottom[link["target"]], ends[1])) for link in pair["links"]
    ]
    return width, LINES_HEIGHT, words, shapes


def _centres(words: Sequence[str], width: float, direction: str) -> list[int]:
    """Spread words over the width, in reading order."""
    widths = [_width(word) for word in words]
    gap = (width - sum(widths)) / max(1, len(words))
    ends = accumulate(each + gap for each in widths)
    centres = [end - (each + gap) / 2 for end, each in zip(ends, widths, strict=True)]
    return [round(width - x if direction == "rtl" else x) for x in centres]


def _matrix(
    pair: Mapping[str, Any], directions: Sequence[str]
) -> tuple[float, float, list[Any], list[SafeString]]:
    source, target = pair["source"], pair["target"]
    left, top = (round(max(map(_width, side), default=0)) + GAP for side in (source, target))
    width, height = CELL * len(target), CELL * len(source)
    xs = [left + CELL * column + CELL // 2 for column in range(len(target))][
        :: -1 if directions[1] == "rtl" else 1
    ]
    ys = [top + CELL * row + CELL // 2 for row in range(len(source))]
    words = [(word, left - 6, y + 5, 0, "end") for word, y in zip(source, ys, strict=True)]
    words += [(word, x + 5, top - 6, -70, "start") for word, x in zip(target, xs, strict=True)]
    grid = [f"M{left} {y}h{width}" for y in range(top, top + height + 1, CELL)]
    grid += [f"M{x} {top}v{height}" for x in range(left, left + width + 1, CELL)]
    shapes = [format_html('<path transform="translate(-.5,-.5)" d="{}" stroke="{}"/>', "".join(grid), GRID)]
    shapes += [_mark(link, xs[link["target"]], ys[link["source"]]) for link in pair["links"]]
    return left + width + top * 0.35, top + height + 1, words, shapes


def _line(link: Mapping[str, Any], ends: tuple[int, int, int, int]) -> SafeString:
    markup = '<path class="{}" d="M{} {}L{} {}" stroke="{}" stroke-width="{}" stroke-dasharray="{}">{}</path>'
    return format_html(markup, link["kind"], *ends, *STROKES[link["kind"]], _title(link))


def _mark(link: Mapping[str, Any], x: int, y: int) -> SafeString:
    markup = '<path transform="translate({},{})" fill="{}" stroke="{}" stroke-width="2" d="{}">{}</path>'
    return format_html(markup, x, y, *MARKS[link["kind"]], _title(link))


def _title(link: Mapping[str, Any]) -> str:
    confidence = link["confidence"]
    return "" if confidence is None else format_html("<title>Confidence {}</title>", f"{confidence:.2f}")


def _weight(word: str, marked: str) -> str:
    return "bold" if word.casefold() == marked.casefold() else "normal"


def _width(word: str) -> float:
    """An estimate for any sans-serif font. Words are centred, so an error moves no link."""
    return FONT_SIZE * sum(map(_letter_width, word))


def _letter_width(letter: str) -> float:
    if unicodedata.combining(letter):
        return 0
    if unicodedata.east_asian_width(letter) in "WF":
        return 1
    return 0.33 if letter in "iíjlftr.,:;'!|" else 0.8 if letter in "mw" or letter.isupper() else 0.58
