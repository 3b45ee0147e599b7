"""Parallel text in a table: finding its header, and the columns of text, documents and domains."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from workbench.core.errors import InputError
from workbench.core.formats.rows import KEYS_ROW, Row
from workbench.core.formats.sides import FileSide, Parallel, side_of
from workbench.core.formats.spreadsheets import HEADER_SEARCH_LINES, column_name
from workbench.core.languages import closest_codes
from workbench.core.options import Settings, option

SOURCE_HEADERS = ("source", "src")
TARGET_HEADERS = ("target", "tgt", "trg", "translation", "reference", "ref")
DOCUMENT_HEADERS = ("document", "doc", "docid", "documentid")
DOMAIN_HEADERS = ("domain",)
NUMBERING_HEADERS = ("id", "line", "segid", "segmentid")
LANGUAGE_CODE = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,4}){0,2}")


@dataclass(frozen=True)
class ColumnSettings(Settings):
    source_column: str = option(
        "", "In a table: its header or number. By default, the one named by the language"
    )
    target_columns: str = option("", "Likewise. Part several references with commas")
    document_column: str = option("", "Likewise. By default, one named document or doc_id, if there is one")
    domain_column: str = option("", "Likewise. By default, one named domain, if there is one")
    first_row: int = option(
        0, "In a table: where the text starts; 0 means after any header", low=0, high=10**6
    )
    quotes: str = option(
        "auto",
        "Between tabs: whether quotes are part of the text, or wrap cells as a spreadsheet saves them",
        choices=("auto", "text", "wrap"),
    )

    @property
    def text_columns(self) -> list[str]:
        """What was asked for as the source and each target: a header, a number, or "" for the default."""
        return [column.strip() for column in (self.source_column, *self.target_columns.split(","))]


class ColumnLanguage(NamedTuple):
    code: str
    names: Collection[str] = ()  # that a table's header may call it by


class Layout(NamedTuple):
    header: Row | None
    columns: list[int]  # from 0: the source's, then each reference's


def read_table(
    name: str, kind: str, rows: Sequence[Row], languages: Sequence[ColumnLanguage], settings: ColumnSettings
) -> Parallel:
    """The text in a table's rows. `kind` starts its description. Empty rows are dropped."""
    rows = [row for row in rows if any(map(str.strip, row.cells))]
    header, columns = find_header(rows, languages, settings) or _without_header(name, rows, settings)
    first = settings.first_row or (header.number + 1 if header else _first_full_row(rows))
    body = [row for row in rows if row.number >= first and not (header and row.cells == header.cells)]
    width = len(header.cells) if header else _usual_width(body)
    for number, cells in body:
        if any(map(str.strip, cells[width:])):
            cause = f"the row has {len(cells)} cells, but the others have {width}"
            raise InputError.at(name, number, cause, "Put a cell that holds the delimiter in quotes")

    def side(column: int) -> FileSide:
        cells = [row.cells[column] if column < len(row.cells) else "" for row in body]
        return side_of(f"{name}, column {column + 1}", cells)

    def labels(wanted: str, headers: Collection[str]) -> list[str]:
        column = _place(header.cells if header else [], wanted.strip(), headers)
        if wanted.strip() and (column is None or column >= width):
            raise InputError.at(
                name, None, f"it has no column {wanted!r}", "Give a column's header or number"
            )
        return [] if column is None else side(column).lines

    numbers = " and ".join(str(column + 1) for column in columns)
    return Parallel(
        [side(column) for column in columns],
        f"{kind}, column{'s' * (len(columns) > 1)} {numbers} from row {first}",
        documents=labels(settings.document_column, DOCUMENT_HEADERS),
        domains=labels(settings.domain_column, DOMAIN_HEADERS),
        notices=_short_rows([row.number for row in body if len(row.cells) <= max(columns)]),
    )


