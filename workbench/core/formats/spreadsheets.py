"""Tables in and out: CSV as spreadsheets save it, CSV that is safe to open in one, and JSON Lines."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from workbench.core.errors import InputError

OTHER_LINE_ENDS = {chr(code): f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}  # with their JSON escapes
BYTE_ORDER_MARK = "\ufeff"  # without it, Excel reads UTF-8 in the local code page
FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
DELIMITERS = "\t,;|"
HEADER_SEARCH_LINES = 20


def safe_cell(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula. Numbers stay numbers."""
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value


def csv_lines(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """Each row as safe CSV, with its line end. None is an empty cell."""
    line = io.StringIO()
    writer = csv.writer(line)
    for row in rows:
        writer.writerow(map(safe_cell, row))
        yield line.getvalue()
        line.seek(0)
        line.truncate()


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """A whole CSV file for a spreadsheet. Encode it as UTF-8."""
    return BYTE_ORDER_MARK + "".join(csv_lines(rows))


def json_lines(records: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    """Each record as one line, also for readers that end lines at Unicode's other separators."""
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for record in records:
        line = encode(record)
        for separator, escape in OTHER_LINE_ENDS.items():  # `str.translate` is slow beyond ASCII
            line = line.replace(separator, escape)
        yield line + "\n"


class DelimitedFile:
    """The rows of a delimited file, found under the header that names the `required` columns.

    Names match whatever their case, spaces and underscores. Titles above the header, empty rows and repeats
    of the header are passed over. `plain_tabs` is for formats in which a quote between tabs is text.
    """

    def __init__(
        self, lines: Sequence[str], name: str, required: Sequence[str], plain_tabs: bool = False
    ) -> None:
        self.lines, self.name = lines, name
        self.start, self.delimiter, self.header = self._find_header(required)
        self.plain = plain_tabs and self.delimiter == "\t" and '"' not in lines[self.start]
        self.width = max(index for index, cell in enumerate(self.header) if cell) + 1
        self.needed = max(self.header.index(column_name(column)) for column in required) + 1

    def column(self, name: str) -> int | None:
        """The place of a column in each row, if the file has it."""
        places = [index for index, cell in enumerate(self.header) if cell == column_name(name)]
        if len(places) > 1:
            raise InputError.at(self.name, self.start + 1, f"two columns are named {name}", "Remove one")
        return places[0] if places else None

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        """Each row's line number and its cells, stripped and padded to the width of the header."""
        reader = csv.reader(
            (f"{line}\n" for line in self.lines[self.start + 1 :]),
            delimiter=self.delimiter,
            skipinitialspace=True,
            strict=True,
        )
        rows = (line.split("\t") for line in self.lines[self.start + 1 :]) if self.plain else reader
        number = self.start + 2
        try:
            for row in rows:
                cells = [cell.strip() for cell in row]
                if any(cells) and not self._is_header(cells):
                    yield number, cells if len(cells) == self.width else self._fitted(cells, number)
                number = number + 1 if self.plain else self.start + 2 + reader.line_num
        except csv.Error as error:
            cause = "a quote or a line end is out of place"
            raise InputError.at(self.name, number, cause, "Mend it, or save the file as CSV again") from error

    def _is_header(self, cells: Sequence[str]) -> bool:
        return all(column_name(cell) == name for cell, name in zip(cells, self.header, strict=False))

    def _fitted(self, cells: list[str], number: int) -> list[str]:
        if len(cells) < self.needed or any(cells[self.width :]):
            cause = f"the row has {len(cells)} cells, but the header has {self.width}"
            raise InputError.at(self.name, number, cause, "Mend the row or remove it")
        return (cells + [""] * self.width)[: self.width]

    def _find_header(self, required: Sequence[str]) -> tuple[int, str, list[str]]:
        fewest_missing = list(required)
        for index, line in enumerate(self.lines[:HEADER_SEARCH_LINES]):
            if "\r" in line:
                raise InputError.at(self.name, index + 1, "lines end in CR alone", "Save with LF or CRLF")
            for delimiter in DELIMITERS:
                header = [column_name(cell) for cell in next(csv.reader([line], delimiter=delimiter))]
                missing = [column for column in required if column_name(column) not in header]
                if not missing:
                    return index, delimiter, header
                fewest_missing = min(fewest_missing, missing, key=len)
        cause = f"no header has the column{'s' * (len(fewest_missing) > 1)} {', '.join(fewest_missing)}"
        raise InputError.at(self.name, None, cause, f"Start the file with a row naming {', '.join(required)}")


def column_name(cell: str) -> str:
    return "".join(filter(str.isalnum, cell.casefold()))
