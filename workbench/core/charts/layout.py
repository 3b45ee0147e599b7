"""Where everything in a chart goes."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

from workbench.core.charts.chart import (
    ACCENT,
    GRID,
    INK,
    SERIES_COLOURS,
    TEXT,
    Axis,
    Bars,
    Chart,
    Plot,
    Series,
)
from workbench.core.charts.shapes import (
    LINE_HEIGHT,
    Drawing,
    Line,
    Place,
    Polygon,
    TextShape,
    text_width,
    wrapped,
)

MARGIN, PANEL_GAP = 6, 28
INSET, LABELLED_INSET = 12, 28  # from an axis's end to the outermost point
PIXELS_PER_TICK, FEWEST_STEPS = 60, 6  # before a step is rounded up
BAR_LENGTH, BAR_THICKNESS, BAR_NAME_WIDTH = 150, 14, 190
MARKER_RADIUS = 4.5
# Regular polygons: the number of corners, and the angle of the first.
MARKERS = ((12, 0), (4, 45), (3, -90), (4, 0), (3, 90), (3, 0), (3, 180))
LABEL_GAPS = range(8, 130, 12)  # from a point to its label, as tried. After the first, a line joins them
LABEL_DIRECTIONS = [(1, 0), (-1, 0), (0, -1), (0, 1), (0.7, -0.7), (-0.7, 0.7), (0.7, 0.7), (-0.7, -0.7)]


class Look(NamedTuple):
    """How a series is told from the others, by shape as well as by colour."""

    colour: str
    marker: tuple[int, int]

    def mark(self, place: Place, tooltip: str = "") -> Polygon:
        corners, first = self.marker
        radius = MARKER_RADIUS * (0.8 if corners > 4 else 1.1)  # so that all look equally large
        angles = (math.radians(first + 360 * corner / corners) for corner in range(corners))
        outline = [(place[0] + radius * math.cos(own), place[1] + radius * math.sin(own)) for own in angles]
        return Polygon(outline, self.colour, tooltip)


class AxisScale:
    """Maps an axis's values to pixels, with the lowest at `start` and the highest at `end`."""

    def __init__(self, axis: Axis, values: Sequence[float], start: float, end: float) -> None:
        self.axis, self.start, self.end = axis, start, end
        spanned = [0, len(axis.categories) - 1] if axis.categories else [*values, *axis.includes] or [0]
        self.low, self.high = min(spanned), max(spanned)
        if math.isclose(self.low, self.high, abs_tol=1e-9):
            self.low, self.high = self.low - 1, self.high + 1

    def __call__(self, value: float) -> float:
        return self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start)

    def ticks(self) -> list[tuple[float, str]]:
        """The pixel and the label of each tick. Steps are 1, 2 or 5 times a power of ten."""
        if self.axis.categories:
            return [(self(index), name) for index, name in enumerate(self.axis.categories)]
        wanted = max(FEWEST_STEPS, abs(self.end - self.start) / PIXELS_PER_TICK)
        least = max((self.high - self.low) / wanted, 1 if self.axis.whole else 0)
        power = 10.0 ** math.floor(math.log10(least))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
        digits = max(0, -math.floor(math.log10(step) + 1e-9))
        numbers = range(math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9) + 1)
        return [(self(number * step), f"{number * step:,.{digits}f}") for number in numbers]


def lay_out(chart: Chart) -> Drawing:
    series = [own for panel in chart.panels if isinstance(panel, Plot) for own in panel.series]
    looks = _looks(series)
    longest_bar = max(
        (value for panel in chart.panels if isinstance(panel, Bars) for _, value in panel.values), default=0
    )
    panels = [
        _plot(panel, looks) if isinstance(panel, Plot) else _bars(panel, longest_bar or 1)
        for panel in chart.panels
    ]
    cell_width = max((panel.width for panel in panels), default=0) + PANEL_GAP
    width = max(0, cell_width * min(chart.columns, len(panels)) - PANEL_GAP)
    parts: list[tuple[Place, Drawing]] = []
    top: float = MARGIN
    for first in range(0, len(panels), chart.columns):
        row = panels[first : first + chart.columns]
        parts += [((MARGIN + column * cell_width, top), panel) for column, panel in enumerate(row)]
        top += max(panel.height for panel in row) + PANEL_GAP / 2
    legend = _legend({own.name: looks[own.name, own.colour] for own in series if own.name}, width)
    return Drawing(width + 2 * MARGIN, top + legend.height, parts=[*parts, ((MARGIN, top), legend)])


