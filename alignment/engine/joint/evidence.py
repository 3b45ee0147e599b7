"""The cells that may be links, and the features by which a classifier tells which of them are."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from alignment.engine.generative.cells import Cells
from alignment.engine.joint.hmm import Parameters, WordOrder, new_jump_counts, posteriors
from alignment.engine.joint.levels import LevelledText
from alignment.engine.joint.lexicon import WordCounts
from alignment.engine.link_keys import pack
from workbench.core.compute.arrays import Array, offsets_of

LEAST_POSTERIOR = 0.01  # in either direction; anything less counts as 0
ANCHOR = 0.3  # the cells beside a mean posterior above this are candidates too
MARGIN = 3  # how far features look along a sentence
BESIDE = [(0, 1), (0, -1), (1, 0), (-1, 0), (0, 2), (0, -2), (2, 0), (-2, 0)]
AROUND = [*BESIDE, (0, 3), (0, -3), (3, 0), (-3, 0), (1, 1), (-1, -1), (1, -1), (-1, 1)]


@dataclass(frozen=True, eq=False)
class PreparedText:
    """A text, with a model in its word ids and pair numbers."""

    text: LevelledText
    parameters: Parameters
    source_counts: WordCounts  # of whole words
    target_counts: WordCounts

    @cached_property
    def traits(self) -> tuple[Array, Array]:
        """[feature, word] for each side."""
        words = self.text.levels[0]
        source = _word_traits(words.source.words, self.source_counts, self.parameters.source)
        return source, _word_traits(words.target.words, self.target_counts, self.parameters.target)


def _word_traits(words: Sequence[str], counts: WordCounts, order: WordOrder) -> Array:
    punctuation = [not any(map(str.isalnum, word)) for word in words]
    lengths = np.log([len(word) for word in words])
    return np.array([np.log(counts.rarity) / 3 - 2, 2 * order.nulls, punctuation, lengths - 1], np.float32)


class Grid:
    """The cells of some rows, numbered in order, with an empty margin around each row's."""

    def __init__(self, cells: Cells, start: int, stop: int, margin: int) -> None:
        self.heights = np.diff(cells.source_offsets[start : stop + 1])
        self.widths = np.diff(cells.target_offsets[start : stop + 1])
        self.margin, self.strides = margin, self.widths + 2 * margin
        self.offsets = offsets_of((self.heights + 2 * margin) * self.strides)

    def spots(self, rows: Array, source: Array, target: Array) -> Array:
        """The numbers of these cells. Rows count from the grid's first."""
        return self.offsets[rows] + (source + self.margin) * self.strides[rows] + target + self.margin

    def cells(self, spots: Array) -> tuple[Array, Array, Array]:
        """Undo `spots`, for ascending ones. Those in a margin are left out."""
        rows = np.arange(len(self.widths)).repeat(np.diff(np.searchsorted(spots, self.offsets)))
        source, target = np.divmod(spots - self.offsets[rows], self.strides[rows])
        if not self.margin:
            return rows, source, target
        source, target = source - self.margin, target - self.margin
        inside = (source >= 0) & (source < self.heights[rows]) & (target >= 0) & (target < self.widths[rows])
        return rows[inside], source[inside], target[inside]


class Posteriors(NamedTuple):
    """The cells of some rows that either direction finds possible, in ascending order."""

    rows: Array  # counted from the first
    source: Array
    target: Array
    directions: Array  # [cell, FORWARD or REVERSE]

    @classmethod
    def of(cls, model: Parameters, cells: Cells, start: int, stop: int) -> "Posteriors":
        values = posteriors(model, cells, start, stop, new_jump_counts(model))
        kept = np.flatnonzero(np.maximum(*values.T) > LEAST_POSTERIOR)
        return cls(*Grid(cells, start, stop, 0).cells(kept), np.minimum(values.take(kept, axis=0), 1))

    @property
    def mean(self) -> Array:
        return np.add(*self.directions.T) / 2

    @property
    def lean(self) -> Array:
        """The forward posterior less the reverse one."""
        return np.subtract(*self.directions.T)

    def keys(self, start: int) -> Array:
        return pack(self.rows + start, self.source, self.target)

    def widened(self, grid: Grid) -> "Posteriors":
        """With the cells beside the likely ones, where a word may be attached to its neighbour's link."""
        spots = grid.spots(*self[:3])
        anchors, strides = spots[self.mean > ANCHOR], grid.strides[self.rows[self.mean > ANCHOR]]
        wanted = np.zeros(grid.offsets[-1], bool)
        wanted[np.concatenate([spots, *(anchors + i * strides + j for i, j in BESIDE)])] = True
        cells = grid.cells(np.flatnonzero(wanted))
        directions = np.zeros((len(cells[0]), 2), np.float32)
        directions[np.searchsorted(grid.spots(*cells), spots)] = self.directions
        return Posteriors(*cells, directions)


class DescribedCells(NamedTuple):
    """Cells as a classifier sees them. Each array has an item for each."""

    keys: Array
    mean: Array  # the mean posterior
    lean: Array  # the forward posterior less the reverse one
    features: Array  # each of a size near 1
    source_words: Array
    target_words: Array

    @classmethod
    def of(cls, prepared: PreparedText, cells: Cells, start: int, stop: int) -> "DescribedCells":
        grid = Grid(cells, start, stop, MARGIN)
        found = Posteriors.of(prepared.parameters, cells, start, stop).widened(grid)
        rows, source, target, directions = found
        source_words = cells.source[cells.source_offsets[rows + start] + source]
        target_words = cells.target[cells.target_offsets[rows + start] + target]
        pairs = cells.pairs[cells.offsets[rows + start] + source * grid.widths[rows] + target]
        features = [  # their order is that of a saved network's weights
            np.ones(len(rows)),
            *directions.T,
            *log_odds(directions.T) / 4,
            np.multiply(*directions.T),
            *np.log(np.maximum(prepared.parameters.affinities.take(pairs, axis=0).T, 0.01)) / 4,
            prepared.text.cognates.likeness_of(pairs),
            np.abs((source + 0.5) / grid.heights[rows] - (target + 0.5) / grid.widths[rows]),
            *prepared.traits[0].take(source_words, axis=1),
            *prepared.traits[1].take(target_words, axis=1),
            *_surroundings(found, grid),
        ]
        table = np.array(features, np.float32).T
        return cls(found.keys(start), found.mean, found.lean, table, source_words, target_words)

    def select(self, items: Array) -> "DescribedCells":
        return DescribedCells(*(array[items] for array in self))


def _surroundings(found: Posteriors, grid: Grid) -> list[Array]:
    """The posteriors around each cell, its words' other links, and their neighbours' best links."""
    mean, spots, strides = found.mean, grid.spots(*found[:3]), grid.strides[found.rows]
    plane = np.zeros(grid.offsets[-1], np.float32)
    plane[spots] = mean
    features = [plane[spots + (i * strides + j)] for i, j in AROUND]
    for lengths, positions in ((grid.heights, found.source), (grid.widths, found.target)):
        offsets = offsets_of(lengths + 2)
        tokens = offsets[found.rows] + 1 + positions
        best = np.zeros(offsets[-1], np.float32)
        np.maximum.at(best, tokens, mean)
        links = np.bincount(tokens, mean)
        features += [links[tokens] - mean, best[tokens] - mean, best[tokens - 1], best[tokens + 1]]
    return features


def log_odds(probabilities: Array) -> Array:
    clipped = np.clip(probabilities, LEAST_POSTERIOR, 1 - LEAST_POSTERIOR)
    return np.log(clipped / (1 - clipped))
