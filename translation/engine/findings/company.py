"""What the other translations of a source did, against which each one is measured."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from translation.engine.findings.translations import HASH_BITS, LinkedTranslation, Words
from workbench.core.compute.arrays import Array

MIXER = 1_000_003  # a prime, which makes the hash of two words depend on their order


class Tally:
    """How often each translation has each word, or pair of words, in each line."""

    def __init__(self, texts: Sequence[Words], hashes_of: Callable[[Words], Array]) -> None:
        keys = [words.keys(hashes_of(words)) for words in texts]
        cells = np.unique(np.concatenate(keys), return_inverse=True)[1]
        # For each translation: the number of each token's key.
        self.cells = np.split(cells, np.cumsum(list(map(len, keys)))[:-1])
        self.totals = np.bincount(cells)
        self.holders: Array = np.zeros_like(self.totals)  # for each key, the translations that have it
        for number in range(len(texts)):
            self.holders += self.counts(number) > 0

    def counts(self, number: int) -> Array:
        """For each key, how often one translation has it."""
        return np.bincount(self.cells[number], minlength=len(self.totals))


def _lemmas(words: Words) -> Array:
    return words.per_token(words.lemmas)


def _lemma_pairs(words: Words) -> Array:
    """A hash of each token's lemma with the one before it."""
    lemmas = _lemmas(words)
    return (words.beside(lemmas, -1) * MIXER + lemmas) % (1 << HASH_BITS)


class Company:
    """The outputs and references of one source. Each method leaves out the translation `number`."""

    def __init__(self, source: Words, translations: Sequence[LinkedTranslation]) -> None:
        self.source, self.translations = source, translations
        self._speaks = np.array([own.speaks for own in translations])  # [translation, line]
        self._sums: dict[Callable[[LinkedTranslation], Array], Array] = {}

    def others(self, number: int) -> Array:
        """For each line, how many others have translated it."""
        return self._speaks.sum(axis=0) - self._speaks[number]

    def mean(
        self, number: int, measure: Callable[[LinkedTranslation], Array], rows: Array | None = None
    ) -> Array:
        """The others' mean of a measure of each line, or item in `rows`. An empty line must measure 0."""
        if measure not in self._sums:
            self._sums[measure] = np.sum(list(map(measure, self.translations)), axis=0, dtype=float)
        others = np.maximum(self.others(number), 1)
        return (self._sums[measure] - measure(self.translations[number])) / (
            others if rows is None else others[rows]
        )

    @cached_property
    def _ranked_likeness(self) -> Array:
        """[rank, source token], with the greatest first."""
        return -np.sort([-own.of_source.likeness for own in self.translations], axis=0)

    def good_likeness(self, number: int) -> Array:
        """For each source token, the upper quartile of how closely the others matched it."""
        ranked, own = self._ranked_likeness, self.translations[number].of_source.likeness
        if len(ranked) < 2:
            return own
        rank = (len(ranked) - 1) // 4
        return np.where(own >= ranked[rank], ranked[rank + 1], ranked[rank])

    @cached_property
    def lemmas(self) -> Tally:
        return Tally([own.words for own in self.translations], _lemmas)

    @cached_property
    def lemma_pairs(self) -> Tally:
        return Tally([own.words for own in self.translations], _lemma_pairs)

    def shared(self, number: int) -> Array:
        """For each token of a translation, the share of the others whose line has its lemma too."""
        others = np.maximum(self.others(number), 1)[self.translations[number].words.rows]
        return np.minimum((self.lemmas.holders[self.lemmas.cells[number]] - 1) / others, 1)

    def surplus(self, number: int, tally: Tally) -> Array:
        """For each token whose line repeats it, the share of its copies that exceed the others' mean."""
        others = np.maximum(self.others(number), 1)[self.translations[number].words.rows]
        cells = tally.cells[number]
        own = tally.counts(number)[cells]
        return (own > 1) * np.maximum(0, 1 - (tally.totals[cells] - own) / others / own)

    @cached_property
    def _partner_cells(self) -> Array:
        """For each translation and source token, the key in `lemmas` of its partner, or -1."""
        pairs = zip(self.lemmas.cells, self.translations, strict=True)
        return np.array([np.append(cells, -1)[own.partners] for cells, own in pairs])

    def lacking(self, number: int) -> Array:
        """For each source token, the share of the others that render it by a word which this line lacks."""
        absent = np.append(self.lemmas.counts(number) == 0, False)
        others = np.maximum(self.others(number), 1)[self.source.rows]
        return absent.take(self._partner_cells).sum(axis=0, dtype=np.int16) / others
