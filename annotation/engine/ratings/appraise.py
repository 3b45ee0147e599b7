"""Appraise's CSV of ESA and direct assessment, as WMT publishes it. It has no header and no text."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import dropwhile
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, Field, FiniteFloat, Json, NonNegativeInt, TypeAdapter, ValidationError

from annotation.engine.ratings.contents import (
    RatedOutput,
    RatedTexts,
    Rating,
    Ratings,
    TextFinder,
    placed,
    require_few_judges,
    require_few_rows,
    require_name,
    systems_of,
)
from annotation.engine.ratings.labels import Labels
from annotation.engine.schemes import ESA, MISSING, Scheme, Tag
from annotation.engine.wmt import Languages, choose_languages
from workbench.core.errors import InputError
from workbench.core.formats.spreadsheets import FORMULA, csv_lines
from workbench.core.progress import note

# A row's fourth cell tells a real output (TGT) from one that was damaged as a check (BAD).
ROW = re.compile(r'(?:(?: *"(?:[^"]|"")*+"|[^"]*?)([,;\t])){3} *"?(?:TGT|BAD)"? *\1')
TUTORIAL = re.compile(r"(?:.*-)?tutorial\d*")
UNCOUNTED_DOCUMENT = re.compile("#(?:incomplete|dup)")
DOMAIN_IN_NAME = re.compile(r"test-[a-z]+-([a-z]+)_")  # as in WMT's test-en-news_euronews-en.43091
ROWS_SEARCHED = 20
DECIMAL_CELLS = ("score", "start_time", "end_time")


class AppraiseSpan(BaseModel):
    """Its indices count UTF-16 units, as the judge's browser did, and the end is inclusive."""

    start_i: NonNegativeInt | Literal["missing"]
    end_i: NonNegativeInt | Literal["missing"]
    severity: str = "undecided"
    error_type: str | list[str] | None = None


class AppraiseRow(NamedTuple):
    judge: str
    system: str
    segment: Annotated[int, Field(ge=0, lt=10**9)]  # a line, from 0
    kind: Literal["TGT", "BAD"]
    source_language: str
    target_language: str
    score: FiniteFloat
    document: str
    flag: str
    spans: Json[list[AppraiseSpan]]
    start_time: FiniteFloat
    end_time: FiniteFloat


def delimiter_of(lines: Sequence[str]) -> str | None:
    """What separates the cells, if these lines are Appraise's at all."""
    return next((found[1] for line in lines[:ROWS_SEARCHED] if (found := ROW.match(line[:2000]))), None)


def read_appraise(
    lines: Sequence[str],
    file: str,
    scheme: Scheme | None = None,
    languages: str = "",
    find_texts: TextFinder | None = None,
) -> Ratings:
    """Read the rows that WMT counts. `languages`, such as eng-ces, chooses among a file's language pairs."""
    labels = Labels(scheme or ESA, file)
    by_languages = _counted_rows(lines, file)
    chosen = choose_languages(by_languages, languages, file, "Name one as the language pair (--languages)")
    outputs: dict[tuple[int, str], RatedOutput] = {}
    for number, row in by_languages[chosen]:
        _require_on_scale(row.score, labels.scheme, file, number)
        key = row.segment, row.system
        if key not in outputs:
            texts = find_texts(row.system, row.segment) if find_texts else RatedTexts()
            named = DOMAIN_IN_NAME.match(row.document)
            domain = texts.source.domain or (named[1] if named else "")
            outputs[key] = RatedOutput(row.system, row.segment, texts, row.document, domain)
        rated = outputs[key]
        tags = [_tag(span, rated.texts, labels, number) for span in row.spans]
        rated.ratings.append(Rating(row.judge, tags, row.score))
        require_few_judges(len(rated.ratings), file, number)
    labels.note_additions()
    ordered = [outputs[key] for key in sorted(outputs)]
    return Ratings(ordered, labels.scheme, systems_of(ordered), chosen)


def _counted_rows(lines: Sequence[str], file: str) -> dict[Languages, list[tuple[int, AppraiseRow]]]:
    """Each language pair's rows, with their line numbers. Of a judge's rows for an output, the latest."""
    latest: dict[tuple[object, ...], tuple[int, AppraiseRow]] = {}
    left_out: Counter[str] = Counter()
    for number, row in _rows(lines, file):
        key = row.source_language, row.target_language, row.segment, row.system, row.judge
        if TUTORIAL.fullmatch(row.system):
            left_out["of the tutorial"] += 1
        elif row.kind == "BAD":
            left_out["that are checks (BAD)"] += 1
        elif UNCOUNTED_DOCUMENT.search(row.document):
            left_out["of documents marked #incomplete or #dup"] += 1
        else:
            if key in latest:
                left_out["that their judge replaced"] += 1
            if key not in latest or row.end_time >= latest[key][1].end_time:
                latest[key] = number, row
    if not latest:
        raise InputError.at(file, None, "no row scores a real output", "Give a file with TGT rows")
    if left_out:
        note(f"Rows left out: {', '.join(f'{count:,} {reason}' for reason, count in left_out.items())}.")
    found: dict[Languages, list[tuple[int, AppraiseRow]]] = {}
    for number, row in latest.values():
        found.setdefault((row.source_language.lower(), row.target_language.lower()), []).append((number, row))
    return found


