"""The NIST score, as mteval-v13a defines it."""

import math
from collections.abc import Sequence
from itertools import chain

import numpy as np

from translation.engine.metrics.metric import Lines, Metric
from translation.engine.metrics.ngrams import ngram_totals, number_ngrams
from workbench.core.compute.arrays import Array
from workbench.core.corpus import Corpus

ORDER = 5
BREVITY = math.log(0.5) / math.log(1.5) ** 2  # halves the score at two thirds of the references' length

Text = Sequence[Sequence[str]]


class Nist(Metric):
    """Doddington 2002. A matched n-gram counts for more the less its first n - 1 words predict it."""

    label = "NIST"
    digits = 4
    needs_whole_set = True

    def statistics(self, output: Lines) -> Array:
        return _statistics(self.words(output), self.reference_words)

    @staticmethod
    def formula(totals: list[float]) -> float:
        information, ngrams, reference_length = totals[:ORDER], totals[ORDER:-1], totals[-1]
        if not ngrams[0] or not reference_length:
            return 0.0
        penalty = math.exp(BREVITY * math.log(min(1.0, ngrams[0] / reference_length)) ** 2)
        return penalty * sum(gain / max(1, count) for gain, count in zip(information, ngrams, strict=True))


def _statistics(hypotheses: Text, references: Sequence[Text]) -> Array:
    """For each sentence: matched information by order, n-grams by order, and the mean reference length.

    An n-gram's information comes from all references of the whole set, and stays fixed under resampling.
    """
    text, count = Corpus.from_sentences(chain(hypotheses, *references)), len(hypotheses)
    lengths = text.lengths.reshape(-1, count)  # by file and sentence; file 0 is the output
    table = np.zeros((count, 2 * ORDER + 1))
    table[:, ORDER:-1] = ngram_totals(lengths[0], ORDER)
    table[:, -1] = lengths[1:].mean(axis=0)
    shorter = lengths[1:].sum(keepdims=True).ravel()  # how often the references have each prefix
    for order, (rows, ngrams, prefixes, _) in enumerate(
        number_ngrams(text, ORDER, np.zeros(len(text), np.int64))
    ):
        files, sentences = np.divmod(rows, count)
        frequencies = np.bincount(ngrams[files > 0], minlength=len(prefixes))
        information = np.log2(np.maximum(shorter[prefixes], 1) / np.maximum(frequencies, 1))
        pairs, pair_numbers = np.unique(ngrams * count + sentences, return_inverse=True)
        occurrences = np.zeros((len(lengths), len(pairs)), np.int64)
        np.add.at(occurrences, (files, pair_numbers), 1)
        matches = np.minimum(occurrences[0], occurrences[1:].max(axis=0))
        table[:, order] = np.bincount(pairs % count, matches * information[pairs // count], count)
        shorter = frequencies
    return table
