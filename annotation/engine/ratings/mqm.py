"""MQM TSV, in each of Google's forms since 2020: a row for each error, with its span marked in the text.

The format has no place for tokens, a reference, a score or the scheme. Our own files keep those in a last
column of JSON, so that they read back to the same tables. Other tools pass it over.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import regex
from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from annotation.engine.ratings.contents import (
    RatedOutput,
    RatedTexts,
    Rating,
    Ratings,
    placed,
    require_few_judges,
    require_few_rows,
    require_name,
    systems_of,
)
from annotation.engine.ratings.labels import Labels, says_no_error
from annotation.engine.ratings.marks import marked, span_in, unmarked
from annotation.engine.schemes import MISSING, MQM, NO_ERROR, PUBLISHED_MQM, Scheme, Tag
from workbench.core.errors import InputError
from workbench.core.formats.spreadsheets import DelimitedFile
from workbench.core.progress import note
from workbench.core.sentences import Sentence, Token

HEADER = (
    *("system", "doc", "doc_id", "seg_id", "rater", "source", "target", "category", "severity"),
    *("comment", "metadata"),
)
REQUIRED = ("system", "rater", "source", "target", "category", "severity")
NAMES_SINCE_2023 = {"doc_id": "docSegId", "seg_id": "globalSegId"}
ATTENTION_CHECK = "hotw-test"  # the severity of a row whose error was put in on purpose
LINE_BREAK = re.compile(r"[\t\r\n]")
CSV_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
# For files that name no tokens: words, single marks, and each character of Chinese and Japanese.
TOKEN = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]|[^\W\p{Han}\p{Hiragana}\p{Katakana}]+|\S")


class Extras(BaseModel):
    """What our own files add to a row."""

    # On a file's first row:
    scheme: dict[str, Any] | None = None
    systems: list[str] = []
    # On an output's first row:
    domain: str = ""
    tokens: dict[str, list[str]] = {}  # by side, where `TOKEN` would cut the text otherwise
    # On any row:
    reference: str = ""  # with the row's span, if that lies in the reference
    side: str = ""  # of a tag whose side no mark shows
    score: FiniteFloat | None = None


class Metadata(BaseModel):
    """The last column. Google's files have many more fields there, which we pass over."""

    note: str | None = None
    workbench: Extras = Field(default_factory=Extras)


def read_mqm(lines: Sequence[str], file: str, scheme: Scheme | None = None) -> Ratings:
    """Read a file's lines. Without a `scheme`, the weights are those of the file's own, or else MQM's.

    In a file that is not ours, MQM weighs a source error as Google's published scores do.
    """
    rows = list(_rows(lines, file))
    if not rows:
        raise InputError.at(file, None, "there are no rows under the header", "Give a file with ratings")
    first = rows[0][2]
    if first.scheme:
        scheme = scheme or Scheme.from_record(first.scheme)
    elif scheme is None or scheme == MQM:
        scheme = PUBLISHED_MQM
    labels = Labels(scheme, file)
    drafts: dict[tuple[str, ...], _Draft] = {}
    for number, row, extras in rows:
        key = row["system"], row["doc"], row["segment"]
        if key not in drafts:
            drafts[key] = _Draft(row, extras)
        if labels.scheme.categories:
            require_name(row["category"], "category", file, number)
        is_error = not says_no_error(row["category"])
        label = labels.read(row["category"], row["severity"], number) if is_error else None
        drafts[key].add(row, extras, label)
        require_few_judges(len(drafts[key].tags), file, number)
    labels.note_additions()
    if unplaced := sum(draft.unplaced for draft in drafts.values()):
        note(f"{unplaced:,} of the errors lost their span, since their row's text differs from earlier rows.")
    line_of = _number_segments({key[1:]: draft.row["seg_id"] for key, draft in drafts.items()})
    outputs = [draft.finished(line_of[key[1:]]) for key, draft in drafts.items()]
    return Ratings(outputs, labels.scheme, list(dict.fromkeys([*first.systems, *systems_of(outputs)])))


