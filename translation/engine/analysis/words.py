"""Which words and n-grams an output gets right, and what is wrong with the others."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from translation.engine.analysis.differences import (
    MAX_COMPARED_TOKENS,
    Tokens,
    automatic_classes,
    closest_reference,
)
from translation.engine.metrics.ngrams import number_ngrams
from workbench.core.compute.arrays import Array, row_numbers
from workbench.core.corpus import Corpus

CLASSES = ("inflection", "reordering", "missing", "extra", "lexical")
CODES = ("", *CLASSES)
NGRAM_ORDER = 4


class Buckets(NamedTuple):
    """Ranges of whole numbers, each from one of `starts` up to the next."""

    starts: Sequence[int]

    @property
    def labels(self) -> list[str]:
        ranges = zip(self.starts, (start - 1 for start in self.starts[1:]), strict=False)
        closed = [f"{first}–{last}" if last > first else str(first) for first, last in ranges]
        return [*closed, f"{self.starts[-1]}+"]

    def of(self, values: Array) -> Array:
        return np.searchsorted(self.starts, values, side="right") - 1


LENGTHS = Buckets((0, 10, 20, 30, 40, 50, 60))
FREQUENCIES = Buckets((0, 1, 2, 3, 4, 5, 10, 100, 1000))


class WordClasses(NamedTuple):
    """The error class of each word of an output sentence and of its closest reference; "" if it is right."""

    closest: int  # which reference that is
    output: Sequence[str]
    reference: Sequence[str]

    def places(self, name: str) -> list[int]:
        """The words of one class: in the reference if they are missing, and else in the output."""
        classes = self.reference if name == "missing" else self.output
        return [place for place, own in enumerate(classes) if own == name]


def classify(output: Tokens, references: Sequence[Tokens], lemma: Callable[[str], str]) -> WordClasses:
    """An empty reference counts only if all are empty. An over-long sentence gets no classes."""
    filled = [number for number, reference in enumerate(references) if reference] or [0]
    if max(map(len, (output, *references))) > MAX_COMPARED_TOKENS:
        return WordClasses(filled[0], [""] * len(output), [""] * len(references[filled[0]]))
    closest = filled[closest_reference(output, [references[n] for n in filled]) if len(filled) > 1 else 0]
    return WordClasses(closest, *automatic_classes(output, references[closest], lemma))


@dataclass(frozen=True, eq=False)
class Classified:
    """An output beside the reference that is closest to each of its sentences. They share their word ids."""

    output: Corpus
    reference: Corpus
    errors: Array  # a row per sentence: how many words are in each of CLASSES
    # These two are None in what version 0.1 stored.
    closest: Array | None = None  # for each sentence, which reference that is
    codes: Array | None = None  # for each token of the output and then of the reference: its place in CODES

    @classmethod
    def of(
        cls, sentences: Iterable[tuple[Tokens, Sequence[Tokens]]], lemma: Callable[[str], str]
    ) -> "Classified":
        """From each output sentence with its references."""
        outputs, nearest, found = [], [], []
        for output, references in sentences:
            found.append(classify(output, references, lemma))
            outputs.append(output)
            nearest.append(references[found[-1].closest])
        text = Corpus.from_sentences(outputs)
        names = chain(*(own.output for own in found), *(own.reference for own in found))
        return cls(
            output=text,
            reference=Corpus.from_sentences(nearest, text.words),
            errors=np.array([[len(own.places(name)) for name in CLASSES] for own in found], np.int32),
            closest=np.array([own.closest for own in found], np.int32),
            codes=np.array(list(map(CODES.index, names)), np.int8),
        )

    def word_classes(self, row: int) -> WordClasses | None:
        """What `classify` gave for a row, if that was kept."""
        if self.closest is None or self.codes is None:
            return None
        output, reference = (
            [CODES[code] for code in codes[side.offsets[row] : side.offsets[row + 1]].tolist()]
            for side, codes in zip(
                (self.output, self.reference), np.split(self.codes, [len(self.output.tokens)]), strict=True
            )
        )
        return WordClasses(int(self.closest[row]), output, reference)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Classified":
        output, reference = (Corpus.from_arrays(arrays, name) for name in ("output", "reference"))
        return cls(output, reference, arrays["errors"], arrays.get("closest"), arrays.get("codes"))

    def to_arrays(self) -> dict[str, Array]:
        arrays = {"errors": self.errors, "closest": self.closest, "codes": self.codes}
        kept = {name: array for name, array in arrays.items() if array is not None}
        return self.output.to_arrays("output") | self.reference.to_arrays("reference") | kept


class Accuracy(NamedTuple):
    """Of the words in one bucket. Rates are percentages, or None with nothing to divide by."""

    reference_words: int
    output_words: int
    matched: int
    precision: float | None
    recall: float | None
    f: float | None

    @classmethod
    def of(cls, wanted: int, made: int, right: int) -> "Accuracy":
        f = rate(2 * right, made + wanted) if wanted else None
        return cls(wanted, made, right, rate(right, made), rate(right, wanted), f)


def word_accuracy(text: Classified, frequencies: Mapping[str, int]) -> list[Accuracy]:
    """For each of FREQUENCIES. A word matches as often as its own sentence's reference has it."""
    words = text.reference.words
    buckets = FREQUENCIES.of(np.array([frequencies.get(word.casefold(), 0) for word in words], np.int64))
    (ours, our_counts), (theirs, their_counts) = (
        np.unique(row_numbers(side.offsets) * np.int64(len(words)) + side.tokens, return_counts=True)
        for side in (text.output, text.reference)
    )
    shared, here, there = np.intersect1d(ours, theirs, assume_unique=True, return_indices=True)
    matches = np.repeat(shared % max(1, len(words)), np.minimum(our_counts[here], their_counts[there]))
    columns = (
        np.bincount(buckets[tokens], minlength=len(FREQUENCIES.starts)).tolist()
        for tokens in (text.reference.tokens, text.output.tokens, matches)
    )
    return list(map(Accuracy.of, *columns))


