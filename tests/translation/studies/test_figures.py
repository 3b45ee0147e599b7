from translation.engine.studies.figures import beside, chart_of, lines, scatter
from workbench.core.charts.chart import Point


def test_a_stored_figure_reads_back_with_its_labels_bars_and_lines():
    rows = [
        {"name": "F1", "links": 10, "bleu": 20.5, "bleu_low": 20.0, "bleu_high": 21.0},
        {"name": "NB1", "links": 12, "bleu": 22.0, "bleu_low": 21.5, "bleu_high": 22.5},
    ]
    axes = ("links", "Links"), ("bleu", "BLEU")
    dots, curves = chart_of(beside(scatter(rows, *axes), lines(rows, *axes))).panels
    assert dots.series[0].points == [Point(10, 20.5, "F1", (20, 21)), Point(12, 22, "NB1", (21.5, 22.5))]
    assert (dots.x.title, dots.x.whole, dots.y.whole) == ("Links", True, False)
    assert [series.name for series in curves.series] == ["F1", "NB1"]