def _rows(lines: Sequence[str], file: str) -> Iterator[tuple[int, dict[str, str], Extras]]:
    """Each row's line number, cells and extras, without the attention checks."""
    table = DelimitedFile(lines, file, REQUIRED, plain_tabs=not _is_quoted_as_csv(lines))
    columns = {name: table.column(name) for name in HEADER}
    columns |= {old: table.column(new) for old, new in NAMES_SINCE_2023.items() if columns[old] is None}
    # Since 2023 a segment is known by its place in its document, and `globalSegId` may be 0 throughout.
    numbering = "seg_id" if table.column(NAMES_SINCE_2023["doc_id"]) is None else "doc_id"
    columns["segment"] = columns[numbering]
    checks = 0
    for count, (number, cells) in enumerate(table, 1):
        require_few_rows(count, file, number)
        row = {name: "" if place is None else cells[place] for name, place in columns.items()}
        for column in ("system", numbering, "rater"):
            require_name(row[column], column, file, number)
        if row["severity"].casefold() == ATTENTION_CHECK:
            checks += 1
        else:
            metadata = _metadata(row["metadata"], file, number)
            yield number, row | {"comment": row["comment"] or metadata.note or ""}, metadata.workbench
    if checks:
        note(f"Left out {checks:,} of the rows, which are attention checks (HOTW-test).")


def _is_quoted_as_csv(lines: Sequence[str]) -> bool:
    """The 2020 files quote a cell that holds a quote, and double that one. Later files leave quotes alone.

    So a file is quoted only if all of its quotes keep that rule, and some are doubled.
    """
    doubled = False
    for cell in (cell for line in lines if '"' in line for cell in line.split("\t") if '"' in cell):
        if not CSV_QUOTED.fullmatch(cell):
            return False
        doubled |= '""' in cell[1:-1]
    return doubled


def _metadata(cell: str, file: str, number: int) -> Metadata:
    if not cell.startswith("{"):  # as in Marot, anything else is the rater's note
        return Metadata(note=cell)
    try:
        return Metadata.model_validate_json(cell)
    except ValidationError as error:
        cause = f"its metadata cannot be read ({error.errors()[0]['msg']})"
        raise InputError.at(file, number, cause, "Mend the JSON, or empty the cell") from error


def _number_segments(seg_ids: Mapping[tuple[str, ...], str]) -> dict[tuple[str, ...], int]:
    """A line for each segment. It follows the segment's `seg_id`, if those number the whole file from 1."""
    distinct = list(seg_ids)
    numbers = [int(seg_id) if seg_id.isdecimal() and len(seg_id) < 10 else 0 for seg_id in seg_ids.values()]
    usable = min(numbers) > 0 and len(set(numbers)) == len(distinct)
    lines = [number - 1 for number in numbers] if usable else range(len(distinct))
    return dict(zip(distinct, lines, strict=True))


class _Draft:
    """An output while its rows are read. Its first row gives its texts."""

    def __init__(self, row: Mapping[str, str], extras: Extras) -> None:
        self.row, self.domain = row, extras.domain
        cells = _cells_by_side(row, extras)
        self.texts = RatedTexts(
            **{side: _cut(unmarked(cells[side]), extras.tokens.get(side)) for side in cells}
        )
        self.tags: dict[str, list[Tag]] = {}  # by rater
        self.scores: dict[str, float] = {}
        self.unplaced = 0

    def add(self, row: Mapping[str, str], extras: Extras, label: tuple[str, str] | None) -> None:
        """`label` is the row's category and severity, or None if it says that there is no error."""
        tags = self.tags.setdefault(row["rater"], [])
        if extras.score is not None:
            self.scores[row["rater"]] = extras.score
        if label is None:
            return
        cells = _cells_by_side(row, extras)
        unmarked_side = extras.side if extras.side in (*cells, MISSING) else "output"
        side = next((side for side, cell in cells.items() if "<v>" in cell), unmarked_side)
        tag, sentence = Tag(side, 0, 0, *label, row["comment"]), self.texts.of(side)
        span = span_in(sentence.raw, cells.get(side, ""))
        self.unplaced += span is None
        tags.append(placed(tag, sentence, *span) if span else tag)

    def finished(self, line: int) -> RatedOutput:
        row = self.row
        ratings = [Rating(rater, tags, self.scores.get(rater)) for rater, tags in self.tags.items()]
        numbers = row["doc_id"], row["seg_id"] if row["seg_id"] == row["segment"] else str(line + 1)
        return RatedOutput(row["system"], line, self.texts, row["doc"], self.domain, ratings, numbers)


