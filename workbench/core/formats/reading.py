"""Recognising what form parallel text has."""

import re
import zipfile
from collections.abc import Sequence
from pathlib import PurePosixPath

from workbench.core.errors import InputError
from workbench.core.formats import markup, memories, rows, wmt_sets
from workbench.core.formats.sides import File, FileSide, Parallel, closest_language
from workbench.core.formats.spreadsheets import HEADER_SEARCH_LINES
from workbench.core.formats.text_tables import ColumnLanguage, ColumnSettings, find_header, read_table
from workbench.core.formats.zipping import ZIP_MAGIC, opened_zip
from workbench.core.text import (
    MAX_TEXT_BYTES,
    decode_lines,
    require_parallel,
    split_pair,
    uncompressed_name,
    unpack,
)

XML_SUFFIXES = (".tmx", ".xml", ".xlf", ".xliff", ".sdlxliff", ".mqxliff")
XML_START = re.compile(r"\s*<(\?xml|tmx|xliff|dataset)\b")
PO_SUFFIXES = (".po", ".pot")
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
# A member that shows what an office program's zip is, and how to get its text out.
OFFICE_MEMBERS = {
    "word/document.xml": ("a Word document", "Save each language as plain text, a sentence on each line"),
    "content.xml": ("an OpenDocument file", "Save it as xlsx, as CSV or as plain text"),
    "ppt/presentation.xml": ("a presentation", "Save each language as plain text, a sentence on each line"),
}


def read_files(
    files: Sequence[File],
    languages: Sequence[ColumnLanguage],
    columns: ColumnSettings,
    encoding: str = "utf-8",
    needs_target: bool = True,
) -> Parallel:
    """One file with both languages, or the source's file and one for each reference.

    Without `needs_target`, a file that holds only the source gives a text of one side.
    """
    if len(files) == 1:
        parallel = _read_one(files[0], languages, columns, encoding)
    else:
        parallel = _read_apart(files, encoding)
    require_parallel([(side.name, len(side.lines)) for side in parallel.sides])
    for side in parallel.sides:
        if not any(map(str.strip, side.lines)):
            raise InputError.at(side.name, None, "the file holds no text", "Choose another file")
    if needs_target and len(parallel.sides) == 1:
        remedy = "Choose the target text's file too"
        if columns.source_column:
            remedy = "Give the target column too"
        raise InputError.at(files[0].name, None, "it holds one language only", remedy)
    return parallel


def _read_apart(files: Sequence[File], encoding: str) -> Parallel:
    sides = [FileSide(file.name, decode_lines(file.data, file.name, encoding)) for file in files]
    if any(wmt_sets.is_sgml(side.lines) for side in sides):
        source, *targets = ((side.name, "\n".join(side.lines)) for side in sides)
        return wmt_sets.read_sgml(source, targets)
    for side in sides:
        if _is_xml(side.lines) or _suffix(side.name) in PO_SUFFIXES:
            cause = "it is not a sentence on each line, but a file for both languages"
            raise InputError.at(side.name, None, cause, "Choose it alone, with no target text")
    return Parallel(sides, "a file per language")


def _read_one(
    file: File, languages: Sequence[ColumnLanguage], columns: ColumnSettings, encoding: str
) -> Parallel:
    name, suffix, codes = file.name, _suffix(file.name), [language.code for language in languages]
    if file.data.startswith(ZIP_MAGIC):
        if members := _unzip(file, codes):
            return _read_apart(members, encoding)._replace(description="an OPUS zip")
        return read_table(name, "a workbook", rows.workbook_rows(file), languages, columns)
    if suffix in XML_SUFFIXES:
        return _read_xml(file, codes, encoding)
    lines = decode_lines(file.data, name, encoding)
    if wmt_sets.is_sgml(lines):
        return wmt_sets.read_sgml((name, "\n".join(lines)), [])
    if _is_xml(lines):
        return _read_xml(file, codes, encoding)
    if suffix in PO_SUFFIXES:
        return memories.read_po(lines, name, codes)
    if suffix in JSON_SUFFIXES or rows.is_json_lines(lines):
        return read_table(name, "JSON Lines", rows.json_rows(name, lines), languages, columns)
    if rows.has_bars(lines):
        # Every line stays a row, since files of links count the lines.
        pairs = [split_pair(line, name, number) for number, line in enumerate(lines, 1)]
        return Parallel(
            [FileSide(name, [pair[side] for pair in pairs]) for side in (0, 1)], "source ||| target"
        )
    return _read_delimited(name, lines, languages, columns)