def _looks(series: Sequence[Series]) -> dict[tuple[str, str], Look]:
    """By each series's name and chosen colour. Past the last colour, colours and markers pair up anew."""
    names = list(dict.fromkeys(own.name for own in series if own.name))
    looks = {}
    for own in series:
        turn, index = divmod(names.index(own.name) if own.name else 0, len(SERIES_COLOURS))
        marker = MARKERS[(index + turn) % len(MARKERS)]
        looks[own.name, own.colour] = Look(own.colour or SERIES_COLOURS[index], marker)
    return looks


def _legend(looks: dict[str, Look], width: float) -> Drawing:
    """Names side by side while they fit, and then on further lines."""
    legend, left, top = Drawing(width, 0), 0.0, 0.0
    for name, look in looks.items():
        lines = wrapped(name, width - 20)
        needed = 16 + max(map(text_width, lines))
        if left and left + needed > width:
            left, top = 0, legend.height
        legend.shapes.append(look.mark((left + 5, top + LINE_HEIGHT / 2)))
        for number, line in enumerate(lines):
            legend.shapes.append(TextShape(left + 16, top + (number + 0.5) * LINE_HEIGHT, line, "start"))
        left += needed + 16
        legend.height = max(legend.height, top + len(lines) * LINE_HEIGHT + 4)
    return legend


def _bars(panel: Bars, longest: float) -> Drawing:
    names = [wrapped(name, BAR_NAME_WIDTH) for name, _ in panel.values]
    left = max((text_width(line) for lines in names for line in lines), default=0) + 8
    width = left + BAR_LENGTH + 6 + text_width(f"{longest:,.{panel.digits}f}")
    drawing, top = Drawing(width, 0), 0.0
    for line in wrapped(panel.title, width * 0.85):  # bold letters are wider
        drawing.shapes.append(TextShape(0, top + LINE_HEIGHT / 2, line, "start", TEXT, bold=True))
        top += LINE_HEIGHT
    first_top = top = top + 4
    for lines, (_, value) in zip(names, panel.values, strict=True):
        height = len(lines) * LINE_HEIGHT + 7
        middle, right = top + height / 2, left + BAR_LENGTH * value / longest
        for number, line in enumerate(lines):
            drawing.shapes.append(
                TextShape(left - 8, middle + (number - (len(lines) - 1) / 2) * LINE_HEIGHT, line, "end")
            )
        upper, lower = middle - BAR_THICKNESS / 2, middle + BAR_THICKNESS / 2
        drawing.shapes.append(Polygon([(left, upper), (right, upper), (right, lower), (left, lower)], ACCENT))
        drawing.shapes.append(TextShape(right + 5, middle, f"{value:,.{panel.digits}f}", "start", TEXT))
        top += height
    drawing.shapes.append(Line([(left, first_top), (left, top)], GRID))
    drawing.shapes.append(TextShape(left, top + LINE_HEIGHT * 0.7, panel.measure, "start"))
    drawing.height = top + LINE_HEIGHT * 1.5
    return drawing


def _plot(plot: Plot, looks: dict[tuple[str, str], Look]) -> Drawing:
    points = [point for own in plot.series for point in own.points]
    inset = LABELLED_INSET if plot.x.categories or any(point.label for point in points) else INSET
    heights = [value for point in points for value in (point.y, *(point.interval or ()))]
    y = AxisScale(plot.y, heights, plot.height - inset, inset)
    left = 2 * LINE_HEIGHT + max((text_width(label) for _, label in y.ticks()), default=0)
    x = AxisScale(plot.x, [point.x for point in points], left + inset, left + plot.width - inset)
    drawing = _axes(plot, x, y, left)
    for own in plot.series:
        drawing.shapes.extend(_series(own, looks[own.name, own.colour], x, y))
    places = [(x(point.x), y(point.y)) for point in points]
    area = Box(left + plot.width / 2, plot.height / 2, plot.width, plot.height)
    bars = [
        Box(x(point.x), y(sum(ends) / 2), 2, abs(y(ends[0]) - y(ends[1])))
        for point in points
        if (ends := point.interval)
    ]
    labels = place_labels(places, [point.label for point in points], area, bars)
    for point, (across, down), label in zip(points, places, labels, strict=True):
        if point.label and label.leader != (0, 0):
            drawing.shapes.append(
                Line([(across, down), (across + label.leader[0], down + label.leader[1])], INK, 0.5)
            )
        if point.label:
            drawing.shapes.append(TextShape(across + label.shift[0], down + label.shift[1], point.label))
    return drawing


