"""IBM model 1 in both directions, and the lexicon that later models refine."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from alignment.engine.generative.cells import (
    ABSENT,
    ONE,
    CellIndex,
    Cells,
    PairTable,
    find_pair,
    sentence_pair,
)
from workbench.core import store
from workbench.core.compute.arrays import Array
from workbench.core.compute.kernels import kernel, step
from workbench.core.corpus import MAX_ALIGNED_WORDS, Bitext
from workbench.core.progress import tracked

VERSION = 2
ITERATIONS = 5
FLOOR = 1e-12
FORWARD, REVERSE = 0, 1  # the columns of p(target | source) and p(source | target)


class Lexicon(NamedTuple):
    """Word translation probabilities, all float32 and at least FLOOR. Kernels take it whole."""

    table: PairTable
    probabilities: Array  # [pair, FORWARD or REVERSE]
    source_null: Array  # p(source word | NULL)
    target_null: Array  # p(target word | NULL)

    @classmethod
    def uniform(cls, index: CellIndex) -> "Lexicon":
        return cls(
            table=index.table,
            probabilities=np.ones((len(index.table.targets), 2), np.float32),
            source_null=np.ones(len(index.text.source.words), np.float32),
            target_null=np.ones(len(index.text.target.words), np.float32),
        )

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Lexicon":
        table = PairTable(arrays["offsets"], arrays["targets"])
        return cls(table, arrays["probabilities"], arrays["source_null"], arrays["target_null"])

    def to_arrays(self) -> dict[str, Array]:
        nulls = {"source_null": self.source_null, "target_null": self.target_null}
        return {**self.table._asdict(), "probabilities": self.probabilities, **nulls}


class LexicalCounts(NamedTuple):
    """Expected counts in the shape of a lexicon, as int64 multiples of 1 / ONE."""

    pairs: Array
    source_null: Array
    target_null: Array

    @classmethod
    def like(cls, lexicon: Lexicon) -> "LexicalCounts":
        return cls(
            pairs=np.zeros(lexicon.probabilities.shape, np.int64),
            source_null=np.zeros(lexicon.source_null.shape, np.int64),
            target_null=np.zeros(lexicon.target_null.shape, np.int64),
        )


def ibm1_lexicon(text: Bitext, iterations: int = ITERATIONS, index: CellIndex | None = None) -> Lexicon:
    """IBM1 for the word ids of `text`, shared between runs. Pass its index if you have one."""
    key = {"text": text.digest, "iterations": iterations, "version": VERSION}
    arrays = store.shared("ibm1", key, lambda: train_ibm1(index or CellIndex(text), iterations).to_arrays())
    return Lexicon.from_arrays(arrays)


def train_ibm1(index: CellIndex, iterations: int) -> Lexicon:
    lexicon = Lexicon.uniform(index)
    for _ in tracked(range(iterations)):
        reestimate(lexicon, index.count(partial(_count_links, lexicon), partial(LexicalCounts.like, lexicon)))
    return lexicon


def reestimate(lexicon: Lexicon, counts: LexicalCounts) -> None:
    """Overwrite the probabilities with the relative frequencies of the counts."""
    _normalise_pairs(lexicon, counts.pairs, np.zeros(len(lexicon.target_null), np.int64))
    lexicon.source_null[:] = np.maximum(counts.source_null / max(1, counts.source_null.sum()), FLOOR)
    lexicon.target_null[:] = np.maximum(counts.target_null / max(1, counts.target_null.sum()), FLOOR)


@step(_nrt=False)
def pair_probabilities(lexicon: Lexicon, source: int, target: int) -> tuple[float, float]:
    """p(target | source) and p(source | target). Any ids are safe: words that never met get FLOOR."""
    pair = find_pair(lexicon.table, source, target)
    if pair == ABSENT:
        return FLOOR, FLOOR
    return np.float64(lexicon.probabilities[pair, FORWARD]), np.float64(lexicon.probabilities[pair, REVERSE])


@kernel
def _normalise_pairs(lexicon: Lexicon, counts: Array, target_totals: Array) -> None:
    """Divide each pair's counts by its source word's total and its target word's, which is summed here."""
    offsets, targets = lexicon.table
    for pair in range(len(targets)):
        target_totals[targets[pair]] += counts[pair, REVERSE]
    for word in range(len(offsets) - 1):
        total = 0
        for pair in range(offsets[word], offsets[word + 1]):
            total += counts[pair, FORWARD]
        for pair in range(offsets[word], offsets[word + 1]):
            reverse = counts[pair, REVERSE] / max(1, target_totals[targets[pair]])
            lexicon.probabilities[pair, FORWARD] = max(counts[pair, FORWARD] / max(1, total), FLOOR)
            lexicon.probabilities[pair, REVERSE] = max(reverse, FLOOR)


@kernel
def _count_links(lexicon: Lexicon, cells: Cells, start: int, stop: int, counts: LexicalCounts) -> None:
    """The E step of both directions: each word shares one count among the other side's words and NULL."""
    probabilities = lexicon.probabilities
    source_scale, target_scale = np.empty(MAX_ALIGNED_WORDS), np.empty(MAX_ALIGNED_WORDS)
    for row in range(start, stop):
        source, target, pairs = sentence_pair(cells, row)
        for j in range(len(target)):
            target_scale[j] = lexicon.target_null[target[j]]
        for i in range(len(source)):
            total = np.float64(lexicon.source_null[source[i]])
            for j in range(len(target)):
                pair = np.uint32(pairs[i * len(target) + j])
                target_scale[j] += probabilities[pair, FORWARD]
                total += probabilities[pair, REVERSE]
            source_scale[i] = total
        _count_null(source, lexicon.source_null, source_scale, counts.source_null)
        _count_null(target, lexicon.target_null, target_scale, counts.target_null)
        for i in range(len(source)):
            for j in range(len(target)):
                pair = np.uint32(pairs[i * len(target) + j])
                counts.pairs[pair, FORWARD] += int(probabilities[pair, FORWARD] * target_scale[j])
                counts.pairs[pair, REVERSE] += int(probabilities[pair, REVERSE] * source_scale[i])


@step(_nrt=False)
def _count_null(words: Array, null: Array, scale: Array, counts: Array) -> None:
    """Turn each word's total probability into the scale of its counts, and count NULL's share."""
    for position in range(len(words)):
        scale[position] = ONE / scale[position]
        counts[words[position]] += int(null[words[position]] * scale[position])
