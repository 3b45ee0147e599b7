"""MQM TSV: a row for each error, with its span between `<v>` and `</v>` in running text."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import regex

from annotation.engine.schemes import NO_ERROR, Scheme, Tag
from workbench.core.errors import InputError
from workbench.core.formats.spreadsheets import Table
from workbench.core.progress import note

HEADER = ("system", "doc", "doc_id", "seg_id", "rater", "source", "target", "category", "severity", "comment")
REQUIRED = ("system", "rater", "source", "target", "category", "severity")
MAX_ROWS = 500_000
MAX_RATERS = 50  # of one segment
MAX_NAME = 200
MAX_NEW_CATEGORIES = 200
COLUMN_OF_SIDE = {"output": "target", "source": "source"}
SPACE = re.compile(r"\s+")
LINE_BREAK = re.compile(r"[\t\r\n]")
MARK = re.compile(r"</?v>")
ESCAPED_MARK = re.compile(r"&((?:amp;)*)lt;(/?v)&gt;")
TOKEN = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]|[^\W\p{Han}\p{Hiragana}\p{Katakana}]+|[^ ]")


class Text(NamedTuple):
    """A sentence as it was written, and its tokens, which occur in it in order."""

    raw: str
    tokens: Sequence[str]

    @classmethod
    def of(cls, tokens: Sequence[str]) -> "Text":
        return cls(" ".join(tokens), tokens)


class Segment(NamedTuple):
    """One system's output for one sentence, and each rater's tags on it."""

    system: str
    doc: str
    doc_id: str
    seg_id: str
    source: Text
    output: Text
    ratings: Sequence[tuple[str, Sequence[Tag]]]


def read_mqm(lines: Sequence[str], name: str, scheme: Scheme) -> tuple[list[Segment], Scheme]:
    """The file's segments, and the scheme with any further categories that the file uses."""
    table = Table(lines, name, REQUIRED, plain_tabs=True)
    columns = {column: table.column(column) for column in HEADER}
    if columns["seg_id"] is None:
        columns["seg_id"] = table.column("globalSegId")  # its name since WMT 2023
    labels = _Labels(scheme, name)
    drafts: dict[tuple[str, str, str], _Draft] = {}
    for count, (number, cells) in enumerate(table, 1):
        if count > MAX_ROWS:
            raise InputError.at(name, number, f"there are over {MAX_ROWS:,} rows", "Split the file")
        row = {column: "" if place is None else cells[place] for column, place in columns.items()}
        for column in ("system", "seg_id", "rater", "category"):
            if not 0 < len(row[column]) <= MAX_NAME:
                cause = f"{column} is missing or too long"
                raise InputError.at(name, number, cause, f"Give it 1 to {MAX_NAME} characters")
        key = row["system"], row["doc"], row["seg_id"]
        if key not in drafts:
            drafts[key] = _Draft(row)
        drafts[key].add(row, labels.read(row["category"], row["severity"], number))
        if len(drafts[key].ratings) > MAX_RATERS:
            raise InputError.at(name, number, f"the segment has over {MAX_RATERS} raters", "Split the file")
    if not drafts:
        raise InputError.at(name, None, "there are no rows under the header", "Give a file with ratings")
    if labels.added:
        note(f"Added to the scheme for this file: {', '.join(labels.added)}.")
    if unplaced := sum(draft.unplaced for draft in drafts.values()):
        note(f"{unplaced:,} of the errors lost their span, since their row's text differs from earlier rows.")
    return [draft.segment() for draft in drafts.values()], labels.scheme


class _Labels:
    """A file's categories and severities in the scheme's spelling."""

    def __init__(self, scheme: Scheme, name: str) -> None:
        self.scheme, self.name = scheme, name
        self.added: list[str] = []
        self.paths = {path.casefold(): path for path in scheme.by_path}
        self.severities = {severity.casefold(): severity for severity in scheme.severities or [""]}

    def read(self, category: str, severity: str, number: int) -> tuple[str, str] | None:
        """None for a row that says there is no error."""
        path = "/".join(label.strip() for label in category.split("/")).removesuffix("!")
        if path.casefold().replace(" ", "-") == NO_ERROR.casefold():
            return None
        if severity.casefold() not in self.severities:
            known = ", ".join(self.scheme.severities) or "none"
            cause = f"the severity {severity[:40]!r} is not in {self.scheme.name}, which has {known}"
            raise InputError.at(self.name, number, cause, "Mend the row, or choose another scheme")
        if path.casefold() not in self.paths:
            self._add(path, number)
        return self.paths[path.casefold()], self.severities[severity.casefold()]

    def _add(self, path: str, number: int) -> None:
        self.added.append(path)
        if len(self.added) > MAX_NEW_CATEGORIES:
            cause = f"over {MAX_NEW_CATEGORIES} categories are not in {self.scheme.name}"
            raise InputError.at(self.name, number, cause, "Choose another scheme")
        try:
            self.scheme = self.scheme.extended([path])
        except InputError as error:
            raise InputError(f"{self.name}, line {number}: {error}") from error
        self.paths = {known.casefold(): known for known in self.scheme.by_path}


