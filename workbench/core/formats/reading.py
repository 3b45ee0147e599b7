"""Recognising what form parallel text has."""

import io
import zipfile
import zlib
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from workbench.core.errors import InputError
from workbench.core.formats import markup, tables
from workbench.core.formats.sides import File, Parallel, Side, closest_language
from workbench.core.text import MAX_TEXT_BYTES, decode_lines, require_parallel, unpack

ZIP_MAGIC = b"PK\x03\x04"
XML_SUFFIXES = (".tmx", ".xml")


class Language(NamedTuple):
    code: str
    names: Collection[str] = ()  # that a table's header may call it by


def read_files(
    files: Sequence[File],
    languages: Sequence[Language],
    columns: tables.ColumnSettings,
    encoding: str = "utf-8",
) -> Parallel:
    """One file with both languages, or the source's file and one for each reference."""
    parallel = (
        _read_one(files[0], languages, columns, encoding) if len(files) == 1 else _read_apart(files, encoding)
    )
    require_parallel([(side.name, len(side.lines)) for side in parallel.sides])
    for side in parallel.sides:
        if not any(map(str.strip, side.lines)):
            raise InputError.at(side.name, None, "the file holds no text", "Choose another file")
    return parallel


def _read_apart(files: Sequence[File], encoding: str) -> Parallel:
    sides = [Side(file.name, decode_lines(file.data, file.name, encoding)) for file in files]
    if not any(markup.is_sgml("\n".join(side.lines[:10])) for side in sides):
        return Parallel(sides, "a file per language")
    source, *targets = ((side.name, "\n".join(side.lines)) for side in sides)
    return markup.read_sgml(source, targets)


def _read_one(
    file: File, languages: Sequence[Language], columns: tables.ColumnSettings, encoding: str
) -> Parallel:
    codes = [language.code for language in languages]
    roles = (("source", "src"), ("target", "tgt", "trg", "translation", "reference"))
    headers = [
        (language.code, *language.names, *role) for language, role in zip(languages, roles, strict=True)
    ]
    if file.data.startswith(ZIP_MAGIC):
        members = _unzip(file, codes)
        if members:
            return Parallel(_read_apart(members, encoding).sides, "an OPUS zip")
        return tables.read_table(file.name, tables.workbook_rows(file), headers, columns)
    if file.name.lower().removesuffix(".gz").endswith(XML_SUFFIXES):
        return markup.read_xml(File(file.name, unpack(file.data, file.name)), codes)
    lines = decode_lines(file.data, file.name, encoding)
    if markup.is_sgml("\n".join(lines[:10])):
        raise InputError.at(file.name, None, "WMT SGML holds one language", "Choose the references' file too")
    if tables.has_bars(lines):
        return tables.read_bars(file.name, lines)
    return tables.read_table(file.name, tables.delimited_rows(file.name, lines), headers, columns)


def _unzip(file: File, codes: Sequence[str]) -> list[File]:
    """The members that end in the two languages' codes, read in memory; none if this is a workbook."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(file.data))
        if sum(member.file_size for member in archive.infolist()) > 2 * MAX_TEXT_BYTES:
            raise InputError.at(
                file.name, None, f"it unpacks to over {2 * MAX_TEXT_BYTES >> 20:,} MiB", "Split it"
            )
        if "xl/workbook.xml" in archive.namelist():
            return []
        names = [_member(archive, code, file.name) for code in codes]
        return [File(name, archive.open(name).read(MAX_TEXT_BYTES + 1)) for name in names]
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise InputError.at(
            file.name, None, "the zip is damaged or encrypted", "Download it again"
        ) from error


def _member(archive: zipfile.ZipFile, code: str, name: str) -> str:
    paths = [path for path in map(PurePosixPath, archive.namelist()) if path.suffix and path.name[0] != "."]
    suffixes = closest_language(code, sorted({path.suffix[1:] for path in paths}), name)
    members = [str(path) for path in paths if path.suffix[1:] in suffixes]
    if len(members) > 1:
        raise InputError.at(
            name, None, f"it holds {len(members)} files in {code}", "Unpack it and choose one pair"
        )
    return members[0]
