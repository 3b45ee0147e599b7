"""Reading the segment scores that other tools write, such as COMET, MetricX and mt-metrics-eval."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from translation.engine.output_files import LINE_KEYS, SYSTEM_KEYS, file_stem, place_of
from workbench.core.compute.arrays import Array
from workbench.core.errors import InputError
from workbench.core.formats import rows
from workbench.core.formats.sides import File
from workbench.core.formats.spreadsheets import HEADER_SEARCH_LINES, column_name
from workbench.core.text import decode, decode_lines, uncompressed_name

NO_SCORE = ("", "none", "nan", "null", "na", "n/a")
LARGEST = 1e12  # so that sums of squares stay finite
SCORE_KEYS = ("score", "comet", "prediction", "value")
COMET_JSON = re.compile(r'\s*\{\s*"[^"]*"\s*:\s*\[\s*\{')
COMET_PRINTED = re.compile(r"(.*)\tSegment (\d+)\tscore: (\S+)")
FORMS = "Give a number on each line, a system and a score on each line, or a table of system, line and score"


class ScoreFile(NamedTuple):
    metric: str  # what the file calls it, or else the file's own name
    read_as: str
    systems: dict[str, Array]  # a score for each line, or NaN. The one system of a file that names none is ""


class _Entry(NamedTuple):
    place: int | None  # its line in the file, for messages
    system: str
    line: str | None  # of the test set. None where the scores come in order
    score: object


def read_scores(file: File, lines: int, first_line: int | None = None, encoding: str = "utf-8") -> ScoreFile:
    """The scores in a file, for a test set of so many `lines`.

    `first_line` is the number, 0 or 1, that a table gives to the set's first line. It is needed only if the
    table has neither the set's first line nor its last.
    """
    metric = file_stem(re.sub(r"\.seg\.score$", ".txt", uncompressed_name(file.name)))
    text = decode(file.data, file.name, encoding)
    if COMET_JSON.match(text):
        metric, read_as, entries = "COMET", "comet-score's JSON", _comet_json(file.name, text)
    else:
        own = decode_lines(file.data, file.name, encoding)
        if printed := [
            (number, found) for number, line in enumerate(own, 1) if (found := COMET_PRINTED.match(line))
        ]:
            metric, read_as, first_line = "COMET", "what comet-score prints", 0
            entries = [_Entry(number, *found.groups()) for number, found in printed]
        else:
            named, read_as, entries = _table(file.name, own, lines)
            metric = named or metric
    by_system = defaultdict(list)
    for entry in entries:
        by_system[entry.system].append(entry)
    if entries and entries[0].line is not None and first_line is None:
        first_line = _first_line(file.name, entries, lines)
    systems = {system: _scores(file.name, own, lines, first_line or 0) for system, own in by_system.items()}
    systems = {system: scores for system, scores in systems.items() if not np.isnan(scores).all()}
    if not systems:
        raise InputError.at(file.name, None, "it holds no score", FORMS)
    return ScoreFile(metric, read_as, systems)


def _comet_json(name: str, text: str) -> list[_Entry]:
    try:
        files = json.loads(text).items()
        return [_Entry(None, system, None, segment["COMET"]) for system, own in files for segment in own]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError.at(name, None, "this is not the JSON of comet-score --to_json", FORMS) from error


def _table(name: str, lines: list[str], size: int) -> tuple[str, str, list[_Entry]]:
    """The metric's name if a header gives one, how the file was read, and its entries."""
    while len(lines) != size and lines and not lines[-1].strip():
        lines = lines[:-1]
    top = [line for line in lines[1:HEADER_SEARCH_LINES] if line.strip()][:2]
    # Under the header line,score the row 1,85 is two numbers, and no decimal comma.
    is_csv = bool(lines) and "," in lines[0] and _names_a_column(lines[0].split(",")[:1], ("", *LINE_KEYS))
    if all(map(_is_score, top)) and not is_csv and not rows.is_json_lines(lines):
        start = 0 if not lines or _is_score(lines[0]) else 1  # under a heading
        if len(lines) > 1 or not start:
            entries = [_Entry(number, "", None, line) for number, line in enumerate(lines[start:], start + 1)]
            return "", "a number on each line", entries
    table = _bare(_rows(name, lines))
    if not table:
        return "", "an empty table", []
    header = table[0].cells
    if _is_score(header[-1]):
        if len(header) not in (2, 3):
            raise InputError.at(name, table[0].number, f"it has {len(header)} columns and no header", FORMS)
        if len(header) == 3:
            return "", "system, line and score", list(_entries(name, table, 3, 0, 1, 2))
        firsts = {row.cells[0].strip() for row in table}
        if len(firsts) == len(table) and all(map(str.isdecimal, firsts)):
            return "", "line and score", list(_entries(name, table, 2, None, 0, 1))
        return "", "a system and a score on each line", list(_entries(name, table, 2, 0, None, 1))
    system, line, score = (place_of(keys, header) for keys in (SYSTEM_KEYS, LINE_KEYS, SCORE_KEYS))
    if score is None:
        # A column with no header is a data frame's index.
        others = [place for place, cell in enumerate(header) if cell.strip() and place not in (system, line)]
        if len(others) != 1:
            raise InputError.at(name, None, "no column is named score", FORMS)
        score = others[0]
    named = "" if column_name(header[score]) in ("score", "prediction", "value") else header[score].strip()
    used = ", ".join(header[place] for place in (system, line, score) if place is not None)
    return named, f"a table of {used}", list(_entries(name, table[1:], len(header), system, line, score))


