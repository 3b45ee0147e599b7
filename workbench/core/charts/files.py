"""A chart as SVG or as PDF."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from typing import TYPE_CHECKING

from workbench.core.charts.chart import Chart
from workbench.core.charts.layout import lay_out
from workbench.core.charts.shapes import FONT_SIZE, Drawing, Line, Place, Polygon, TextShape

if TYPE_CHECKING:
    from reportlab.graphics.shapes import Group

BASELINE = 0.35 * FONT_SIZE  # how far it lies below the middle of a line
NOT_IN_XML = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
PDF_FONTS = {False: "Vera", True: "VeraBd"}  # by boldness. They come with ReportLab


def as_svg(chart: Chart) -> str:
    """It has no `style`, which the pages' content security policy forbids, and its text stays text."""
    drawing = lay_out(chart)
    width, height = round(drawing.width), round(drawing.height)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="{FONT_SIZE}">'
        f"{''.join(_elements(drawing))}</svg>"
    )


def _elements(drawing: Drawing) -> Iterator[str]:
    for shape in drawing.shapes:
        if isinstance(shape, Line):
            stroke = f'stroke="{shape.colour}" stroke-width="{shape.width}" stroke-linejoin="round"'
            yield f'<polyline points="{_listed(shape.places)}" fill="none" {stroke}/>'
        elif isinstance(shape, Polygon):
            tooltip = f"<title>{_escaped(shape.tooltip)}</title>" if shape.tooltip else ""
            yield f'<polygon points="{_listed(shape.places)}" fill="{shape.colour}">{tooltip}</polygon>'
        else:
            yield _text_element(shape)
    for (x, y), part in drawing.parts:
        yield f'<g transform="translate({x:.0f} {y:.0f})">{"".join(_elements(part))}</g>'


def _text_element(text: TextShape) -> str:
    place = f'x="{text.x:.1f}" y="{text.y + BASELINE:.1f}" text-anchor="{text.anchor}"'
    turn = f' transform="rotate(-90 {text.x:.1f} {text.y:.1f})"' if text.upwards else ""
    weight = ' font-weight="bold"' if text.bold else ""
    return f'<text {place} fill="{text.colour}"{turn}{weight}>{_escaped(text.text)}</text>'


def _listed(places: Sequence[Place]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in places)


def _escaped(text: str) -> str:
    return escape(NOT_IN_XML.sub(" ", text))


def as_pdf(chart: Chart) -> bytes:
    """One page of the chart's size, with its font embedded as publishers ask. That font is Western Latin."""
    from reportlab.graphics import renderPDF, shapes  # most processes never need them
    from reportlab.pdfbase import pdfmetrics, ttfonts

    for font in set(PDF_FONTS.values()) - set(pdfmetrics.getRegisteredFontNames()):
        pdfmetrics.registerFont(ttfonts.TTFont(font, f"{font}.ttf"))
    drawing = lay_out(chart)
    page = shapes.Drawing(drawing.width, drawing.height, _pdf_group(drawing, (0, -drawing.height)))
    page.initialFontName = PDF_FONTS[False]
    return renderPDF.drawToString(page)


def _pdf_group(drawing: Drawing, corner: Place) -> "Group":
    """In a PDF, y grows upwards, so each y changes its sign."""
    from reportlab.graphics import shapes
    from reportlab.lib.colors import HexColor

    group = shapes.Group()
    group.translate(corner[0], -corner[1])
    for shape in drawing.shapes:
        colour = HexColor(shape.colour)
        if isinstance(shape, TextShape):
            font = {"fontName": PDF_FONTS[shape.bold], "fontSize": FONT_SIZE, "fillColor": colour}
            text = shapes.Group(shapes.String(0, -BASELINE, shape.text, textAnchor=shape.anchor, **font))
            text.translate(shape.x, -shape.y)
            text.rotate(90 if shape.upwards else 0)
            group.add(text)
        elif numbers := [number for x, y in shape.places for number in (x, -y)]:
            if isinstance(shape, Line):
                group.add(shapes.PolyLine(numbers, strokeColor=colour, strokeWidth=shape.width))
            else:
                group.add(shapes.Polygon(numbers, fillColor=colour, strokeColor=None))
    for place, part in drawing.parts:
        group.add(_pdf_group(part, place))
    return group
