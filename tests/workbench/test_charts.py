from itertools import combinations

import pytest
from lxml import etree

from workbench.core.charts.chart import Axis, Bars, Chart, Plot, Point, Series
from workbench.core.charts.files import as_pdf, as_svg
from workbench.core.charts.layout import AxisScale, Box, lay_out
from workbench.core.charts.shapes import FONT_SIZE, TextShape, text_width

LONG = [f"transformer-big.backtranslated.finetuned-on-news.checkpoint-average.beam{n}" for n in (4, 5)]
NAMES = [*LONG, "非常に長いシステムの名前" * 4, "a"]
CHARTS = {
    "bars": Chart([Bars(name, "Errors", [(own, 1234.5) for own in NAMES]) for name in NAMES]),
    "legend": Chart([Plot(Axis("x"), Axis("y"), [Series(name, [Point(1, 2)]) for name in NAMES])]),
    "categories": Chart([Plot(Axis("x", categories=["0–9", "100 to 1,000 and more", "x"]), Axis("y"), [])]),
    "labels": Chart([Plot(Axis("x"), Axis("y"), [Series("", [Point(1, 1, f"NB{n}") for n in range(12)])])]),
}


def text_boxes(drawing, left=0, top=0):
    for shape in drawing.shapes:
        if isinstance(shape, TextShape) and not shape.upwards:
            width = text_width(shape.text)
            shift = {"start": width / 2, "middle": 0, "end": -width / 2}[shape.anchor]
            yield Box(left + shape.x + shift, top + shape.y, width, FONT_SIZE)
    for (x, y), part in drawing.parts:
        yield from text_boxes(part, left + x, top + y)


def written(chart):
    return "".join(etree.fromstring(as_svg(chart)).itertext())


@pytest.mark.parametrize("name", CHARTS)
def test_no_text_covers_another_or_leaves_the_chart(name):
    drawing = lay_out(CHARTS[name])
    boxes = list(text_boxes(drawing))
    whole = Box(drawing.width / 2, drawing.height / 2, drawing.width, drawing.height)
    assert all(map(whole.holds, boxes))
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


@pytest.mark.parametrize("name", ["bars", "legend"])
def test_long_names_are_written_whole(name):
    assert all(own in written(CHARTS[name]) for own in NAMES)


def test_names_stay_text():
    name = "<script>&'$x^2$\"\x01"
    chart = Chart([Plot(Axis(name), Axis(name), [Series(name, [Point(0, 0, name, tooltip=name)])])])
    assert written(chart).count(name[:-1]) == 5
    assert "style" not in as_svg(chart)


@pytest.mark.parametrize(
    ("axis", "values", "labels"),
    [
        (Axis(""), [0.3, 0.7], ["0.3", "0.4", "0.5", "0.6", "0.7"]),
        (Axis("", whole=True), [1, 2], ["1", "2"]),
        (Axis("", includes=[0]), [41_000], ["0", "10,000", "20,000", "30,000", "40,000"]),
        (Axis(""), [5], ["4.0", "4.5", "5.0", "5.5", "6.0"]),
    ],
)
def test_ticks_fall_on_round_numbers(axis, values, labels):
    assert [label for _, label in AxisScale(axis, values, 0, 300).ticks()] == labels


def test_a_pdf_embeds_its_font():
    pdf = as_pdf(CHARTS["labels"])
    assert pdf.startswith(b"%PDF") and b"/FontFile2" in pdf and b"Times" not in pdf
