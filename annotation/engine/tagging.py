"""Error tags counted by category and system, and how far their taggers agree."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from annotation.engine.merging import dice
from annotation.engine.schemes import MISSING, Category, Scheme, Tag
from annotation.engine.statistics import Agreement


class Reading(NamedTuple):
    """One person's finished work on one system's output for one line. No tags means no errors."""

    system: str
    line: int
    tagger: str
    words: int  # in the output
    tags: Sequence[Tag]
    adjudicated: bool = False
    aided: bool = False  # by suggestions, which would flatter agreement
    score: float | None = None  # on the scheme's scale


class ErrorCount(NamedTuple):
    errors: float
    per_100_words: float | None


class CategoryRow(NamedTuple):
    path: str
    label: str
    depth: int
    subtotal: bool  # the row adds up those below it
    unspecified: bool  # the row holds the tags that stop at an inner category
    cells: list[ErrorCount]


class SystemColumn(NamedTuple):
    system: str
    sentences: int
    words: int
    clean: float  # sentences without errors
    total: ErrorCount
    score: float | None  # the mean weight of a sentence's errors, if the scheme has weights


@dataclass(frozen=True)
class ErrorTable:
    columns: list[SystemColumn]
    rows: list[CategoryRow]
    same_sentences: bool  # if not, compare rates and not counts


class TaggerAgreement(NamedTuple):
    """Dice overlaps in percent: of the marked words, and of those with their main or exact category."""

    first: str
    second: str
    outputs: int
    words: float | None
    main_category: float | None
    category: float | None


def by_output(readings: Iterable[Reading]) -> dict[tuple[str, int], list[Reading]]:
    outputs = defaultdict(list)
    for reading in readings:
        outputs[reading.system, reading.line].append(reading)
    return outputs


def counted(readings: Sequence[Reading]) -> Sequence[Reading]:
    """The readings of one output to average, given one for each tagger. An adjudication replaces the rest."""
    if len(readings) == 1:
        return readings
    return [reading for reading in readings if reading.adjudicated] or readings


class _Sums:
    """One system's averaged counts."""

    def __init__(self) -> None:
        self.lines: set[int] = set()
        self.words, self.clean, self.weight = 0, 0.0, 0.0
        self.errors: dict[str, float] = defaultdict(float)

    def add(self, readings: Sequence[Reading], scheme: Scheme) -> None:
        self.lines.add(readings[0].line)
        self.words += readings[0].words
        share = 1 / len(readings)
        for reading in readings:
            self.clean += share * (not any(map(scheme.blames, reading.tags)))
            for tag in reading.tags:
                self.errors[tag.category] += share
                self.weight += share * scheme.weight(tag)

    def cell(self, paths: Iterable[str]) -> ErrorCount:
        errors = sum(self.errors.get(path, 0.0) for path in paths)
        return ErrorCount(errors, 100 * errors / self.words if self.words else None)

    def column(self, system: str, scheme: Scheme) -> SystemColumn:
        score = self.weight / len(self.lines) if scheme.weighted and self.lines else None
        return SystemColumn(system, len(self.lines), self.words, self.clean, self.cell(self.errors), score)


def error_table(readings: Iterable[Reading], scheme: Scheme, systems: Sequence[str]) -> ErrorTable:
    """Errors by category and system. Taggers are averaged on each output, never summed."""
    sums = {system: _Sums() for system in systems}
    for (system, _), group in by_output(readings).items():
        sums[system].add(counted(group), scheme)

    def rows(category: Category) -> Iterable[CategoryRow]:
        path, depth, inner = category.path, category.depth, bool(category.children)
        below = [other.path for other in category.walk()]
        yield CategoryRow(
            path, category.label, depth, inner, False, [one.cell(below) for one in sums.values()]
        )
        for child in category.children:
            yield from rows(child)
        own = [one.cell([path]) for one in sums.values()]
        if inner and any(cell.errors for cell in own):
            yield CategoryRow(path, f"{category.label}, not further specified", depth + 1, False, True, own)

    return ErrorTable(
        columns=[sums[system].column(system, scheme) for system in systems],
        rows=[row for category in scheme.categories for row in rows(category)],
        same_sentences=len({frozenset(one.lines) for one in sums.values()}) <= 1,
    )


def _shared(readings: Iterable[Reading]) -> Iterable[list[Reading]]:
    """The unaided readings of each output that has several, in the order of their taggers."""
    groups = by_output(one for one in readings if not (one.adjudicated or one.aided)).values()
    return (sorted(group, key=lambda reading: reading.tagger) for group in groups if len(group) > 1)


def _main(tag: Tag) -> str:
    return tag.category.partition("/")[0]


def _marked_places(tag: Tag) -> range:
    """A tag's tokens. The omission mark is one word, and in an import without text each character is."""
    if tag.side == MISSING:
        return range(1)
    return range(tag.start, tag.end) or range(tag.start_char or 0, tag.end_char or 0)


def marked_words(tags: Iterable[Tag]) -> tuple[set[object], set[object], set[object]]:
    """The marked words: alone, with their main category, and with their category."""
    marks = [((tag.side, word), tag) for tag in tags for word in _marked_places(tag)]
    return (
        {word for word, _ in marks},
        {(word, _main(tag)) for word, tag in marks},
        {(word, tag.category) for word, tag in marks},
    )


def tagger_agreement(readings: Iterable[Reading]) -> list[TaggerAgreement]:
    """How far each two taggers marked the same words, on the outputs that both read."""
    outputs: Counter[tuple[str, str]] = Counter()
    sums: dict[tuple[str, str], list[list[int]]] = defaultdict(lambda: [[0, 0], [0, 0], [0, 0]])
    for group in _shared(readings):
        outputs.update(combinations([reading.tagger for reading in group], 2))
        if any(reading.tags for reading in group):
            marks = {reading.tagger: marked_words(reading.tags) for reading in group}
            for first, second in combinations(marks, 2):
                for level, one, other in zip(sums[first, second], marks[first], marks[second], strict=True):
                    level[0] += len(one & other)
                    level[1] += len(one) + len(other)
    return [
        TaggerAgreement(*names, count, *(dice(*level) for level in sums[names]))
        for names, count in sorted(outputs.items())
    ]


def category_agreement(readings: Iterable[Reading], scheme: Scheme) -> dict[str, Agreement]:
    """Kappa on whether an output has an error: of any kind (under ""), and of each main category.

    Chance comes from the pooled share of "yes", as in Scott's pi, since the pairs of taggers vary.
    """
    pairs = 0
    yes: Counter[str] = Counter()
    disputes: Counter[str] = Counter()
    for group in _shared(readings):
        pairs += len(group) * (len(group) - 1) // 2
        found = [path for reading in group if reading.tags for path in {"", *map(_main, reading.tags)}]
        for path in set(found):
            votes = found.count(path)
            yes[path] += votes * (len(group) - 1)
            disputes[path] += votes * (len(group) - votes)
    rates = {path: yes[path] / max(2 * pairs, 1) for path in ("", *(main.path for main in scheme.categories))}
    return {
        path: Agreement.of(pairs - disputes[path], pairs, rate**2 + (1 - rate) ** 2)
        for path, rate in rates.items()
    }