def _rows(lines: Sequence[str], file: str) -> Iterator[tuple[int, AppraiseRow]]:
    """A title or header that somebody added is passed over. A faulty first row is refused like any other."""
    delimiter = delimiter_of(lines)
    if delimiter is None:
        raise InputError.at(file, None, "no row has TGT or BAD in its fourth cell", "Give Appraise's CSV")
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
    rows = dropwhile(_is_heading, reader)
    parse = TypeAdapter(AppraiseRow).validate_python
    try:
        for count, cells in enumerate(rows, 1):
            number = reader.line_num
            require_few_rows(count, file, number)
            if "".join(cells).strip():
                named = _cleaned(cells, file, number)
                if delimiter == ";":  # as spreadsheets save it where the decimal mark is a comma
                    named |= {name: named[name].replace(",", ".") for name in DECIMAL_CELLS}
                row = parse(named)
                require_name(row.judge, "the judge", file, number)
                require_name(row.system, "the system", file, number)
                yield number, row
    except csv.Error as error:
        raise InputError.at(file, reader.line_num, str(error), "Save the file as CSV again") from error
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{str(first['loc'][0]).replace('_', ' ')} is faulty ({first['msg'].lower()})"
        raise InputError.at(file, number, cause, "Mend the row or remove it") from error


def _is_heading(cells: Sequence[str]) -> bool:
    return len(cells) < 4 or not (cells[2].strip().isdecimal() or cells[3].strip() in ("TGT", "BAD"))


def _cleaned(cells: Sequence[str], file: str, number: int) -> dict[str, str]:
    """A row's cells by name, without the apostrophes that keep a spreadsheet from running them."""
    cells = [cell[1:] if cell[:1] == "'" and FORMULA.match(cell[1:]) else cell.strip() for cell in cells]
    width = len(AppraiseRow._fields)
    if len(cells) < width or any(cells[width:]):
        cause = f"the row has {len(cells)} cells, but Appraise writes {width}"
        raise InputError.at(file, number, cause, "Mend the row or remove it")
    return dict(zip(AppraiseRow._fields, cells, strict=False))


def _require_on_scale(score: float, scheme: Scheme, file: str, number: int) -> None:
    if scheme.scale is None:
        raise InputError.at(
            file, None, f"it has scores, but {scheme.name} has no scale", "Choose another scheme"
        )
    if not scheme.scale.low <= score <= scheme.scale.high:
        cause = f"the score {score:g} is not from {scheme.scale.low} to {scheme.scale.high}"
        raise InputError.at(file, number, cause, "Mend the row, or choose another scheme")


def _tag(span: AppraiseSpan, texts: RatedTexts, labels: Labels, number: int) -> Tag:
    category = "/".join(span.error_type) if isinstance(span.error_type, list) else span.error_type or ""
    label = labels.read(category, span.severity, number)
    if span.start_i == "missing" or span.end_i == "missing":
        return Tag(MISSING, 0, 0, *label)
    start, end = (_code_points(texts.output.raw, units) for units in (span.start_i, span.end_i + 1))
    return placed(Tag("output", 0, 0, *label), texts.output, start, end)


def _code_points(text: str, units: int) -> int:
    """How many code points the text's first UTF-16 units hold. Without the text, the units must do."""
    return len(text.encode("utf-16-le")[: 2 * units].decode("utf-16-le", "replace")) if text else units


def _units(text: str, code_points: int) -> int:
    return len(text[:code_points].encode("utf-16-le")) // 2 if text else code_points


def appraise_lines(ratings: Ratings) -> Iterator[str]:
    """A row for each rating that has a score. Both times are 0, since each judge has one row at most."""
    return csv_lines(
        (
            *(rating.judge, rated.system, rated.line, "TGT", *ratings.languages, _number(rating.score)),
            *(rated.document, False, json.dumps([_span(tag, rated.texts) for tag in rating.tags]), 0, 0),
        )
        for rated in ratings.outputs
        for rating in rated.ratings
        if rating.score is not None
    )


def _span(tag: Tag, texts: RatedTexts) -> dict[str, Any]:
    """The format marks the output alone, so whatever stands on another side is an omission."""
    label = {"severity": tag.severity.lower() or "undecided", "error_type": tag.category or None}
    if tag.side != "output":
        return {"start_i": "missing", "end_i": "missing", **label}
    start, end = (_units(texts.output.raw, edge) for edge in tag.characters(texts.output))
    # An empty span ends before it starts, and indices are never negative.
    return {"start_i": start, "end_i": end - 1, **label} if end else {"start_i": 1, "end_i": 0, **label}


def _number(score: float) -> float:
    return int(score) if score == int(score) else score
