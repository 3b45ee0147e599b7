"""A table of results as plain JSON, with its cells as text and as CSV."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NotRequired, TypedDict

from workbench.core.formats.spreadsheets import csv_text

Value = str | float | list[float] | None  # a list is a span: its lowest and its highest


class Column(TypedDict):
    label: str
    group: str  # a heading over neighbouring columns
    digits: int | None  # after the point; None for text
    span: bool
    signed: bool


class Cell(TypedDict):
    value: Value
    strong: NotRequired[bool]
    link: NotRequired[str]  # names what stands behind it, such as a step by its label


class Table(TypedDict):
    name: str  # of its files
    title: str
    note: str
    columns: list[Column]
    rows: list[list[Cell]]


def column(
    label: str, digits: int | None = None, group: str = "", span: bool = False, signed: bool = False
) -> Column:
    return Column(label=label, group=group, digits=digits, span=span, signed=signed)


def table(
    name: str, title: str, columns: Sequence[Column], rows: Sequence[Sequence[Cell | Value]], note: str = ""
) -> Table:
    """Columns without any value are left out."""
    cells = [[own if isinstance(own, dict) else Cell(value=own) for own in row] for row in rows]
    used = [n for n in range(len(columns)) if not cells or any(row[n]["value"] is not None for row in cells)]
    kept = [[row[n] for n in used] for row in cells]
    return Table(name=name, title=title, note=note, columns=[columns[n] for n in used], rows=kept)


def shown(value: Value, form: Column) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, list):
        return (" to " if form["signed"] else "–").join(shown(end, form) for end in value)
    return f"{value:{'+' if form['signed'] else 'z'},.{form['digits'] or 0}f}".replace("-", "−")


def groups(own: Table) -> list[tuple[str, int]]:
    """The upper headings with their widths, if there are any."""
    found = [(name, len(list(run))) for name, run in groupby(form["group"] for form in own["columns"])]
    return found if any(name for name, _ in found) else []


def as_csv(own: Table) -> str:
    """Numbers are unrounded, and a span takes two columns."""
    heading = [
        " ".join(filter(None, (form["group"], form["label"], end)))
        for form in own["columns"]
        for end in (("low", "high") if form["span"] else ("",))
    ]
    return csv_text([heading, *(_flat(row, own["columns"]) for row in own["rows"])])


def _flat(row: Sequence[Cell], columns: Sequence[Column]) -> Iterator[Value]:
    for cell, form in zip(row, columns, strict=True):
        value = cell["value"]
        yield from value if isinstance(value, list) else [value] * (2 if form["span"] else 1)