class _Draft:
    """A segment while its rows are read. Spans count characters other than spaces, which raters move."""

    def __init__(self, row: Mapping[str, str]) -> None:
        self.names = row["system"], row["doc"], row["doc_id"], row["seg_id"]
        self.texts = {"output": _unmarked(row["target"]), "source": _unmarked(row["source"])}
        self.ratings: dict[str, list[Tag]] = {}
        self.unplaced = 0

    def add(self, row: Mapping[str, str], label: tuple[str, str] | None) -> None:
        tags = self.ratings.setdefault(row["rater"], [])
        if label is None:
            return
        side = "source" if "<v>" in row["source"] and "<v>" not in row["target"] else "output"
        pieces = [_squeezed(_unmarked(piece)) for piece in MARK.split(row[COLUMN_OF_SIDE[side]])]
        start = end = 0
        if len(pieces) > 1 and "".join(pieces) != _squeezed(self.texts[side]):
            self.unplaced += 1
        elif len(pieces) > 1:  # a mark that is never closed runs to the end
            start, end = len(pieces[0]), len(pieces[0]) + len("".join(pieces[1 : max(2, len(pieces) - 1)]))
        tags.append(Tag(side, start, end, *label, row["comment"]))

    def segment(self) -> Segment:
        texts, token_at = {}, {}
        for side, raw in self.texts.items():
            spans = [tag for tags in self.ratings.values() for tag in tags if tag.side == side]
            tokens = _tokens(raw, {edge for tag in spans for edge in (tag.start, tag.end)})
            texts[side] = Text(raw, tokens)
            token_at[side] = list(accumulate(map(len, tokens), initial=0)).index
        ratings = [
            (
                rater,
                [
                    tag._replace(start=token_at[tag.side](tag.start), end=token_at[tag.side](tag.end))
                    for tag in tags
                ],
            )
            for rater, tags in self.ratings.items()
        ]
        return Segment(*self.names, texts["source"], texts["output"], ratings)


def _unmarked(text: str) -> str:
    return ESCAPED_MARK.sub(_unescaped, MARK.sub("", text))


def _unescaped(match: re.Match[str]) -> str:
    return f"&{match[1].removeprefix('amp;')}lt;{match[2]}&gt;" if match[1] else f"<{match[2]}>"


def _escaped(text: str) -> str:
    """Keep a literal `<v>`, and text that looks like an escaped one, apart from our marks."""
    text = ESCAPED_MARK.sub(r"&amp;\1lt;\2&gt;", text)
    return MARK.sub(lambda mark: f"&lt;{mark[0][1:-1]}&gt;", text)


def _squeezed(text: str) -> str:
    return SPACE.sub("", text)


def _tokens(text: str, edges: set[int]) -> list[str]:
    """Words and marks, cut further wherever a span starts or ends inside one."""
    tokens = TOKEN.findall(SPACE.sub(" ", text))
    ends = set(accumulate(map(len, tokens), initial=0))
    if edges <= ends:
        return tokens
    letters = "".join(tokens)
    return [letters[start:end] for start, end in pairwise(sorted(ends | edges))]


def mqm_lines(segments: Iterable[Segment]) -> Iterator[str]:
    """The format has no reference, so a tag on the reference is written without a span."""
    yield "\t".join(HEADER) + "\n"
    for segment in segments:
        for rater, tags in segment.ratings:
            for tag in tags or [Tag("output", 0, 0, NO_ERROR, NO_ERROR)]:
                texts = _marked(segment.source, "source", tag), _marked(segment.output, "output", tag)
                cells = (*segment[:4], rater, *texts, tag.category, tag.severity, tag.comment)
                yield "\t".join(LINE_BREAK.sub(" ", cell) for cell in cells) + "\n"


def _marked(text: Text, side: str, tag: Tag) -> str:
    if tag.side != side or tag.start == tag.end:
        return _escaped(text.raw)
    start = end = 0
    for index, token in enumerate(text.tokens[: tag.end]):
        end = text.raw.index(token, end) + len(token)
        if index == tag.start:
            start = end - len(token)
    before, span, after = map(_escaped, (text.raw[:start], text.raw[start:end], text.raw[end:]))
    return f"{before}<v>{span}</v>{after}"
