"""Noticing an output that has slipped by a line or is in the wrong language, before anyone trusts its scores.

No model is needed. Each line gives some evidence for a fault or against it, from its length and its words,
and a fault is reported where the evidence of consecutive lines adds up. One odd line never suffices.
"""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from functools import cached_property
from itertools import chain, repeat
from typing import Literal, NamedTuple

import numpy as np
import regex

from workbench.core.compute.arrays import Array
from workbench.core.errors import InputError
from workbench.core.text import require_parallel

Lines = Sequence[str]

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
HAS_UNSPACED = regex.compile(f"[{UNSPACED}]")
WORD = regex.compile(r"\w+")
CHARACTER_OR_WORD = regex.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")

OFFSETS = (1, -1, 2, -2, 3, -3)  # how far a line may have slipped
COMMON_SHARE = 0.05  # a word that is in more of the lines says nothing about which line it is
LENGTH_PADDING = 10  # characters, so that the lengths of short lines may differ freely
LENGTH_SCALE = 0.15  # the difference of log lengths that counts 1 against a pairing
MOST_FOR_LENGTH = 3.0
MOST_FOR_WORDS = 8.0  # for a pairing in which all of the rare words are shared
SLIP_EVIDENCE = 20.0

FULL_LINE = 8  # words, from which a line counts fully towards its language
KNOWN_SHARE = 0.6  # of the share of words that the references would know in a further reference
COPIED_SHARE = 0.7  # of a line's words, above which it is the source and no translation
LANGUAGE_EVIDENCE = 5.0  # about ten full lines without a word of the right language


class Misfit(NamedTuple):
    kind: Literal["slipped", "language"]
    line: int  # the first bad one, from 1
    description: str

    def __str__(self) -> str:
        return self.description


def _words(line: str) -> list[str]:
    """In scripts without spaces, each character is a word."""
    return (CHARACTER_OR_WORD if HAS_UNSPACED.search(line) else WORD).findall(line.casefold())


class _Text:
    def __init__(self, lines: Lines) -> None:
        self.words = list(map(_words, lines))
        self.log_lengths = np.log([len(line) + LENGTH_PADDING for line in lines])

    @cached_property
    def lines_with(self) -> Counter[str]:
        """In how many lines each word stands."""
        return Counter(chain.from_iterable(map(set, self.words)))

    @cached_property
    def rare_words(self) -> set[str]:
        most = max(2, COMMON_SHARE * len(self.words))
        return {word for word, lines in self.lines_with.items() if lines <= most}

    @cached_property
    def rare_by_line(self) -> list[set[str]]:
        return [self.rare_words.intersection(words) for words in self.words]

    @cached_property
    def predictable_share(self) -> float:
        """The share of its words that another of its lines has too."""
        seen = [self.lines_with[word] > 1 for words in self.words for word in words if not word.isdigit()]
        return sum(seen) / max(1, len(seen))


class MisfitCheck:
    """Checks outputs against a test set's source, its references, or both."""

    def __init__(self, source: Lines | None, references: Sequence[Lines] = ()) -> None:
        self._source = None if source is None else _Text(source)
        self._reference = _Text(references[0]) if references else None
        self._anchors = [text for text in (self._source, self._reference) if text]
        self._size = len(self._anchors[0].words)

    def __call__(self, lines: Lines) -> list[Misfit]:
        """What looks wrong with an output that has a line for each of the set's. Most have nothing.

        Text in the wrong language fits some neighbours by chance, so it is not checked for slips.
        """
        output = _Text(lines)
        misfit = self._wrong_language(output) or self._slip(output)
        return [misfit] if misfit else []

    def require_length(self, name: str, lines: Lines, test_set: str) -> None:
        """Refuse an output with too many or too few lines, and say where it slipped if that shows."""
        try:
            require_parallel([(test_set, self._size), (name, len(lines))])
        except InputError as error:
            fitted = [*lines, *[""] * len(OFFSETS)][: self._size]
            if len(fitted) == self._size and (slip := self._slip(_Text(fitted))):
                raise InputError(f"{error} {slip}") from None
            raise

    def _slip(self, output: _Text) -> Misfit | None:
        gains = np.mean([_gains_of_offsets(output, anchor) for anchor in self._anchors], axis=0)
        runs = [
            (run, offset)
            for offset, own in zip(OFFSETS, gains, strict=True)
            if (run := _first_run(own, SLIP_EVIDENCE))
        ]
        if not runs:
            return None
        run, offset = min(runs, key=lambda found: found[0].sure_at)
        line = run.start + 1
        description = (
            f"From about line {line:,} it has slipped: that line seems to translate line {line + offset:,}."
        )
        return Misfit("slipped", line, description)

    def _wrong_language(self, output: _Text) -> Misfit | None:
        """The source's own words are the surer sign, and place the first bad line best."""
        lines = [[word for word in words if not word.isdigit()] for words in output.words]
        sizes = np.array(list(map(len, lines)))

        def shares(vocabularies: Iterable[Container[str]]) -> Array:
            """Of each line's words, those that its vocabulary has."""
            counts = [
                sum(word in known for word in words)
                for words, known in zip(lines, vocabularies, strict=False)
            ]
            return counts / np.maximum(sizes, 1)

        faults = {}
        if self._source:
            faults["is still in the source's language"] = 2 * (
                shares(map(set, self._source.words)) - COPIED_SHARE
            )
        if self._reference and self._reference.predictable_share:
            known = shares(repeat(self._reference.lines_with)) / self._reference.predictable_share
            faults["is not in the reference's language"] = KNOWN_SHARE - known
        weights = np.minimum(sizes / FULL_LINE, 1)
        runs = {
            fault: run
            for fault, own in faults.items()
            if (run := _first_run(own * weights, LANGUAGE_EVIDENCE))
        }
        if not runs:
            return None
        fault, run = next(iter(runs.items()))
        return Misfit("language", run.start + 1, f"From about line {run.start + 1:,} it {fault}.")


def _gains_of_offsets(output: _Text, anchor: _Text) -> Array:
    """How much better each line fits the anchor's line at each of OFFSETS than its own: offsets by lines."""
    size = len(output.words)
    rare = [anchor.rare_words.intersection(words) for words in output.words]
    counts, anchor_counts = (np.array(list(map(len, sets))) for sets in (rare, anchor.rare_by_line))
    log_lengths = output.log_lengths - (output.log_lengths.mean() - anchor.log_lengths.mean())

    def fit(offset: int) -> Array:
        rows = np.clip(np.arange(size) + offset, 0, size - 1)
        shared = np.array(
            [len(own & anchor.rare_by_line[row]) for own, row in zip(rare, rows.tolist(), strict=True)]
        )
        likeness = shared / np.sqrt(np.maximum(counts * anchor_counts[rows], 1))
        length_gaps = np.abs(log_lengths - anchor.log_lengths[rows]) / LENGTH_SCALE
        return MOST_FOR_WORDS * likeness - np.minimum(length_gaps, MOST_FOR_LENGTH)

    return np.array([fit(offset) for offset in OFFSETS]) - fit(0)


class _Run(NamedTuple):
    start: int  # rows, from 0
    sure_at: int


def _first_run(evidence: Array, enough: float) -> _Run | None:
    """The first stretch of rows whose evidence adds up to `enough` (Page's cumulative sum test)."""
    totals = np.concatenate(([0], np.cumsum(evidence)))
    ends = np.flatnonzero(totals - np.minimum.accumulate(totals) >= enough)
    if not len(ends):
        return None
    before = totals[: ends[0]]
    return _Run(int(np.flatnonzero(before == before.min())[-1]), int(ends[0]) - 1)
