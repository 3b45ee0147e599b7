"""The cells that may be links, and the features by which a classifier tells which of them are."""

from typing import NamedTuple

import numpy as np

from alignment.engine.generative.cells import Cells
from alignment.engine.joint.hmm import Parameters, new_jump_counts, posteriors
from alignment.engine.joint.levels import LevelledText
from alignment.engine.link_keys import pack, run_starts
from workbench.core.arrays import Array, offsets_of

LEAST_POSTERIOR = 0.01  # in either direction; anything less counts as 0
ANCHOR = 0.3  # the cells around a mean posterior above this are candidates too
REACH = 3  # how far features look along a sentence, and so the margin around each pair's grid
BESIDE = [(0, 1), (0, -1), (1, 0), (-1, 0), (0, 2), (0, -2), (2, 0), (-2, 0)]
AROUND = [*BESIDE, (0, 3), (0, -3), (3, 0), (-3, 0), (1, 1), (-1, -1), (1, -1), (-1, 1)]


class Posteriors(NamedTuple):
    """The cells of some rows that either direction finds possible, in ascending order."""

    rows: Array
    source: Array  # positions
    target: Array
    forward: Array
    reverse: Array

    @classmethod
    def of(cls, model: Parameters, cells: Cells, start: int, stop: int) -> "Posteriors":
        forward, reverse = posteriors(model, cells, start, stop, new_jump_counts()).T
        kept = np.flatnonzero(np.maximum(forward, reverse) > LEAST_POSTERIOR)
        offsets = cells.offsets[start : stop + 1] - cells.offsets[start]
        sizes = np.diff(np.searchsorted(kept, offsets))
        widths = np.diff(cells.target_offsets[start : stop + 1])
        source, target = np.divmod(kept - offsets[:-1].repeat(sizes), widths.repeat(sizes))
        return cls(np.arange(start, stop).repeat(sizes), source, target, forward[kept], reverse[kept])

    @property
    def keys(self) -> Array:
        return pack(self.rows, self.source, self.target)

    @property
    def mean(self) -> Array:
        return np.minimum((self.forward + self.reverse) / 2, 1)


class Candidates:
    """The cells of some rows that are possible, or beside a likely one, in ascending order.

    The rows' cells are laid out in one flat grid with empty margins, where a neighbour is a fixed step away.
    """

    def __init__(self, text: LevelledText, model: Parameters, cells: Cells, start: int, stop: int) -> None:
        found = Posteriors.of(model, cells, start, stop)
        heights, widths = (
            np.diff(side[start : stop + 1]) for side in (cells.source_offsets, cells.target_offsets)
        )
        strides = widths + 2 * REACH
        grids = offsets_of((heights + 2 * REACH) * strides)
        stride = strides[found.rows - start]
        places = grids[found.rows - start] + (found.source + REACH) * stride + found.target + REACH
        likely = found.mean > ANCHOR
        wanted = np.zeros(grids[-1], bool)
        wanted[np.concatenate([places, *(places[likely] + i * stride[likely] + j for i, j in BESIDE)])] = True
        spots = np.flatnonzero(wanted)
        rows = np.arange(stop - start).repeat(np.diff(np.searchsorted(spots, grids)))
        i, j = (position - REACH for position in np.divmod(spots - grids[rows], strides[rows]))
        inside = (i >= 0) & (i < heights[rows]) & (j >= 0) & (j < widths[rows])
        rows, i, j = rows[inside], i[inside], j[inside]
        self._size, self._places, self._strides = grids[-1], spots[inside], strides[rows]
        self._tokens = [
            offsets_of(lengths + 2)[rows] + 1 + position for lengths, position in ((heights, i), (widths, j))
        ]
        self.keys = pack(rows + start, i, j)
        self.words = (
            cells.source[cells.source_offsets[rows + start] + i],
            cells.target[cells.target_offsets[rows + start] + j],
        )
        directions = np.zeros((2, len(rows)), np.float32)
        directions[:, np.searchsorted(self._places, places)] = found.forward, found.reverse
        self.mean = np.minimum(directions.mean(axis=0), 1)
        pairs = cells.pairs[cells.offsets[rows + start] + i * widths[rows] + j]
        self._own = [
            *directions,
            *log_odds(directions) / 4,
            directions.prod(axis=0),
            *np.log(np.maximum(model.affinities[pairs].T, 0.01)) / 4,
            text.likeness[pairs],
            np.abs((i + 0.5) / heights[rows] - (j + 0.5) / widths[rows]),
        ]
        vocabularies = text.levels[0].source, text.levels[0].target
        for words, vocabulary, side, marks in zip(self.words, vocabularies, model[1:], text.punctuation):
            self._own += [np.log(vocabulary.rarity[words]) / 4 - 2, side.nulls[words] * 2, marks[words]]

    def features(self, belief: Array) -> Array:
        """[candidate, feature], each of a size near 1, given how likely each candidate is thought to be."""
        grid = np.zeros(self._size, np.float32)
        grid[self._places] = belief
        columns = [*self._own, belief, *(grid[self._places + i * self._strides + j] for i, j in AROUND)]
        for tokens in self._tokens:
            links = np.bincount(tokens, belief, tokens.max(initial=0) + 2).astype(np.float32)
            best = np.zeros_like(links)
            np.maximum.at(best, tokens, belief)
            columns += [links[tokens] - belief, best[tokens] - belief, best[tokens - 1], best[tokens + 1]]
        return np.array(columns, np.float32).T


def log_odds(probabilities: Array) -> Array:
    clipped = np.clip(probabilities, LEAST_POSTERIOR, 1 - LEAST_POSTERIOR)
    return np.log(clipped / (1 - clipped))
