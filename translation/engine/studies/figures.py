"""A report's figures. An axis is given as a field and its title.

A report stores each as a Vega-Lite specification, which readers can restyle for a paper with Vega's tools.
`chart_of` reads it back for our own pages and files.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from workbench.core.charts.chart import Axis, Chart, Plot, Point, Series
from workbench.core.charts.layout import Box, place_labels

Spec = dict[str, Any]
Points = Sequence[Mapping[str, Any]]

WIDTH, HEIGHT, PADDING = 460, 280, 28  # pixels
COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#777777"]  # Okabe and Ito's


def _axis(field: str, title: str) -> Spec:
    scale = {"zero": False, "nice": False, "padding": PADDING}
    return {"field": field, "type": "quantitative", "title": title, "scale": scale, "axis": {"tickCount": 5}}


def scatter(points: Points, x: tuple[str, str], y: tuple[str, str]) -> Spec:
    """Points that bear their `name`. Fields named as y's with _low and _high give each a bar."""
    bar = [field for field in (f"{y[0]}_low", f"{y[0]}_high") if field in points[0]]
    centres = np.column_stack((_pixels(points, [x[0]], WIDTH), -_pixels(points, [y[0], *bar], HEIGHT)))
    values = [
        {**place, **{field: point[field] for field in ("name", x[0], y[0], *bar)}}
        for point, place in zip(points, _place_labels(centres, [own["name"] for own in points]), strict=True)
    ]
    leader = {"type": "rule", "color": COLOURS[-1], "strokeWidth": 0.5, **_offsets("x2Offset", "y2Offset")}
    layers: list[Spec] = [
        {"mark": leader, "encoding": {"x2": {"field": x[0]}, "y2": {"field": y[0]}}},
        {"mark": {"type": "circle", "size": 60, "opacity": 1}},
        {"mark": {"type": "text", **_offsets("dx", "dy")}, "encoding": {"text": {"field": "name"}}},
    ]
    if bar:
        ends = {"y": _axis(bar[0], y[1]), "y2": {"field": bar[1]}}
        layers.insert(0, {"mark": {"type": "rule", "opacity": 0.5}, "encoding": ends})
    return _chart(values, {"x": _axis(*x), "y": _axis(*y)}, layers)


def _pixels(points: Points, fields: Sequence[str], length: int) -> np.ndarray:
    """Where the first field falls on an axis that spans all of them."""
    values = np.array([[point[field] for field in fields] for point in points], float)
    return (values[:, 0] - values.min()) / (np.ptp(values) or 1) * (length - 2 * PADDING)


def _offsets(*names: str) -> Spec:
    return {name: {"expr": f"datum.{name}"} for name in names}


def _place_labels(centres: np.ndarray, names: Sequence[str]) -> Iterator[dict[str, float]]:
    """Each label's offset, and that of the end of the line that leads to it."""
    area = Box(WIDTH / 2 - PADDING, PADDING - HEIGHT / 2, WIDTH, HEIGHT)
    for label in place_labels(centres.tolist(), names, area):
        offsets = (round(offset, 1) for offset in (*label.shift, *label.leader))
        yield dict(zip(("dx", "dy", "x2Offset", "y2Offset"), offsets, strict=True))


def lines(points: Points, x: tuple[str, str], y: tuple[str, str]) -> Spec:
    """A line for each `name`, told apart by colour and by the shape of its points."""
    series = {"field": "name", "type": "nominal", "title": None}
    names = list(dict.fromkeys(point["name"] for point in points))
    colour = {**series, "scale": {"domain": names, "range": COLOURS}}
    point = {"type": "point", "filled": True, "size": 70, "opacity": 1}
    layers: list[Spec] = [
        {"mark": "line"},
        {"mark": point, "encoding": {"shape": {**series, "scale": {"domain": names}}}},
    ]
    return _chart(points, {"x": _axis(*x), "y": _axis(*y), "color": colour}, layers)


def _chart(values: Points, encoding: Spec, layers: list[Spec]) -> Spec:
    return {
        "width": WIDTH,
        "height": HEIGHT,
        "data": {"values": values},
        "encoding": encoding,
        "layer": layers,
    }


def beside(*specs: Spec) -> Spec:
    return {"hconcat": list(specs), "spacing": 40}


def chart_of(spec: Spec) -> Chart:
    """The chart that `scatter`, `lines` or `beside` specified."""
    return Chart([_plot_of(panel) for panel in spec.get("hconcat", [spec])])


def _plot_of(spec: Spec) -> Plot:
    x, y = spec["encoding"]["x"], spec["encoding"]["y"]
    rows = [row for row in spec["data"]["values"] if None not in (row[x["field"]], row[y["field"]])]

    def point(row: Mapping[str, Any], label: str = "") -> Point:
        low, high = row.get(f"{y['field']}_low"), row.get(f"{y['field']}_high")
        interval = None if low is None or high is None else (low, high)
        return Point(row[x["field"]], row[y["field"]], label, interval)

    if "color" in spec["encoding"]:
        names = dict.fromkeys(row["name"] for row in rows)
        series = [Series(name, [point(row) for row in rows if row["name"] == name]) for name in names]
    else:
        series = [Series("", [point(row, row["name"]) for row in rows], "dots")]
    across, up = (
        Axis(axis["title"], whole=all(isinstance(row[axis["field"]], int) for row in rows)) for axis in (x, y)
    )
    return Plot(across, up, series, WIDTH, HEIGHT)