def rate(part: float, whole: float) -> float | None:
    return 100 * part / whole if whole else None


class Ngram(NamedTuple):
    words: list[str]
    matched: int  # by the output that leads
    matched_by_other: int


def leading_ngrams(
    one: Corpus, other: Corpus, references: Sequence[Corpus], most: int
) -> tuple[list[Ngram], list[Ngram]]:
    """The reference n-grams in which each of two outputs leads the most.

    Matches are clipped as in BLEU. As in compare-mt, they rank by the leader's share, smoothed by adding one.
    """
    text = sum((other, *references), one)
    size = len(one)
    found: tuple[list[Ngram], list[Ngram]] = [], []
    spellings = np.empty((1, 0), np.int64)
    for ngrams in number_ngrams(text, NGRAM_ORDER, np.zeros(len(text), np.int64)):
        spellings = np.column_stack((spellings[ngrams.prefixes], ngrams.words))
        files, rows = np.divmod(ngrams.rows, size)
        keys, cells = np.unique(ngrams.numbers * size + rows, return_inverse=True)
        counts = [
            np.bincount(cells[files == file], minlength=len(keys)) for file in range(2 + len(references))
        ]
        allowed = np.max(counts[2:], axis=0)
        matches = [np.bincount(keys // size, np.minimum(own, allowed)).astype(int) for own in counts[:2]]
        for leads, (ahead, behind) in zip(found, (matches, matches[::-1]), strict=True):
            best = np.argsort(-_share(ahead, behind), kind="stable")[:most]
            for number in best[ahead[best] > behind[best]]:
                words = [text.words[word] for word in spellings[number]]
                leads.append(Ngram(words, int(ahead[number]), int(behind[number])))
    first, second = (sorted(leads, key=lambda ngram: -_share(*ngram[1:]))[:most] for leads in found)
    return first, second


def _share(ahead: Array | int, behind: Array | int) -> Array | float:
    return (ahead + 1) / (ahead + behind + 2)


def frequencies_of(text: Corpus) -> Counter[str]:
    """How often each word occurs, whatever its case."""
    counts: Counter[str] = Counter()
    for word, count in zip(text.words, text.counts.tolist(), strict=True):
        counts[word.casefold()] += count
    return counts
