"""A report's figures, as Vega-Lite specifications."""

from collections.abc import Mapping, Sequence
from typing import Any

Spec = dict[str, Any]
SIZE = {"width": 400, "height": 260}


def _axis(field: str, title: str) -> Spec:
    scale = {"zero": False, "padding": 24}
    return {"field": field, "type": "quantitative", "title": title, "scale": scale, "axis": {"tickCount": 5}}


def scatter(points: Sequence[Mapping[str, Any]], x: tuple[str, str], y: tuple[str, str]) -> Spec:
    """Points that bear their `name`. An axis is a field and its title. `low` and `high` fields give a bar."""
    fields = {"name", x[0], y[0], f"{y[0]}_low", f"{y[0]}_high"}
    values = [{field: point[field] for field in point if field in fields} for point in points]
    layers: list[Spec] = [
        {"mark": {"type": "circle", "size": 60, "opacity": 1}},
        {
            "mark": {"type": "text", "align": "left", "dx": 6, "dy": -6},
            "encoding": {"text": {"field": "name"}},
        },
    ]
    if f"{y[0]}_low" in values[0]:
        ends = {"y": _axis(f"{y[0]}_low", y[1]), "y2": {"field": f"{y[0]}_high"}}
        layers.insert(0, {"mark": {"type": "rule", "opacity": 0.5}, "encoding": ends})
    return {**SIZE, "data": {"values": values}, "encoding": {"x": _axis(*x), "y": _axis(*y)}, "layer": layers}


def lines(points: Sequence[Mapping[str, Any]], x: tuple[str, str], y: tuple[str, str]) -> Spec:
    """A line for each `name`, told apart by colour and by the shape of its points."""
    series = {"field": "name", "type": "nominal", "title": None, "sort": None}
    return {
        **SIZE,
        "data": {"values": list(points)},
        "encoding": {"x": _axis(*x), "y": _axis(*y), "color": series},
        "layer": [
            {"mark": "line"},
            {
                "mark": {"type": "point", "filled": True, "size": 70, "opacity": 1},
                "encoding": {"shape": series},
            },
        ],
    }


def beside(*specs: Spec) -> Spec:
    return {"hconcat": list(specs), "spacing": 40}