def _cells_by_side(row: Mapping[str, str], extras: Extras) -> dict[str, str]:
    return {"output": row["target"], "source": row["source"], "reference": extras.reference}


def _cut(raw: str, words: Sequence[str] | None = None) -> Sentence:
    if words is not None:
        return Sentence.located(raw, words)
    return Sentence(raw, tuple(Token(found[0], *found.span()) for found in TOKEN.finditer(raw)))


def mqm_lines(ratings: Ratings) -> Iterator[str]:
    """The lines of a file, with their ends. Outputs must come in the order of their lines."""
    yield "\t".join(HEADER) + "\n"
    said_once: dict[str, Any] = {"scheme": dict(ratings.scheme.record), "systems": list(ratings.systems)}
    place_in_document = _places_in_documents(ratings.outputs)
    for rated in ratings.outputs:
        numbers = rated.numbers or (str(place_in_document[rated.line]), str(rated.line + 1))
        said_once |= _about_output(rated)
        for rating in rated.ratings:
            for tag in rating.tags or [Tag("output", 0, 0, NO_ERROR, NO_ERROR)]:
                texts = {side: _marked_side(rated.texts, side, tag) for side in RatedTexts._fields}
                extras = said_once | _about_tag(tag, texts["reference"]) | {"score": rating.score}
                metadata = Metadata(workbench=Extras.model_validate(extras))
                severity = tag.severity or ("undecided" if ratings.scheme.severities else "")
                cells = (
                    *(rated.system, rated.document, *numbers, rating.judge, texts["source"], texts["output"]),
                    *(tag.category, severity, tag.comment, metadata.model_dump_json(exclude_defaults=True)),
                )
                yield "\t".join(LINE_BREAK.sub(" ", cell) for cell in cells) + "\n"
                said_once = {}


def _places_in_documents(outputs: Sequence[RatedOutput]) -> dict[int, int]:
    """Each line's number within its document, from 1."""
    seen: Counter[str] = Counter()
    places = {}
    for line, document in {rated.line: rated.document for rated in outputs}.items():
        seen[document] += 1
        places[line] = seen[document]
    return places


def _about_output(rated: RatedOutput) -> dict[str, Any]:
    """The extras of an output's first row. The reference is there only if some tag needs it."""
    sides = {"source", "output", *(tag.side for rating in rated.ratings for tag in rating.tags)}
    texts = {side: rated.texts.of(side) for side in RatedTexts._fields if side in sides}
    tokens = {side: text.words for side, text in texts.items() if text.words != TOKEN.findall(text.raw)}
    reference = marked(texts["reference"].raw) if "reference" in texts else ""
    return {"domain": rated.domain, "tokens": tokens, "reference": reference}


def _about_tag(tag: Tag, marked_reference: str) -> dict[str, str]:
    if tag.start == tag.end:
        return {} if tag.side == "output" else {"side": tag.side}
    return {"reference": marked_reference} if tag.side == "reference" else {}


def _marked_side(texts: RatedTexts, side: str, tag: Tag) -> str:
    sentence = texts.of(side)
    has_span = tag.side == side and tag.start < tag.end
    return marked(sentence.raw, *tag.characters(sentence)) if has_span else marked(sentence.raw)
