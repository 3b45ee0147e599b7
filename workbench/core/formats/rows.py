"""A file as rows of cells: TSV, CSV, xlsx and JSON Lines."""

import csv
import io
import json
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from workbench.core.errors import InputError
from workbench.core.formats.sides import File

MAX_COLUMNS = 100
MAX_SHEET_ROWS = 1 << 20  # as in Excel
SAMPLE_LINES = 200
KEYS_ROW = 0  # the number of the header that is made from the keys of JSON Lines
QUOTED_CELL = re.compile(r'(?<![^\t\n])"([^"]*+(?:""[^"]*+)*+)"(?![^\t\n])')  # between tabs or line ends
QUOTED_ANYWHERE = re.compile(r'"[^"]*+"')


class Row(NamedTuple):
    number: int  # of the line on which it starts
    cells: list[str]


def _sample(lines: Sequence[str]) -> list[str]:
    return list(islice((line for line in lines if line.strip()), SAMPLE_LINES))


def _most(flags: Sequence[bool]) -> bool:
    return 2 * sum(flags) > len(flags)


def has_bars(lines: Sequence[str]) -> bool:
    return _most(["|||" in line for line in _sample(lines)])


def has_tabs(lines: Sequence[str]) -> bool:
    """Whether most rows have a tab. A quoted cell may run over several lines."""
    sample = _sample(lines)
    rows = QUOTED_CELL.sub("x", "\n".join(sample)).split("\n")
    return any(_most(["\t" in row for row in each]) for each in (sample, rows))


def tab_rows(name: str, lines: Sequence[str], quoted: bool) -> list[Row]:
    """`quoted` says that quotes wrap cells, as in CSV. Otherwise they are text."""
    if quoted:
        return list(csv_rows(name, lines, "\t"))
    return [Row(number, line.split("\t")) for number, line in enumerate(lines, 1)]


def quotes_wrap_cells(lines: Sequence[str]) -> bool:
    """Whether the quotes of a file with tabs are a spreadsheet's, and not part of the sentences.

    They are if each one belongs to a wrapped cell, and the cells are wrapped for a spreadsheet's reason:
    for a quote or a line break inside, or because all text is, or because all with a comma is.
    """
    text = "\n".join(lines)
    wrapped = QUOTED_CELL.findall(text) if '"' in text else []
    if not wrapped or '"' in (outside := QUOTED_CELL.sub("\0", text)):
        return False
    if any('""' in cell for cell in wrapped):
        return True
    # Quotations that merely open in one cell and close in another swallow a tab, or join two rows into one.
    widths = {row.rstrip("\t").count("\t") for row in outside.split("\n") if "\t" in row.strip("\t")}
    if any("\t" in cell for cell in wrapped):
        return False
    if any("\n" in cell for cell in wrapped):
        return len(widths) == 1
    all_text_is_wrapped = not any(map(str.isalpha, outside.partition("\n")[2]))
    return all_text_is_wrapped or ("," not in outside and all("," in cell or ";" in cell for cell in wrapped))


def likeliest_delimiter(lines: Sequence[str]) -> str:
    """Whichever of ; and , cuts more lines into equally many cells."""
    return max(";,", key=lambda delimiter: _even_lines(_sample(lines), delimiter))


def _even_lines(lines: Sequence[str], delimiter: str) -> int:
    rows = (next(csv.reader([line.replace("\r", " ")], delimiter=delimiter)) for line in lines)
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def is_running_text(lines: Sequence[str], delimiter: str, named_csv: bool) -> bool:
    """Whether the commas or semicolons of a file with no header are only its sentences' punctuation.

    Sentences have a space after each, and have different numbers of them. A file that is named as CSV
    must show both signs, and any other file only one.
    """
    rows = QUOTED_ANYWHERE.sub("x", "\n".join(_sample(lines))).split("\n")
    followers = [cell[:1] for row in rows for cell in row.split(delimiter)[1:] if cell]
    spaced = _most([follower == " " for follower in followers])
    widths = Counter(row.count(delimiter) for row in rows if delimiter in row)
    commonest = max(widths.values(), default=0)
    if named_csv:
        return spaced and commonest < 0.9 * len(rows)
    return spaced or 2 * commonest <= len(rows)


def csv_rows(name: str, lines: Sequence[str], delimiter: str, strict: bool = True) -> Iterator[Row]:
    ended = (f"{line}\n" for line in lines)
    reader = csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=strict)
    number = 1
    try:
        for cells in reader:
            yield Row(number, cells)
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
            values = islice(sheet.iter_rows(values_only=True), MAX_SHEET_ROWS + 1)
            rows = [Row(number, [*map(_cell, row[:MAX_COLUMNS])]) for number, row in enumerate(values, 1)]
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise InputError.at(file.name, None, "the workbook is damaged", "Save it as xlsx again") from error
    if len(rows) > MAX_SHEET_ROWS:
        raise InputError.at(file.name, None, f"it has more than {MAX_SHEET_ROWS:,} rows", "Save it as CSV")
    return rows


def _cell(value: object) -> str:
    return "" if value is None else str(value)


def is_json_lines(lines: Sequence[str]) -> bool:
    return _most([line.lstrip().startswith('{"') and line.rstrip().endswith("}") for line in _sample(lines)])


def json_rows(name: str, lines: Sequence[str]) -> list[Row]:
    """A header of the objects' keys, then a row for each object. Those under `translation` count too."""
    columns: dict[str, None] = {}  # in the order in which they first appear
    rows = []
    for number, line in enumerate(lines, 1):
        if line.strip():
            record = _json_record(line, name, number)
            columns |= dict.fromkeys(record)
            if len(columns) > MAX_COLUMNS:
                cause = f"the objects have more than {MAX_COLUMNS} different keys"
                raise InputError.at(name, number, cause, "Give every object the same keys")
            rows.append(Row(number, [_cell(record.get(key)) for key in columns]))
    return [Row(KEYS_ROW, list(columns)), *rows]


def _json_record(line: str, name: str, number: int) -> dict[str, object]:
    """An object's plain values. A list or an object under `key` gives `key.1`, `key.2` or `key.inner`."""
    try:
        record = json.loads(line, parse_float=str, parse_int=str)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise InputError.at(
            name, number, "the line is not a JSON object", "Write one whole object on each line"
        )
    flat: dict[str, object] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            prefix = "" if key == "translation" else f"{key}."
            flat |= {prefix + inner: text for inner, text in value.items()}
        elif isinstance(value, list):
            flat |= {f"{key}.{place}": text for place, text in enumerate(value, 1)}
        else:
            flat[key] = value
    return {key: value for key, value in flat.items() if not isinstance(value, dict | list)}
