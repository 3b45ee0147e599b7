"""A report's figures, as Vega-Lite specifications. An axis is given as a field and its title."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

Spec = dict[str, Any]
Points = Sequence[Mapping[str, Any]]

WIDTH, HEIGHT, PADDING = 460, 280, 28  # pixels
LETTER_WIDTH, LABEL_HEIGHT, DOT = 7.5, 12, 15
GAPS = (8, 20, 32, 44)  # from a point to its label, in the order tried. After the first, a line joins them
DIRECTIONS = [(1, 0), (-1, 0), (0, -1), (0, 1), (0.7, -0.7), (-0.7, 0.7), (0.7, 0.7), (-0.7, -0.7)]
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
    """Each label's nearest place that covers no point or label, and the end of the line that leads to it."""
    taken = [(centre, np.array([DOT, DOT])) for centre in centres]
    for centre, name in zip(centres, names, strict=True):
        size = np.array([LETTER_WIDTH * len(name), LABEL_HEIGHT])
        for gap, direction in product(GAPS, np.array(DIRECTIONS)):
            shift = gap * direction + np.sign(direction) * size / 2
            if all((np.abs(centre + shift - other) >= (size + room) / 2).any() for other, room in taken):
                break
        taken.append((centre + shift, size))
        place = np.append(shift, gap * direction * (gap > GAPS[0])).round(1).tolist()
        yield dict(zip(("dx", "dy", "x2Offset", "y2Offset"), place, strict=True))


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
