"""Cutting linked sentence pairs into tuples, and the source order that makes the tuples smallest.

Positions count tokens from the start of the text, so that no link crosses a sentence's end and every step
is one array operation. Unfolded tuples are the regular tuples of the text in its unfolded order.
"""

from typing import NamedTuple

import numpy as np

from alignment.engine.links import Links
from translation.engine.model import Factored
from translation.engine.tuples.grouping import best_of_each
from workbench.core.compute.arrays import Array, offsets_of, row_numbers
from workbench.core.compute.sorting import number_pairs
from workbench.core.corpus import Corpus

BIGRAM_DISCOUNT = 0.9  # a bigram seen once shows hardly any bond


class LinkedPositions(NamedTuple):
    """A parallel text with its links."""

    source: Factored
    target: Factored
    source_positions: Array  # of each link
    target_positions: Array

    @classmethod
    def of(cls, source: Factored, target: Factored, links: Links) -> "LinkedPositions":
        """Pairs without a link are made empty: they tell nothing of how words translate."""
        has_links = np.diff(links.offsets) > 0
        source, target = (
            Factored(side.words.keep(has_links), side.tags and side.tags.keep(has_links))
            for side in (source, target)
        )
        rows = links.rows
        return cls(
            source,
            target,
            source.words.offsets[rows] + links.source,
            target.words.offsets[rows] + links.target,
        )

    def reordered(self, order: Array) -> "LinkedPositions":
        """The text whose source token `i` is this one's `order[i]`."""
        positions = inverse(order)[self.source_positions]
        return self._replace(source=reordered(self.source, order), source_positions=positions)

    def reach(self) -> tuple[Array, Array]:
        """Each source token's first and last linked position. An unlinked one has the text's end and -1."""
        size = len(self.source.words.tokens)
        first, last = np.full(size, len(self.target.words.tokens)), np.full(size, -1)
        np.minimum.at(first, self.source_positions, self.target_positions)
        np.maximum.at(last, self.source_positions, self.target_positions)
        return first, last


class Tuples(NamedTuple):
    """A text as a sequence of tuples. The corpora have a row for each."""

    source: Corpus
    target: Corpus
    tags: Corpus | None  # of the target
    sentences: Array  # offsets into the rows; any rows after the last sentence are extra tuples


def reordered(text: Factored, order: Array) -> Factored:
    """The text with its words, tags and lemmas each in this order."""
    words, tags, lemmas = (own and Corpus(own.tokens[order], own.offsets, own.words) for own in text)
    assert words is not None
    return Factored(words, tags, lemmas)


def inverse(order: Array) -> Array:
    """Where each position stands in the order."""
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return places


def unfolded_order(text: LinkedPositions) -> Array:
    """The source positions, in the order of the target blocks that they link to.

    A block is a run of target words that one source word's links, or several words' overlapping ones, span.
    An unlinked word stands before its right neighbour's block, or in it if its left neighbour is there too.
    """
    first, last = text.reach()
    linked = last >= 0
    size = len(text.target.words.tokens)
    # How many source words have links on both sides of the gap after each target word. 0 ends a block.
    spanning = np.cumsum(
        np.bincount(first[linked], minlength=size) - np.bincount(last[linked], minlength=size)
    )
    blocks = offsets_of(spanning == 0)
    # Each source word's nearest linked word on either side, which is itself if it has a link.
    positions = np.arange(len(linked))
    left = np.maximum.accumulate(np.where(linked, positions, -1))
    right = np.minimum.accumulate(np.where(linked, positions, len(linked) - 1)[::-1])[::-1]
    # Block b has three keys: 3b for its own words, 3b - 1 for unlinked ones before it, and 3b - 2 for those
    # that end the sentence before it.
    between_blocks = blocks[first[left]] != blocks[first[right]]
    keys = 3 * blocks[first[right]] - between_blocks
    next_rows = row_numbers(text.source.words.offsets) + 1
    trailing = (right >= text.source.words.offsets[next_rows]) | ~linked[right]
    keys[trailing] = 3 * blocks[text.target.words.offsets[next_rows[trailing]]] - 2
    return np.argsort(keys, kind="stable")


def regular_tuples(text: LinkedPositions) -> Tuples:
    """The finest monotone segmentation that no link crosses. No tuple has an empty source side."""
    source, (target, tags, _) = text.source.words, text.target
    first, last = text.reach()
    # A tuple may start at a source position if all links before it end left of all links from it on.
    reached = np.maximum.accumulate(np.append(-1, last))
    ahead = np.minimum.accumulate(first[::-1])[::-1]
    bounds = np.append(np.flatnonzero(reached[:-1] < ahead), len(first))
    sentences = np.searchsorted(bounds, source.offsets)
    linked = np.flatnonzero(np.diff(reached[bounds]))  # the tuples with a link
    starts = _target_starts(target, ahead[bounds[linked]], reached[bounds[linked + 1]] + 1)
    lengths = np.zeros(len(bounds) - 1, np.int64)
    lengths[linked] = np.diff(starts, append=len(target.tokens))
    offsets = offsets_of(lengths)
    return Tuples(
        source=Corpus(source.tokens, bounds, source.words),
        target=Corpus(target.tokens, offsets, target.words),
        tags=tags and Corpus(tags.tokens, offsets, tags.words),
        sentences=sentences,
    )


def _target_starts(target: Corpus, firsts: Array, stops: Array) -> Array:
    """Where the tuples start whose linked target words span `firsts:stops`.

    The unlinked words between two tuples are shared out by a cut at their weakest bond.
    """
    sentence_starts = target.offsets[row_numbers(target.offsets)[firsts]]
    earliest = np.maximum(np.append(0, stops)[:-1], sentence_starts)
    # Every possible cut, with a row for each tuple: from the end of the one before to its own first link.
    offsets = offsets_of(firsts - earliest + 1)
    rows = row_numbers(offsets)
    cuts = np.arange(offsets[-1]) + (earliest - offsets[:-1])[rows]
    return cuts[best_of_each(rows, -_bonds(target)[cuts])]


def _bonds(text: Corpus) -> Array:
    """How firmly each token holds to the one before it: their bigram's share of the rarer word's count."""
    before, after = text.tokens[:-1], text.tokens[1:]
    _, numbers, counts = number_pairs(before, after)
    shares = (counts[numbers] - BIGRAM_DISCOUNT) / np.minimum(text.counts[before], text.counts[after])
    bonds = np.append(0, shares)
    bonds[text.offsets[:-1][text.lengths > 0]] = 0
    return bonds
