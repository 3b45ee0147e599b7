"""BLEU and chrF, which count the n-grams that an output shares with its references."""

from functools import cached_property

import numpy as np

from translation.engine.metrics import sacrebleu_parts
from translation.engine.metrics.metric import Lines, Metric
from translation.engine.metrics.ngrams import ReferenceNgrams, ngram_totals
from translation.engine.metrics.sacrebleu_parts import BLEU_ORDER, CHRF_ORDER
from workbench.core.compute.arrays import Array


class Bleu(Metric):
    """Papineni et al. 2002, with sacrebleu's statistics and smoothing."""

    label = "BLEU"
    formula = staticmethod(sacrebleu_parts.bleu_formula)

    @cached_property
    def _ngrams(self) -> ReferenceNgrams:
        return ReferenceNgrams(self.reference_words, BLEU_ORDER)

    def statistics(self, output: Lines) -> Array:
        lengths, matches = self._ngrams.match(self.words(output))
        choices = np.sort(self._ngrams.lengths, axis=0)  # so that the shorter of two equally close ones wins
        closest = choices[np.abs(choices - lengths).argmin(axis=0), np.arange(len(lengths))]
        return np.column_stack((lengths, closest, matches, ngram_totals(lengths, BLEU_ORDER)))

    @property
    def signature(self) -> str:
        return sacrebleu_parts.bleu_signature(self.settings, len(self.references))


class ChrF(Metric):
    """Popović 2015, as sacrebleu's chrF2. Each sentence counts against the reference that suits it best."""

    label = "chrF"
    formula = staticmethod(sacrebleu_parts.chrf_formula)

    def _characters(self, lines: Lines) -> list[str]:
        return ["".join(line.split()) for line in self.in_case(lines)]

    @cached_property
    def _ngrams(self) -> list[ReferenceNgrams]:
        return [ReferenceNgrams([self._characters(lines)], CHRF_ORDER) for lines in self.references]

    def statistics(self, output: Lines) -> Array:
        characters = self._characters(output)
        tables = np.array([self._against(reference, characters) for reference in self._ngrams])
        if len(tables) == 1:
            return tables[0]
        scores = [list(map(self.formula, table.tolist())) for table in tables]
        return tables[np.argmax(scores, axis=0), np.arange(len(output))]

    @staticmethod
    def _against(reference: ReferenceNgrams, characters: list[str]) -> Array:
        lengths, matches = reference.match(characters)
        wanted = ngram_totals(reference.lengths[0], CHRF_ORDER)
        made = ngram_totals(lengths, CHRF_ORDER) * (wanted > 0)  # an order that the reference lacks is free
        return np.stack((made, wanted, matches), axis=2).reshape(len(lengths), -1)

    @property
    def signature(self) -> str:
        return sacrebleu_parts.chrf_signature(self.settings, len(self.references))
