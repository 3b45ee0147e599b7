"""Reading systems' outputs from files: plain text, a zip, JSON Lines, or the `hyp` elements of WMT XML."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from workbench.core.errors import InputError
from workbench.core.formats import rows
from workbench.core.formats.reading import XML_START, read_files
from workbench.core.formats.sides import File, side_of
from workbench.core.formats.spreadsheets import column_name
from workbench.core.formats.text_tables import ColumnLanguage, ColumnSettings
from workbench.core.formats.zipping import files_in
from workbench.core.text import decode_lines, uncompressed_name

MAX_OUTPUTS = 200  # in one upload
OFFICE_MEMBERS = ("[Content_Types].xml", "mimetype")  # such documents are zips too
# The keys of JSON Lines and the headers of tables, as `column_name` spells them, the likeliest first.
SYSTEM_KEYS = ("system", "systemname", "systemid", "sys", "model")
LINE_KEYS = ("line", "segment", "segid", "segmentid", "seg")
TEXT_KEYS = ("hypothesis", "hyp", "mt", "output", "translation", "prediction", "target", "tgt", "text")
OTHER_KEYS = ("source", "src", "reference", "ref", "id", "doc", "docid", "document", "domain", *LINE_KEYS)


class NamedLines(NamedTuple):
    name: str  # the system's, or else its file's without the ending
    file: str
    lines: list[str]


def read_outputs(
    files: Sequence[File], languages: Sequence[str], encoding: str = "utf-8"
) -> list[NamedLines]:
    """Every output in these files. `languages` are the source's and the target's codes, for WMT XML."""
    files = [File(*member) for file in files for member in files_in(file.data, file.name).items()]
    if any(file.name in OFFICE_MEMBERS for file in files):
        raise InputError(
            "A spreadsheet or a word processor's file is not read. Save each output as plain text."
        )
    stems = Counter(file_stem(file.name) for file in files)
    outputs: list[NamedLines] = []
    for file in files:
        stem = file_stem(file.name)
        name = stem if stems[stem] == 1 else file.name  # as for out.a and out.b, or a/out.txt and b/out.txt
        for system, lines in _systems_in(file, languages, encoding).items():
            outputs.append(NamedLines(system.strip() or name, file.name, lines))
        if len(outputs) > MAX_OUTPUTS:
            raise InputError(f"These are more than {MAX_OUTPUTS} outputs. Upload fewer at a time.")
    return outputs


def file_stem(name: str) -> str:
    """out/GPT-4.txt.gz gives GPT-4. What follows the full stop in Claude-3.5 is no ending."""
    path = PurePosixPath(uncompressed_name(name.replace("\\", "/")))
    return (path.stem if path.suffix[1:2].isalpha() else path.name) or "untitled"


def _systems_in(file: File, languages: Sequence[str], encoding: str) -> dict[str, list[str]]:
    """Each system's lines. The one system of a file that names none is ""."""
    if file.name.lower().endswith(".xml") or XML_START.match(file.data[:200].decode("utf-8-sig", "replace")):
        read = read_files(
            [file], list(map(ColumnLanguage, languages)), ColumnSettings(), encoding, needs_target=False
        )
        if not read.outputs:
            cause = f"it has no hyp element in {languages[1]}"
            raise InputError.at(file.name, None, cause, "Give WMT XML that holds systems' translations")
        return dict(read.outputs)
    lines = decode_lines(file.data, file.name, encoding)
    return _json_systems(file.name, lines) if rows.is_json_lines(lines) else {"": lines}


def place_of(keys: Collection[str], header: Sequence[str]) -> int | None:
    """The column of the first of `keys` that a header has."""
    names = [column_name(cell) for cell in header]
    return next((names.index(key) for key in keys if key in names), None)


def _json_systems(name: str, lines: Sequence[str]) -> dict[str, list[str]]:
    """From an object for each translation, or else from one for each line with a key for each system."""
    (_, header), *records = rows.json_rows(name, lines)
    table = [[*record.cells, *[""] * (len(header) - len(record.cells))] for record in records]
    system, line, text = (place_of(keys, header) for keys in (SYSTEM_KEYS, LINE_KEYS, TEXT_KEYS))
    if line is not None and all(cells[line].isdecimal() for cells in table):
        _require_whole_runs(name, table, system, line)
        table.sort(key=lambda cells: int(cells[line]))
    systems: dict[str, list[str]] = defaultdict(list)
    if text is not None:
        for cells in table:
            systems["" if system is None else cells[system]].append(cells[text])
    elif system is None:
        places = [place for place, key in enumerate(header) if column_name(key) not in OTHER_KEYS]
        systems |= {header[place]: [cells[place] for cells in table] for place in places}
    if not systems:
        raise InputError.at(
            name, None, "no key holds a translation", "Name that key hypothesis, mt or output"
        )
    return {system: side_of(name, segments).lines for system, segments in systems.items()}


def _require_whole_runs(name: str, table: Sequence[Sequence[str]], system: int | None, line: int) -> None:
    """Numbers that start again, as in each document, cannot put the lines in order."""
    counts = Counter(("" if system is None else cells[system], int(cells[line])) for cells in table)
    (_, number), times = counts.most_common(1)[0]
    if times > 1:
        remedy = "Number the lines through the whole test set, or leave the numbers out"
        raise InputError.at(name, None, f"one system has {times} lines with the number {number}", remedy)
