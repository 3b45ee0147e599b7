"""What charts are drawn with. Lengths are pixels, and y grows downwards."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

import regex

from workbench.core.charts.chart import INK

FONT_SIZE = 12
LINE_HEIGHT = 15
NARROW_LETTERS, WIDE_LETTERS = frozenset(" .,:;'!|()[]-/fijlrtI"), frozenset("MWmw@%&")

Place = tuple[float, float]


@dataclass(frozen=True)
class Line:
    places: Sequence[Place]
    colour: str
    width: float = 1


@dataclass(frozen=True)
class Polygon:
    places: Sequence[Place]
    colour: str
    tooltip: str = ""


@dataclass(frozen=True)
class TextShape:
    x: float
    y: float  # of the middle of the line
    text: str
    anchor: Literal["start", "middle", "end"] = "middle"
    colour: str = INK
    bold: bool = False
    upwards: bool = False


@dataclass
class Drawing:
    """Shapes, and then further drawings at their places, in the order in which they are painted."""

    width: float
    height: float
    shapes: list[Line | Polygon | TextShape] = field(default_factory=list)
    parts: list[tuple[Place, "Drawing"]] = field(default_factory=list)


def text_width(text: str) -> float:
    """A generous estimate, since the reader's computer chooses the font."""
    return FONT_SIZE * sum(map(_letter_width, text))


def _letter_width(letter: str) -> float:
    if unicodedata.category(letter) in ("Mn", "Cf"):
        return 0
    if letter in WIDE_LETTERS or unicodedata.east_asian_width(letter) in "WF":
        return 1
    return 0.39 if letter in NARROW_LETTERS else 0.74 if letter.isupper() else 0.63


def wrapped(text: str, width: float) -> list[str]:
    """Lines of at most `width`. Nothing is cut off, since long names often differ only at their ends."""
    lines = [""]
    for piece in _pieces(text, width):
        if lines[-1] and text_width(lines[-1] + piece.rstrip()) > width:
            lines.append("")
        lines[-1] += piece
    return [line.rstrip() for line in lines]


def _pieces(text: str, width: float) -> Iterator[str]:
    """The parts between which a line may break: words, or the letters of a word that fits no line."""
    for word in regex.split(r"(?<=[ _/-])", text):
        yield from [word] if text_width(word) <= width else regex.findall(r"\X", word)
