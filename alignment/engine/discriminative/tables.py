"""The word tables behind the features: IBM1's for the first pass, and the first pass's for the second."""

from typing import NamedTuple

import numpy as np

from alignment.engine.discriminative.candidates import Repeats
from alignment.engine.discriminative.model import FERTILITIES
from alignment.engine.generative.cells import CellIndex, Cells, sentence_pair
from alignment.engine.link_keys import run_starts
from alignment.engine.links import Links
from alignment.engine.statistics import fertilities
from workbench.core.compute.arrays import Array, row_numbers
from workbench.core.compute.kernels import kernel
from workbench.core.corpus import MAX_ALIGNED_WORDS, Corpus

FLOOR = 1e-10
RARE_MARGIN = 0.1  # what the discount leaves of a link between two words too rare to outlast it


class Occurrences(NamedTuple):
    """For each token of one side: how often its word occurs in the sentence, earlier and in all."""

    earlier: Array
    total: Array

    @classmethod
    def of(cls, side: Corpus) -> "Occurrences":
        """No sentence may be over-long."""
        rows = row_numbers(side.offsets)
        starts = side.offsets[rows]
        # Sorting by sentence, word and position brings the occurrences of a word in a sentence together.
        word_in_row = rows.astype(np.int64) * len(side.words) + side.tokens
        keys = np.sort(word_in_row * MAX_ALIGNED_WORDS + (np.arange(len(rows)) - starts))
        word_in_row, positions = np.divmod(keys, MAX_ALIGNED_WORDS)
        firsts = run_starts(word_in_row)
        sizes = np.diff(firsts, append=len(keys))
        earlier, total = np.empty((2, len(keys)), np.uint16)
        earlier[starts + positions] = np.arange(len(keys)) - np.repeat(firsts, sizes)
        total[starts + positions] = np.repeat(sizes, sizes)
        return cls(earlier, total)


class _Meetings(NamedTuple):
    counts: Array


def cost_of(probability: Array) -> Array:
    return -np.log10(np.maximum(probability, FLOOR), dtype=np.float32)


def unlinked_steps(null_probability: Array) -> Array:
    """A word's first link spares it the cost of coming from NULL."""
    steps = np.zeros((len(null_probability), FERTILITIES), np.float32)
    steps[:, 0] = -cost_of(null_probability)
    return steps


def fertility_steps(side: Corpus, rows: Array, positions: Array) -> Array:
    """A word with n links costs the mean of |n - k| over its numbers k of first-pass links, capped at 4.

    One more link thus adds 1 for each k up to n and takes 1 off for each other.
    """
    seen = side.tokens * np.int64(FERTILITIES) + np.minimum(
        fertilities(side, rows, positions), FERTILITIES - 1
    )
    counts = np.bincount(seen, minlength=len(side.words) * FERTILITIES).reshape(-1, FERTILITIES)
    steps = 2 * counts.cumsum(axis=1) / np.maximum(side.counts, 1)[:, None] - 1
    return steps.astype(np.float32)


def count_meetings(index: CellIndex, repeats: Repeats) -> Array:
    """For each word pair, the sum over the sentence pairs of the rarer word's occurrences."""
    return index.count(
        lambda cells, start, stop, meetings: _count_meetings(cells, repeats, start, stop, meetings.counts),
        lambda: _Meetings(np.zeros(len(index.table.targets), np.int32)),
    ).counts


def relative_link_costs(
    index: CellIndex, occurrences: list[Occurrences], meetings: Array, links: Links, discount: float
) -> Array:
    """For each word pair, the cost of the discounted share of its meetings in which it was linked."""
    source, target = index.text.source, index.text.target
    source_tokens = source.offsets[links.rows] + links.source
    target_tokens = target.offsets[links.rows] + links.target
    sources, targets = source.tokens[source_tokens], target.tokens[target_tokens]
    pairs = index.table.find(sources, targets)
    # In one sentence pair, two words count as linked no more often than the rarer one occurs.
    chances = np.minimum(occurrences[0].total[source_tokens], occurrences[1].total[target_tokens])
    _, firsts, made = np.unique(
        links.rows * np.int64(len(meetings)) + pairs, return_index=True, return_counts=True
    )
    linked = np.bincount(pairs[firsts], np.minimum(made, chances[firsts]), len(meetings))
    frequencies = np.stack((source.counts[sources], target.counts[targets]))
    discounts = np.where(frequencies.max(axis=0) <= discount, frequencies.min(axis=0) - RARE_MARGIN, discount)
    shares = (linked[pairs] - discounts) / meetings[pairs]
    costs = np.full(len(meetings), np.inf, np.float32)
    costs[pairs] = np.where(shares > FLOOR, cost_of(shares), np.inf)
    return costs


@kernel
def _count_meetings(cells: Cells, repeats: Repeats, start: int, stop: int, counts: Array) -> None:
    """The k-th occurrence of one word meets the k-th of the other."""
    for row in range(start, stop):
        source, target, pairs = sentence_pair(cells, row)
        target_repeats = repeats.target[cells.target_offsets[row] :]
        for i in range(len(source)):
            earlier = repeats.source[cells.source_offsets[row] + i]
            for j in range(len(target)):
                counts[np.uint32(pairs[i * len(target) + j])] += earlier == target_repeats[j]