def _axes(plot: Plot, x: AxisScale, y: AxisScale, left: float) -> Drawing:
    """The grid, its labels and the axes' titles."""
    right, bottom = left + plot.width, plot.height
    shapes: list[Line | Polygon | TextShape] = [Line([(left, 0), (left, bottom), (right, bottom)], GRID)]
    for down, label in y.ticks():
        shapes += [Line([(left, down), (right, down)], GRID), TextShape(left - 6, down, label, "end")]
    ticks, depth = x.ticks(), 1
    room = min((after - before for (before, _), (after, _) in pairwise(ticks)), default=plot.width)
    for across, label in ticks:
        lines = wrapped(label, room - 4) if plot.x.categories else [label]
        shapes.append(Line([(across, 0), (across, bottom + 4)], GRID))
        shapes += [
            TextShape(across, bottom + number * LINE_HEIGHT, line) for number, line in enumerate(lines, 1)
        ]
        depth = max(depth, len(lines))
    title_middle = bottom + (depth + 1.4) * LINE_HEIGHT
    shapes.append(TextShape(left + plot.width / 2, title_middle, plot.x.title))
    shapes.append(TextShape(LINE_HEIGHT / 2, bottom / 2, plot.y.title, upwards=True))
    return Drawing(right + 16, title_middle + LINE_HEIGHT / 2, shapes)


def _series(series: Series, look: Look, x: AxisScale, y: AxisScale) -> Iterator[Line | Polygon]:
    places = sorted(((x(point.x), y(point.y)) for point in series.points), key=lambda place: place[0])
    if series.style == "steps":
        turns = [place for before, after in pairwise(places) for place in ((after[0], before[1]), after)]
        yield Line(places[:1] + turns, look.colour, 2)
        return
    if series.style == "line":
        yield Line(places, look.colour, 2)
    for point in series.points:
        if point.interval:
            yield Line([(x(point.x), y(end)) for end in point.interval], look.colour)
        yield look.mark((x(point.x), y(point.y)), point.tooltip)


class Box(NamedTuple):
    x: float  # of its centre
    y: float
    width: float
    height: float

    def overlaps(self, other: "Box") -> bool:
        across = abs(self.x - other.x) < (self.width + other.width) / 2
        return across and abs(self.y - other.y) < (self.height + other.height) / 2

    def holds(self, other: "Box") -> bool:
        across = abs(self.x - other.x) <= (self.width - other.width) / 2
        return across and abs(self.y - other.y) <= (self.height - other.height) / 2


class LabelPlace(NamedTuple):
    shift: Place  # from the point to the label's centre
    leader: Place  # from the point to the end of the line that leads to the label; (0, 0) if none does


def place_labels(
    points: Sequence[Place], labels: Sequence[str], area: Box, obstacles: Sequence[Box] = ()
) -> Iterator[LabelPlace]:
    """For each point, the nearest place in `area` where its label covers no point, obstacle or label."""
    taken = [*obstacles, *(Box(x, y, 3 * MARKER_RADIUS, 3 * MARKER_RADIUS) for x, y in points)]
    for (x, y), label in zip(points, labels, strict=True):
        width, found = text_width(label), LabelPlace((0, -LINE_HEIGHT), (0, 0))
        for gap, (across, down) in product(LABEL_GAPS if label else (), LABEL_DIRECTIONS):
            shift = (gap * across + _sign(across) * width / 2, gap * down + _sign(down) * LINE_HEIGHT / 2)
            box = Box(x + shift[0], y + shift[1], width, LINE_HEIGHT)
            if area.holds(box) and not any(map(box.overlaps, taken)):
                found = LabelPlace(shift, (gap * across, gap * down) if gap > LABEL_GAPS[0] else (0, 0))
                taken.append(box)
                break
        yield found


def _sign(number: float) -> int:
    return (number > 0) - (number < 0)
