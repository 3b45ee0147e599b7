"""The likely errors of each translation of a source."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from translation.engine.findings.clues import CLUES, probabilities
from translation.engine.findings.company import Company
from translation.engine.findings.numbers import Numbers, number_scores, numbers_of
from translation.engine.findings.settings import KINDS
from translation.engine.findings.translations import LinkedTranslation, Words
from translation.engine.findings.untranslated import Leftovers
from workbench.core.compute.arrays import Array

# A finding has a word with this score, and takes in the words beside it that have half of it. Raters
# often file an addition under another error, so its scores run lower.
LIKELY = {"missing": 0.2, "added": 0.1, "untranslated": 0.5, "number": 0.5}


class TokenRun(NamedTuple):
    """Tokens of one line."""

    start: int
    stop: int
    score: float  # its likeliest token's


@dataclass(frozen=True, eq=False)
class Marks:
    """One kind of finding in one translation."""

    words: Words  # the source's or the translation's, as the kind says
    scores: Array  # for each token, from 0 to 1
    likely: float

    @cached_property
    def line_scores(self) -> Array:
        """The root of the sum of squares, so that one clear error outweighs many faint doubts."""
        return np.sqrt(self.words.sum_by_line(self.scores**2))

    @cached_property
    def _runs(self) -> tuple[Array, Array, Array]:
        """The findings' starts and stops in the whole text, and their scores. None ends in punctuation."""
        is_word, rows = self.words.is_word, self.words.rows
        places = np.flatnonzero((self.scores >= self.likely / 2) & is_word)
        words_before = np.cumsum(is_word)[places]
        firsts = np.flatnonzero(
            (np.diff(words_before, prepend=-1) > 1) | (np.diff(rows[places], prepend=-1) > 0)
        )
        if not len(firsts):
            return places, places, np.zeros(0)
        lasts = np.append(firsts[1:], len(places)) - 1
        best = np.maximum.reduceat(self.scores[places], firsts)
        kept = best >= self.likely
        return places[firsts[kept]], places[lasts[kept]] + 1, best[kept]

    @cached_property
    def counts(self) -> Array:
        """The findings of each line."""
        return np.bincount(self.words.rows[self._runs[0]], minlength=len(self.words))

    def in_line(self, row: int) -> list[TokenRun]:
        starts, stops, scores = self._runs
        first, last = self.words.tokens.offsets[row : row + 2].tolist()
        own = range(*np.searchsorted(starts, (first, last)))
        return [TokenRun(int(starts[n]) - first, int(stops[n]) - first, float(scores[n])) for n in own]

    def scores_in(self, row: int) -> Array:
        offsets = self.words.tokens.offsets
        return self.scores[offsets[row] : offsets[row + 1]]


Findings = dict[str, Marks]  # by kind


class Finder:
    """Finds each translation's errors when they are first asked for. All of them are its company."""

    def __init__(self, source: Words, translations: Sequence[LinkedTranslation], method: str) -> None:
        self.source, self.translations, self.method = source, translations, method
        self._company = Company(source, translations)
        self._found: dict[int, Findings] = {}

    def findings(self, number: int) -> Findings:
        if number not in self._found:
            self._found[number] = {kind: self._marks(number, kind) for kind in KINDS}
        return self._found[number]

    def _marks(self, number: int, kind: str) -> Marks:
        company, translation = self._company, self.translations[number]
        words = self.source if KINDS[kind].side == "source" else translation.words
        if kind in CLUES:
            others = company.others(number)[words.rows]
            scores = probabilities(CLUES[kind](company, number), others, self.method, kind)
            # If one side of a line is empty, nothing is in doubt: all of the other is omitted, or added.
            facing = translation.words if words is self.source else self.source
            scores[(facing.tokens.lengths == 0)[words.rows]] = 1
        elif kind == "untranslated":
            scores = self._leftovers.scores(number)
        else:
            scores = number_scores(company, number, *self._numbers)
        return Marks(words, (scores * ~translation.too_long[words.rows]).astype(np.float32), LIKELY[kind])

    @cached_property
    def _leftovers(self) -> Leftovers:
        return Leftovers(self._company)

    @cached_property
    def _numbers(self) -> tuple[Numbers, list[Numbers]]:
        return numbers_of(self.source), [numbers_of(own.words) for own in self.translations]
