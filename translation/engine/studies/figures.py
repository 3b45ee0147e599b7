"""A report's figures, as Vega-Lite specifications. An axis is given as a field and its title."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

Spec = dict[str, Any]
Points = Sequence[Mapping[str, Any]]

WIDTH, HEIGHT, PADDING = 460, 280, 28  # pixels
LABEL_WIDTH, LABEL_HEIGHT = 32, 12
COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#777777"]  # Okabe and Ito's


def _axis(field: str, title: str) -> Spec:
    scale = {"zero": False, "nice": False, "padding": PADDING}
    return {"field": field, "type": "quantitative", "title": title, "scale": scale, "axis": {"tickCount": 5}}


def scatter(points: Points, x: tuple[str, str], y: tuple[str, str]) -> Spec:
    """Points that bear their `name`. Fields named as y's with _low and _high give each a bar."""
    bar = [field for field in (f"{y[0]}_low", f"{y[0]}_high") if field in points[0]]
    shifts = _label_shifts(_pixels(points, [x[0]], WIDTH), -_pixels(points, [y[0], *bar], HEIGHT))
    values = [
        {"shift": shift, **{field: point[field] for field in ("name", x[0], y[0], *bar)}}
        for point, shift in zip(points, shifts, strict=True)
    ]
    label = {"type": "text", "align": "left", "dx": 7, "dy": {"expr": "datum.shift"}}
    layers: list[Spec] = [
        {"mark": {"type": "circle", "size": 60, "opacity": 1}},
        {"mark": label, "encoding": {"text": {"field": "name"}}},
    ]
    if bar:
        ends = {"y": _axis(bar[0], y[1]), "y2": {"field": bar[1]}}
        layers.insert(0, {"mark": {"type": "rule", "opacity": 0.5}, "encoding": ends})
    return _chart(values, {"x": _axis(*x), "y": _axis(*y)}, layers)


def _pixels(points: Points, fields: Sequence[str], length: int) -> np.ndarray:
    """Where the first field falls on an axis that spans all of them."""
    values = np.array([[point[field] for field in fields] for point in points], float)
    return (values[:, 0] - values.min()) / (np.ptp(values) or 1) * (length - 2 * PADDING)


def _label_shifts(xs: np.ndarray, ys: np.ndarray) -> list[float]:
    """How far down to move each label, so that close ones stand in their points' order without touching."""
    placed = np.full(len(ys), -np.inf)
    for point in np.argsort(ys, kind="stable"):
        above = placed[np.abs(xs - xs[point]) < LABEL_WIDTH].max()
        placed[point] = max(ys[point], above + LABEL_HEIGHT)
    return (placed - ys).round(1).tolist()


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