def find_header(
    rows: Sequence[Row], languages: Sequence[ColumnLanguage], settings: ColumnSettings
) -> Layout | None:
    """The first of the top rows that names the wanted columns, if one does."""
    wanted = settings.text_columns
    roles = [(SOURCE_HEADERS, languages[0]), *[(TARGET_HEADERS, languages[1])] * (len(wanted) - 1)]
    has_keys = bool(rows) and rows[0].number == KEYS_ROW
    for row in rows[: 1 if has_keys else HEADER_SEARCH_LINES]:
        defaults = [_default_headers(row.cells, *role) for role in roles]
        places = [_place(row.cells, want, headers) for want, headers in zip(wanted, defaults, strict=True)]
        if places[1:] == [None] and not wanted[1] and _has_source_alone(row, places[0], wanted[0]):
            places.pop()
        columns = [place for place in places if place is not None]
        if len(set(columns)) < len(places) or max(columns) >= len(row.cells):
            continue
        if has_keys or not all(map(_is_number, wanted[: len(columns)])):
            return Layout(row, columns)
        # Numbers fit any row, so only the first can be the header, and only if it names a language or role.
        known = {header for headers in defaults for header in headers}
        if row.number == _first_full_row(rows) and any(column_name(row.cells[n]) in known for n in columns):
            return Layout(row, columns)
    return None


def _has_source_alone(header: Row, source: int | None, wanted: str) -> bool:
    """Whether a header with no target column is that of a set with no reference."""
    beside = {column_name(cell) for place, cell in enumerate(header.cells) if place != source}
    not_text = {"", *DOCUMENT_HEADERS, *DOMAIN_HEADERS, *NUMBERING_HEADERS}
    return source is not None and (bool(wanted) or beside <= not_text)


def _without_header(name: str, rows: Sequence[Row], settings: ColumnSettings) -> Layout:
    wanted, width = settings.text_columns, _usual_width(rows)
    if _is_number(wanted[0]) and (wanted[1:] == [""] or all(map(_is_number, wanted))):
        return Layout(None, [int(want) - 1 for want in wanted if want])
    if not rows or (not any(wanted) and width <= 2 and rows[0].number != KEYS_ROW):
        return Layout(None, [0, 1] if width == 2 else [0])
    first = next((row.cells for row in rows if len(row.cells) > 1), rows[0].cells)
    cause = f"it is not clear which columns to read among {', '.join(repr(cell[:20]) for cell in first[:8])}"
    remedy = (
        "Give the source column and the target column, by header or number, or head them source and target"
    )
    raise InputError.at(name, None, cause, remedy)


def _default_headers(
    cells: Sequence[str], role_headers: Collection[str], language: ColumnLanguage
) -> set[str]:
    """The headers that mean a side: its role, its language's names, and this row's codes for the language."""
    codes = [cell.strip() for cell in cells if LANGUAGE_CODE.fullmatch(cell.strip())]
    headers = (*role_headers, *language.names, language.code, *closest_codes(language.code, codes))
    return set(map(column_name, headers))


def _place(cells: Sequence[str], wanted: str, default_headers: Collection[str]) -> int | None:
    """The column that a number names, or the only one with the wanted or a default header."""
    if _is_number(wanted):
        return int(wanted) - 1
    accepted = {column_name(wanted)} if wanted else default_headers
    places = [place for place, cell in enumerate(cells) if column_name(cell) in accepted]
    return places[0] if len(places) == 1 else None


def _is_number(wanted: str) -> bool:
    return wanted.isdecimal() and int(wanted) > 0


def _usual_width(rows: Sequence[Row]) -> int:
    """The commonest number of cells, not counting empty ones at a row's end."""
    widths = Counter(max(place for place, cell in enumerate(row.cells, 1) if cell.strip()) for row in rows)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _first_full_row(rows: Sequence[Row]) -> int:
    """Rows of one cell at the top of a wider table are a title."""
    return next((number for number, cells in rows if sum(bool(cell.strip()) for cell in cells) > 1), 1)


def _short_rows(numbers: Sequence[int]) -> list[str]:
    if not numbers:
        return []
    others = f", and so do {len(numbers) - 1:,} more" if len(numbers) > 1 else ""
    return [
        f"Row {numbers[0]:,} lacks a tab or other delimiter{others}. Such a row is read with an empty side."
    ]
