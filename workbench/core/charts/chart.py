"""What a chart shows. Any name, label or title may be a user's text.

scores = Series("BLEU", [Point(1, 20.5), Point(2, 21.0)])
Chart([Plot(Axis("Round", whole=True), Axis("BLEU"), [scores])])
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

# The light theme's colours, so that a saved chart stands alone. static/workbench/parts.css restyles them.
ACCENT = "#2458c5"
INK = "#565e6b"
GRID = "#dde1e7"
TEXT = "#1b2029"
ORANGE = "#d97706"
SERIES_COLOURS = (ACCENT, ORANGE, "#2a9d8f", "#9b5de5", "#d1495b", "#8d99ae", "#56b4e9")


@dataclass(frozen=True)
class Axis:
    title: str
    whole: bool = False  # ticks at whole numbers only
    includes: Sequence[float] = ()  # values to span even where no point lies, such as 0
    categories: Sequence[str] = ()  # named places, in place of numbers: a point gives its category's index


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    label: str = ""  # written beside the point, where it covers nothing
    interval: tuple[float, float] | None = None  # a bar along y
    tooltip: str = ""


@dataclass(frozen=True)
class Series:
    """Series of one name share a colour, a marker and a line of the legend. One with no name has no line."""

    name: str
    points: Sequence[Point]
    style: Literal["line", "steps", "dots"] = "line"  # a line has markers too, and steps have none
    colour: str = ""  # by default, the next of SERIES_COLOURS


@dataclass(frozen=True)
class Plot:
    x: Axis
    y: Axis
    series: Sequence[Series]
    width: int = 460  # pixels inside the axes
    height: int = 280


@dataclass(frozen=True)
class Bars:
    """A named bar for each value from 0 up. All the bars of a chart share one scale."""

    title: str
    measure: str  # what the values count
    values: Sequence[tuple[str, float]]
    digits: int = 1


@dataclass(frozen=True)
class Chart:
    """Panels in rows of `columns`, above one legend."""

    panels: Sequence[Plot | Bars]
    columns: int = 2
