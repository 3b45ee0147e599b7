"""One sentence pair as an SVG figure, the same on the page and in a paper."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from alignment.browser.wrapping import wrap
from workbench.core.charts.chart import ACCENT, GRID, INK, ORANGE, TEXT

FONT_SIZE = 15
GAP = 12  # the least space between words
LINES_HEIGHT = 110
BASELINES = FONT_SIZE + 1, LINES_HEIGHT - 6  # of the source and of the target, within a band
LINK_ENDS = FONT_SIZE + 8, LINES_HEIGHT - FONT_SIZE - 7
WRAP_WIDTH = 1100
BAND_GAP = 22
BAND_RULE = '<rect y="{}" width="{}" height="1" fill="{}"/>'
STRETCH = 1.25  # the most by which a band's words are spread to fill the width
STUB, STUB_FONT_SIZE = 10, 11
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


class DrawnWord(NamedTuple):
    text: str
    x: int
    y: int
    angle: int
    anchor: str


class LinkEnd(NamedTuple):
    """Where a word's links end."""

    x: int
    y: int
    band: int


class PairDrawing(NamedTuple):
    width: float
    height: float
    words: list[DrawnWord]
    shapes: list[SafeString]


def draw(pair: Mapping[str, Any], view: str, directions: Sequence[str], marked: str = "") -> SafeString:
    """`pair` is from `ShownLinks.pair`. The words equal to `marked` are bold."""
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


def _lines(pair: Mapping[str, Any], directions: Sequence[str]) -> PairDrawing:
    """Source above target. A long pair wraps into bands, and a link between bands becomes two stubs."""
    sides = pair["source"], pair["target"]
    widths = [[_width(word) + GAP for word in side] for side in sides]
    cells = [(link["source"], link["target"]) for link in pair["links"]]
    bands = wrap(widths[0], widths[1], cells, WRAP_WIDTH)
    filled = [sum(widths[side][span.start : span.stop]) for band in bands for side, span in enumerate(band)]
    width = max(filled) + GAP
    places: tuple[list[LinkEnd], list[LinkEnd]] = [], []
    words, shapes = [], []
    for number, band in enumerate(bands):
        top = number * (LINES_HEIGHT + BAND_GAP)
        if number:
            shapes.append(format_html(BAND_RULE, top - BAND_GAP // 2, round(width), GRID))
        # A short last band is not stretched, but starts where the source's reader does.
        own_width = min(width, STRETCH * max(filled[2 * number : 2 * number + 2]) + GAP)
        left = round(width - own_width) if directions[0] == "rtl" else 0
        for side, span in enumerate(band):
            own = sides[side][span.start : span.stop]
            centres = [left + x for x in _centres(own, own_width, directions[side])]
            for word, x in zip(own, centres, strict=True):
                words.append(DrawnWord(word, x, top + BASELINES[side], 0, "middle"))
                places[side].append(LinkEnd(x, top + LINK_ENDS[side], number))
    stubs = Counter[tuple[int, int]]()  # how many each word has so far, by its side and position
    for link in pair["links"]:
        ends = link["source"], link["target"]
        upper, lower = places[0][ends[0]], places[1][ends[1]]
        if upper.band == lower.band:
            shapes.append(_line(link, (upper.x, upper.y, lower.x, lower.y)))
            continue
        for side, place in enumerate((upper, lower)):
            shapes.append(_stub(link, place, side, sides[1 - side][ends[1 - side]], stubs[side, ends[side]]))
            stubs[side, ends[side]] += 1
    return PairDrawing(width, len(bands) * (LINES_HEIGHT + BAND_GAP) - BAND_GAP, words, shapes)


def _stub(link: Mapping[str, Any], place: LinkEnd, side: int, partner: str, earlier: int) -> SafeString:
    """A short line from a word to the name of its partner in another band, beyond any earlier names."""
    inwards = -1 if side else 1
    end = place.y + inwards * STUB
    middle = end + inwards * (STUB_FONT_SIZE // 2 + 2 + earlier * STUB_FONT_SIZE)
    return format_html(
        '{}<text x="{}" y="{}" text-anchor="middle" font-size="{}" font-style="italic" fill="{}">{}</text>',
        _line(link, (place.x, place.y, place.x, end)),
        place.x,
        middle + STUB_FONT_SIZE // 3,
        STUB_FONT_SIZE,
        STROKES[link["kind"]][0],
        NOT_XML.sub("\ufffd", partner),
    )


def _centres(words: Sequence[str], width: float, direction: str) -> list[int]:
    """Spread words over the width, in reading order."""
    widths = [_width(word) for word in words]
    gap = (width - sum(widths)) / max(1, len(words))
    ends = accumulate(each + gap for each in widths)
    centres = [end - (each + gap) / 2 for end, each in zip(ends, widths, strict=True)]
    return [round(width - x if direction == "rtl" else x) for x in centres]


def _matrix(pair: Mapping[str, Any], directions: Sequence[str]) -> PairDrawing:
    source, target = pair["source"], pair["target"]
    left, top = (round(max(map(_width, side), default=0)) + GAP for side in (source, target))
    width, height = CELL * len(target), CELL * len(source)
    xs = [left + CELL * column + CELL // 2 for column in range(len(target))][
        :: -1 if directions[1] == "rtl" else 1
    ]
    ys = [top + CELL * row + CELL // 2 for row in range(len(source))]
    words = [DrawnWord(word, left - 6, y + 5, 0, "end") for word, y in zip(source, ys, strict=True)]
    words += [DrawnWord(word, x + 5, top - 6, -70, "start") for word, x in zip(target, xs, strict=True)]
    grid = [f"M{left} {y}h{width}" for y in range(top, top + height + 1, CELL)]
    grid += [f"M{x} {top}v{height}" for x in range(left, left + width + 1, CELL)]
    shapes = [format_html('<path transform="translate(-.5,-.5)" d="{}" stroke="{}"/>', "".join(grid), GRID)]
    shapes += [_mark(link, xs[link["target"]], ys[link["source"]]) for link in pair["links"]]
    return PairDrawing(left + width + top * 0.35, top + height + 1, words, shapes)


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
