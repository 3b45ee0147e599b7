"""Error tags counted by category and system, and how far their taggers agree."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from annotation.engine.merging import dice
from annotation.engine.schemes import Category, Scheme, Tag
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


class Cell(NamedTuple):
    errors: float
    per_100_words: float | None


class Row(NamedTuple):
    path: str
    label: str
    depth: int
    subtotal: bool  # the row adds up those below it
    unspecified: bool  # the row holds the tags that stop at an inner category
    cells: list[Cell]


class Column(NamedTuple):
    system: str
    sentences: int
    words: int
    clean: float  # sentences without errors
    total: Cell
    score: float | None  # the mean weight of a sentence's errors, if the scheme has weights


@dataclass(frozen=True)
class ErrorTable:
    columns: list[Column]
    rows: list[Row]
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


def shares(readings: Sequence[Reading]) -> list[tuple[Reading, float]]:
    """The readings of one output that count, with shares that add up to 1 and are equal for each tagger.

    An adjudication replaces the rest. With three systems or more, a tagger may meet an output twice.
    """
    if len(readings) == 1:
        return [(readings[0], 1.0)]
    counted = [reading for reading in readings if reading.adjudicated] or readings
    turns = Counter(reading.tagger for reading in counted)
    return [(reading, 1 / len(turns) / turns[reading.tagger]) for reading in counted]


def sentence_scores(readings: Iterable[Reading], scheme: Scheme) -> dict[tuple[str, int], float]:
    """MQM's score for each system and line: weights summed for each tagger, then averaged. 0 is best."""
    return {
        output: sum(share * sum(map(scheme.weight, reading.tags)) for reading, share in shares(group))
        for output, group in by_output(readings).items()
    }


class _Sums:
    """One system's averaged counts."""

    def __init__(self) -> None:
        self.lines: set[int] = set()
        self.words, self.clean, self.weight = 0, 0.0, 0.0
        self.errors: dict[str, float] = defaultdict(float)

    def add(self, readings: Sequence[Reading], scheme: Scheme) -> None:
        self.lines.add(readings[0].line)
        self.words += readings[0].words
        for reading, share in shares(readings):
            self.clean += share * (not reading.tags)
            for tag in reading.tags:
                self.errors[tag.category] += share
                self.weight += share * scheme.weight(tag)

    def cell(self, paths: Iterable[str]) -> Cell:
        errors = sum(self.errors.get(path, 0.0) for path in paths)
        return Cell(errors, 100 * errors / self.words if self.words else None)

    def column(self, system: str, scheme: Scheme) -> Column:
        score = self.weight / len(self.lines) if scheme.weighted and self.lines else None
        return Column(system, len(self.lines), self.words, self.clean, self.cell(scheme.by_path), score)


def error_table(readings: Iterable[Reading], scheme: Scheme, systems: Sequence[str]) -> ErrorTable:
    """Errors by category and system. Taggers are averaged on each output, never summed."""
    sums = {system: _Sums() for system in systems}
    for (system, _), group in by_output(readings).items():
        sums[system].add(group, scheme)

    def rows(category: Category) -> Iterable[Row]:
        path, depth, inner = category.path, category.depth, bool(category.children)
        below = [other.path for other in category.walk()]
        yield Row(path, category.label, depth, inner, False, [one.cell(below) for one in sums.values()])
        for child in category.children:
            yield from rows(child)
        own = [one.cell([path]) for one in sums.values()]
        if inner and any(cell.errors for cell in own):
            yield Row(path, "Not further specified", depth + 1, False, True, own)

    return ErrorTable(
        columns=[sums[system].column(system, scheme) for system in systems],
        rows=[row for category in scheme.categories for row in rows(category)],
        same_sentences=len({frozenset(one.lines) for one in sums.values()}) <= 1,
    )


def _shared(readings: Iterable[Reading]) -> Iterable[tuple[Reading, Reading]]:
    """Each two taggers' first unaided readings of one output, in the order of their names."""
    for group in by_output(one for one in readings if not (one.adjudicated or one.aided)).values():
        if len(group) > 1:
            firsts = {reading.tagger: reading for reading in reversed(group)}
            yield from combinations([firsts[tagger] for tagger in sorted(firsts)], 2)


def _main(tag: Tag) -> str:
    return tag.category.partition("/")[0]


def marked_words(tags: Iterable[Tag]) -> tuple[set[object], set[object], set[object]]:
    """The marked words: alone, with their main category, and with their category."""
    marks = [((tag.side, word), tag) for tag in tags for word in range(tag.start, tag.end)]
    return (
        {word for word, _ in marks},
        {(word, _main(tag)) for word, tag in marks},
        {(word, tag.category) for word, tag in marks},
    )


def tagger_agreement(readings: Iterable[Reading]) -> list[TaggerAgreement]:
    """How far each two taggers marked the same words, on the outputs that both read."""
    outputs: Counter[tuple[str, str]] = Counter()
    common: Counter[tuple[tuple[str, str], int]] = Counter()
    total = common.copy()
    for one, other in _shared(readings):
        names = one.tagger, other.tagger
        outputs[names] += 1
        for level, sets in enumerate(zip(marked_words(one.tags), marked_words(other.tags), strict=True)):
            common[names, level] += len(sets[0] & sets[1])
            total[names, level] += len(sets[0]) + len(sets[1])
    return [
        TaggerAgreement(*names, count, *(dice(common[names, n], total[names, n]) for n in range(3)))
        for names, count in sorted(outputs.items())
    ]


def category_agreement(readings: Iterable[Reading], scheme: Scheme) -> dict[str, Agreement]:
    """Kappa on whether an output has an error: of any kind (under ""), and of each main category.

    Chance comes from the pooled share of "yes", as in Scott's pi, since the pairs of taggers vary.
    """
    pairs = 0
    yes: Counter[str] = Counter()
    disputes: Counter[str] = Counter()
    for pair in _shared(readings):
        one, other = ({"", *map(_main, reading.tags)} if reading.tags else set() for reading in pair)
        pairs += 1
        yes.update([*one, *other])
        disputes.update(one ^ other)
    rates = {path: yes[path] / max(2 * pairs, 1) for path in ("", *(main.path for main in scheme.categories))}
    return {
        path: Agreement.of(pairs - disputes[path], pairs, rate**2 + (1 - rate) ** 2)
        for path, rate in rates.items()
    }