def _read_delimited(
    name: str, lines: list[str], languages: Sequence[ColumnLanguage], columns: ColumnSettings
) -> Parallel:
    """TSV, CSV, or else one language's sentences."""
    if rows.has_tabs(lines):
        quoted = rows.quotes_wrap_cells(lines) if columns.quotes == "auto" else columns.quotes == "wrap"
        kind = "TSV with cells in quotes" if quoted else "TSV"
        return read_table(name, kind, rows.tab_rows(name, lines, quoted), languages, columns)
    delimiter = rows.likeliest_delimiter(lines)
    top_lines = [line.replace("\r", " ") for line in lines[:HEADER_SEARCH_LINES]]
    top_rows = [
        rows.Row(number, next(rows.csv_rows(name, [line], delimiter, strict=False)).cells)
        for number, line in enumerate(top_lines, 1)
    ]
    named_csv = _suffix(name) == ".csv"
    layout = find_header(top_rows, languages, columns)
    has_header = layout and layout.header and (named_csv or sum(map(bool, layout.header.cells)) > 1)
    if has_header or any(columns.text_columns) or not rows.is_running_text(lines, delimiter, named_csv):
        return read_table(name, "CSV", list(rows.csv_rows(name, lines, delimiter)), languages, columns)
    return Parallel([FileSide(name, lines)], "one language, a sentence on each line")


def _read_xml(file: File, codes: Sequence[str], encoding: str) -> Parallel:
    with markup.parsing(File(file.name, unpack(file.data, file.name))) as (root, events):
        match markup.local_name(root):
            case "tmx":
                return memories.read_tmx(events, file.name, codes)
            case "xliff":
                return memories.read_xliff(root, events, file.name, codes)
            case "dataset":
                return wmt_sets.read_wmt_xml(events, file.name, codes)
            case "mteval" | "srcset":
                return _read_apart([file], encoding)
    raise InputError.at(
        file.name, None, "this XML is not TMX, XLIFF or a WMT test set", "Choose another file"
    )


def _suffix(name: str) -> str:
    return PurePosixPath(uncompressed_name(name)).suffix.lower()


def _is_xml(lines: Sequence[str]) -> bool:
    return bool(lines and XML_START.match(lines[0]))


def _unzip(file: File, codes: Sequence[str]) -> list[File]:
    """The members that end in the two languages' codes, read in memory; none if this is a workbook."""
    with opened_zip(file.data, file.name) as archive:
        if "xl/workbook.xml" in archive.namelist():
            return []
        for member, (kind, remedy) in OFFICE_MEMBERS.items():
            if member in archive.namelist():
                raise InputError.at(file.name, None, f"it is {kind}, which is not read", remedy)
        names = [_member(archive, code, file.name) for code in codes]
        return [File(name, archive.open(name).read(MAX_TEXT_BYTES + 1)) for name in names]


def _member(archive: zipfile.ZipFile, code: str, name: str) -> str:
    paths = [path for path in map(PurePosixPath, archive.namelist()) if path.suffix and path.name[0] != "."]
    suffixes = closest_language(code, sorted({path.suffix[1:] for path in paths}), name)
    members = [str(path) for path in paths if path.suffix[1:] in suffixes]
    if len(members) > 1:
        raise InputError.at(
            name, None, f"it holds {len(members)} files in {code}", "Unpack it and choose one pair"
        )
    return members[0]
