"""Parallel text in columns: `|||`, TSV, CSV and xlsx."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from workbench.core.errors import InputError
from workbench.core.formats.sides import File, Parallel, Side, side_of
from workbench.core.formats.spreadsheets import HEADER_SEARCH_LINES, column_name
from workbench.core.options import Settings, option

BARS = re.compile(r"(?<![^ \t])\|\|\|(?![^ \t])")
SPREADSHEET_QUOTED = re.compile(r'"(?:[^"]|"")*"')
MAX_COLUMNS = 100
MAX_SHEET_ROWS = 1 << 20  # as in Excel
SAMPLE_ROWS = 200

Row = tuple[int, list[str]]  # its number in the file, and its cells


@dataclass(frozen=True)
class ColumnSettings(Settings):
    source_column: str = option(
        "", "In a table: its header or number. By default, the one named by the language"
    )
    target_columns: str = option("", "Likewise. Part several references with commas")
    first_row: int = option(
        0, "In a table: where the text starts; 0 means after any header", low=0, high=10**6
    )


def has_bars(lines: Sequence[str]) -> bool:
    filled = [line for line in lines[:SAMPLE_ROWS] if line.strip()]
    return 2 * sum(bool(BARS.search(line)) for line in filled) > len(filled)


def read_bars(name: str, lines: Sequence[str]) -> Parallel:
    """Every line stays a row, since files of links count the lines."""
    rows = [BARS.split(line) if line.strip() else ["", ""] for line in lines]
    for number, row in enumerate(rows, 1):
        if len(row) != 2:
            cause = f"the line has ||| {len(row) - 1} times, so it is not `source ||| target`"
            raise InputError.at(name, number, cause, "Mend the line, or give each language a file of its own")
    sides = [Side(name, [row[side].strip(" \t") for row in rows]) for side in (0, 1)]
    return Parallel(sides, "source ||| target")


def delimited_rows(name: str, lines: Sequence[str]) -> list[Row]:
    """Tabs part the cells if most lines have one; or else whichever of ; and , gives the more even rows."""
    filled = [line for line in lines[:SAMPLE_ROWS] if line.strip()]
    if 2 * sum("\t" in line for line in filled) <= len(filled):
        return list(_csv_rows(name, lines, max(";,", key=lambda delimiter: _evenness(filled, delimiter))))
    rows = [line.split("\t") for line in lines]
    quoted = [cell for row in rows for cell in row if '"' in cell]
    if _spreadsheet_quotes(quoted):
        return list(_csv_rows(name, lines, "\t"))
    return list(enumerate(rows, 1))


def _spreadsheet_quotes(cells: Sequence[str]) -> bool:
    """Between tabs a quote is text, unless quotes are doubled and wrapped as only a spreadsheet does it."""
    return any('""' in cell for cell in cells) and all(map(SPREADSHEET_QUOTED.fullmatch, cells))


def _evenness(lines: Sequence[str], delimiter: str) -> int:
    rows = (next(csv.reader([line.replace("\r", " ")], delimiter=delimiter)) for line in lines)
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def _csv_rows(name: str, lines: Sequence[str], delimiter: str) -> Iterator[Row]:
    reader = csv.reader(
        (f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        cause = "a quote or a line end is out of place"
        raise InputError.at(name, number, cause, "Mend it, or save the file as CSV again") from error


def workbook_rows(file: File) -> list[Row]:
    """The sheet that was open when the workbook was saved, with formulas as their last values."""
    import openpyxl  # slow to import

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            sheet = openpyxl.load_workbook(io.BytesIO(file.data), read_only=True, data_only=True).active
            sheet.reset_dimensions()
            rows = islice(sheet.iter_rows(values_only=True), MAX_SHEET_ROWS + 1)
            cells = (["" if value is None else str(value) for value in row[:MAX_COLUMNS]] for row in rows)
            found = list(enumerate(cells, 1))
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise InputError.at(file.name, None, "the workbook is damaged", "Save it as xlsx again") from error
    if len(found) > MAX_SHEET_ROWS:
        raise InputError.at(file.name, None, f"it has more than {MAX_SHEET_ROWS:,} rows", "Save it as CSV")
    return found


def read_table(
    name: str, rows: Sequence[Row], names: Sequence[Collection[str]], settings: ColumnSettings
) -> Parallel:
    """`names` are the headers that mean the source, and those for the target. Empty rows are dropped."""
    rows = [row for row in rows if any(map(str.strip, row[1]))]
    wanted = [settings.source_column, *settings.target_columns.split(",")]
    header, columns = _find_columns(name, rows, [part.strip() for part in wanted], names)
    below = settings.first_row or (header[0] + 1 if header else _first_full_row(rows))
    body = [row for row in rows if row[0] >= below and not (header and row[1] == header[1])]
    width = len(header[1]) if header else _usual_width(body)
    for number, cells in body:
        if any(map(str.strip, cells[width:])):
            cause = f"the row has {len(cells)} cells, but the others have {width}"
            raise InputError.at(name, number, cause, "Put a cell that holds the delimiter in quotes")
    sides = [
        side_of(f"{name}, column {column + 1}", ["".join(cells[column : column + 1]) for _, cells in body])
        for column in columns
    ]
    return Parallel(sides, f"a table, columns {' and '.join(str(n + 1) for n in columns)} from row {below}")


def _find_columns(
    name: str, rows: Sequence[Row], wanted: Sequence[str], names: Sequence[Collection[str]]
) -> tuple[Row | None, list[int]]:
    """The header, if there is one, and the place of each wanted column: a number, a header or "" for any."""
    numbered = all(want.isdecimal() and int(want) > 0 for want in wanted)
    known = {column_name(each) for side in names for each in side}
    for row in rows[:HEADER_SEARCH_LINES]:
        cells = [column_name(cell) for cell in row[1]]
        places = [_place(cells, want, names[min(side, 1)]) for side, want in enumerate(wanted)]
        columns = [place for place in places if place is not None]
        if len(set(columns)) < len(wanted) or max(columns) >= len(cells):
            continue
        if not numbered or (row[0] == _first_full_row(rows) and known & {cells[place] for place in columns}):
            return row, columns
    if numbered:
        return None, [int(want) - 1 for want in wanted]
    if not any(wanted) and _usual_width(rows) == 2:
        return None, [0, 1]
    if _usual_width(rows) < 2:
        raise InputError.at(name, None, "it holds one language only", "Choose the target text's file too")
    first = next(cells for _, cells in rows if len(cells) > 1)
    cause = f"it is not clear which columns to read among {', '.join(repr(cell[:20]) for cell in first[:8])}"
    raise InputError.at(
        name, None, cause, "Give the source column and the target column, by header or number"
    )


def _place(cells: Sequence[str], want: str, names: Collection[str]) -> int | None:
    if want.isdecimal() and int(want) > 0:
        return int(want) - 1
    accepted = {column_name(each) for each in ([want] if want else names)}
    places = [place for place, cell in enumerate(cells) if cell in accepted]
    return places[0] if len(places) == 1 else None


def _usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(max(place for place, cell in enumerate(cells, 1) if cell.strip()) for _, cells in rows)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _first_full_row(rows: Sequence[Row]) -> int:
    """Rows of one cell at the top are a title."""
    return next((number for number, cells in rows if sum(bool(cell.strip()) for cell in cells) > 1), 1)
