"""The n-best lists of all rounds so far, merged."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from translation.engine.model import Hypotheses
from translation.engine.tuning.bleu import bleu
from workbench.core.compute.arrays import Array, offsets_of, row_numbers, select_rows
from workbench.core.compute.kernels import kernel

ROUNDING = 0.05  # of a score summed in single precision; any real untuned penalty is far larger


@dataclass(frozen=True, eq=False)
class Pool:
    """Distinct hypotheses, grouped by sentence. No list is empty."""

    lists: Array  # int64: sentence s has the hypotheses lists[s]:lists[s + 1]
    features: Array  # float32, a row per feature and a column per hypothesis
    penalties: Array  # float32: the part of each score that no weight scales
    statistics: Array  # int32, a row of BLEU statistics per hypothesis

    @classmethod
    def of(cls, hypotheses: Hypotheses, weights: Array, statistics: Array) -> "Pool":
        """The lists that a decoder gave under these weights."""
        features = np.ascontiguousarray(hypotheses.features.T)
        penalties = hypotheses.scores - np.einsum("f,fh->h", weights, features)
        penalties = np.where(np.abs(penalties) < ROUNDING, 0, penalties).astype(np.float32)
        return cls(hypotheses.lists, features, penalties, statistics)

    def __len__(self) -> int:
        return len(self.penalties)

    @property
    def sentence_count(self) -> int:
        return len(self.lists) - 1

    def merged(self, other: "Pool") -> "Pool":
        """Both pools' hypotheses, less those that an optimiser could not tell from an earlier one."""
        _, kept = np.unique(np.concatenate((self._keys, other._keys)), return_index=True)
        kept.sort()
        sentences = np.concatenate((row_numbers(self.lists), row_numbers(other.lists)))[kept]
        kept = kept[np.argsort(sentences, kind="stable")]
        return Pool(
            offsets_of(np.bincount(sentences, minlength=self.sentence_count)),
            np.concatenate((self.features, other.features), axis=1).take(kept, axis=1),
            np.concatenate((self.penalties, other.penalties))[kept],
            np.concatenate((self.statistics, other.statistics)).take(kept, axis=0),
        )

    def select(self, sentences: Array) -> "Pool":
        items, lists = select_rows(self.lists, sentences)
        features = self.features.take(items, axis=1)
        return Pool(lists, features, self.penalties[items], self.statistics.take(items, axis=0))

    def project(self, direction: Array) -> Array:
        """The features of each hypothesis, weighted and summed."""
        sums = np.zeros(len(self), np.float32)
        _project(self.features, direction.astype(np.float32), sums)
        return sums

    def scores(self, weights: Array) -> Array:
        return self.project(weights) + self.penalties

    def bleu(self, weights: Array) -> float:
        """BLEU in [0, 1] of the lists reranked by these weights."""
        best = np.empty(self.sentence_count, np.int64)
        _find_best(self.lists, self.scores(weights), best)
        return bleu(self.statistics[best].sum(axis=0))

    @cached_property
    def spreads(self) -> Array:
        """How much each feature varies within a list: its mean distance from the list's first hypothesis."""
        sizes = np.diff(self.lists)
        return np.array(
            [np.abs(row - np.repeat(row[self.lists[:-1]], sizes)).mean() for row in self.features]
        )

    @property
    def _keys(self) -> Array:
        """A 64-bit hash of each hypothesis's sentence, features and statistics."""
        keys = row_numbers(self.lists).astype(np.uint64)
        for column in (*self.features.view(np.uint32), *self.statistics.T.view(np.uint32)):
            keys *= np.uint64(0x9E3779B97F4A7C15)
            keys += column
        return keys


def normalized(weights: Array) -> Array:
    """The same ranking, with absolute weights that sum to 1."""
    return weights / (np.abs(weights).sum() or 1.0)


@kernel
def _project(features: Array, weights: Array, sums: Array) -> None:
    """Add up in a fixed order, which a BLAS library does not promise."""
    for feature in range(len(weights)):
        weight, values = weights[feature], features[feature]
        if weight != 0:
            for hypothesis in range(len(sums)):
                sums[hypothesis] += weight * values[hypothesis]


@kernel
def _find_best(lists: Array, scores: Array, best: Array) -> None:
    for sentence in range(len(best)):
        own = scores[lists[sentence] : lists[sentence + 1]]
        winner, top = 0, own[0]
        for hypothesis in range(len(own)):
            if own[hypothesis] > top:
                winner, top = hypothesis, own[hypothesis]
        best[sentence] = lists[sentence] + winner