def _rows(name: str, lines: Sequence[str]) -> Iterable[rows.Row]:
    if rows.is_json_lines(lines):
        table = rows.json_rows(name, lines)
        width = len(table[0].cells)
        return [rows.Row(number, [*cells, *[""] * (width - len(cells))]) for number, cells in table]
    if rows.has_tabs(lines):
        return rows.tab_rows(name, lines, rows.quotes_wrap_cells(lines))
    # The last line is no title, and a semicolon shows that any commas are decimal.
    last = next(line for line in reversed(lines) if line.strip())
    if delimiter := next((own for own in ";," if own in last), None):
        return rows.csv_rows(name, lines, delimiter)
    return [rows.Row(number, line.split()) for number, line in enumerate(lines, 1)]


def _names_a_column(cells: Iterable[str], keys: Collection[str]) -> bool:
    return any(column_name(cell) in keys for cell in cells)


def _bare(table: Iterable[rows.Row]) -> list[rows.Row]:
    """A table without its empty rows, any title above its header, and the empty columns at its end."""
    table = [row for row in table if any(map(str.strip, row.cells))]
    for place, (_, cells) in enumerate(table[:HEADER_SEARCH_LINES]):
        if sum(_names_a_column(cells, keys) for keys in (SYSTEM_KEYS, LINE_KEYS, SCORE_KEYS)) > 1:
            table = table[place:]
            break
    width = max(
        (place for row in table for place, cell in enumerate(row.cells, 1) if cell.strip()), default=0
    )
    return [rows.Row(number, cells[:width]) for number, cells in table]


def _entries(
    name: str, table: Iterable[rows.Row], width: int, system: int | None, line: int | None, score: int
) -> Iterable[_Entry]:
    """`width` is the number of cells in the first row. The last three are columns."""
    needed = max(system or 0, line or 0, score) + 1
    for number, cells in table:
        if len(cells) < needed:
            raise InputError.at(name, number, f"the row has {len(cells)} cells, and needs {needed}", FORMS)
        if any(map(str.strip, cells[width:])):
            cause = f"the row has {len(cells)} cells, but the first has {width}"
            raise InputError.at(
                name, number, cause, "Write scores with a decimal point, or part the cells by tabs"
            )
        own = "" if system is None else cells[system].strip()
        yield _Entry(number, own, None if line is None else cells[line].strip(), cells[score])


def _number(score: object) -> float:
    """NaN where there is none. A spreadsheet may have written a decimal comma."""
    text = str(score).strip().lower()
    return math.nan if text in NO_SCORE else float(text.replace(",", ".").replace("−", "-"))


def _is_score(cell: str) -> bool:
    try:
        _number(cell)
    except ValueError:
        return False
    return True


def _line_number(name: str, entry: _Entry) -> int:
    number = (entry.line or "").removesuffix(".0")  # as a data frame writes a column that has had gaps
    if not (number.isdecimal() and len(number) < 10):
        raise InputError.at(name, entry.place, f"“{entry.line!s:.40}” is no line number", FORMS)
    return int(number)


def _first_line(name: str, entries: Sequence[_Entry], lines: int) -> int:
    numbers = {_line_number(name, entry) for entry in entries}
    if 0 not in numbers and lines not in numbers:
        cause = "its line numbers may count from 0 or from 1"
        raise InputError.at(name, None, cause, "Say which, with the setting “Lines count from” (first_line)")
    return 0 if 0 in numbers else 1


def _scores(name: str, entries: Sequence[_Entry], lines: int, first_line: int) -> Array:
    """One system's scores, by the test set's lines."""
    whose = f" for {entries[0].system}" if entries[0].system else ""
    if entries[0].line is None and len(entries) != lines:
        cause = f"it has {len(entries):,} scores{whose}, but the test set has {lines:,} lines"
        raise InputError.at(name, None, cause, "Give one for each line, with None where there is none")
    scores, seen = np.full(lines, np.nan), set()
    for position, entry in enumerate(entries):
        row = position if entry.line is None else _line_number(name, entry) - first_line
        if not 0 <= row < lines:
            cause = f"the test set has no line {entry.line}, counting from {first_line}"
            raise InputError.at(name, entry.place, cause, "Choose the test set that was scored")
        if row in seen:
            raise InputError.at(name, entry.place, f"line {entry.line} has a second score{whose}", "Keep one")
        if not _is_score(str(entry.score)) or abs(score := _number(entry.score)) > LARGEST:
            raise InputError.at(name, entry.place, f"“{entry.score!s:.40}” is no score", FORMS)
        scores[row] = score
        seen.add(row)
    return scores


def system_among(system: str, names: Sequence[str]) -> str | None:
    """Which of the outputs' `names` a file means by `system`, which may be a path. None unless just one fits.

    WMT puts a system's name between full stops, as in newstest2017.uedin-nmt.5016.lv-en.
    """
    stem = file_stem(system)
    for fitting in (
        [name for name in names if name == system],
        [name for name in names if name == stem],
        [name for name in names if name.casefold() in (system.casefold(), stem.casefold())],
        [name for name in names if f".{name}." in f".{system}."],
    ):
        if fitting:
            return fitting[0] if len(fitting) == 1 else None
    return None
