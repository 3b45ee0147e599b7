"""Och's exact line search.

Along a direction each hypothesis's score is a line in the step. A sentence's best hypothesis changes only
at the corners of its lines' upper envelope, so BLEU is constant between the corners of all sentences.
"""

from typing import NamedTuple

import numpy as np

from translation.engine.tuning.bleu import WIDTH, bleu
from translation.engine.tuning.pool import Pool
from workbench.core.compute.arrays import Array, row_numbers
from workbench.core.compute.kernels import kernel, step

NARROWEST = 1e-5  # of an interval worth stepping into; rounding alone opens narrower ones
LIST_BITS = 16  # of a hypothesis's place in its list, which the settings' bounds keep within this


class SortedDirection(NamedTuple):
    """A direction with each list sorted along it. Sorting is the dear part, and every start shares it."""

    vector: Array
    slopes: Array  # float32, per hypothesis
    order: Array  # uint16: each list's places, by rising slope

    @classmethod
    def along(cls, pool: Pool, vector: Array) -> "SortedDirection":
        slopes = pool.project(vector)
        bits = slopes.view(np.int32)
        # Integers in the floats' order: a negative float has all but its sign bit turned over.
        ranks = (bits ^ ((bits >> 31) & 0x7FFFFFFF)).astype(np.int64)
        sentences = row_numbers(pool.lists)
        places = np.arange(len(pool)) - pool.lists[sentences]
        keys = (ranks << LIST_BITS) + places  # sorting these is quicker than `argsort`; the low bits remain
        for start, stop in zip(pool.lists[:-1].tolist(), pool.lists[1:].tolist(), strict=True):
            keys[start:stop].sort()
        return cls(vector, slopes, keys.astype(np.uint16))


class Corners(NamedTuple):
    """At the step `at`, a sentence's best hypothesis changes from `before` to `after`."""

    at: Array
    before: Array
    after: Array


class Envelope(NamedTuple):
    """Scratch space for one list."""

    lines: Array  # places in the list, by rising slope
    starts: Array  # the step from which each is the highest


class LineSearch:
    """Searches over some of a pool's sentences, from a point that moves. For one thread."""

    def __init__(self, pool: Pool, sentences: Array, weights: Array) -> None:
        self.pool, self.sentences = pool, sentences
        self.weights, self.scores = weights, pool.scores(weights)
        longest = np.diff(pool.lists).max()
        self.envelope = Envelope(np.empty(longest, np.int64), np.empty(longest))
        self.corners = Corners(np.empty(len(pool)), *np.empty((2, len(pool)), np.int64))

    def best_step(self, direction: SortedDirection, reach: float) -> tuple[float, float]:
        """The middle of the best interval within `reach` either way, and its BLEU. The nearest wins a tie."""
        totals = np.zeros(WIDTH, np.int64)
        lines = (self.pool.lists, self.scores, direction.slopes, direction.order)
        statistics, corners = self.pool.statistics, self.corners
        count = _find_corners(lines, self.sentences, reach, self.envelope, corners, statistics, totals)
        return _best_interval(corners, np.argsort(corners.at[:count]), reach, statistics, totals)

    def move(self, direction: SortedDirection, distance: float) -> None:
        self.weights = self.weights + distance * direction.vector
        _shift(self.pool.lists, self.sentences, self.scores, direction.slopes, np.float32(distance))


@kernel
def _find_corners(
    lines: tuple[Array, Array, Array, Array],
    sentences: Array,
    reach: float,
    envelope: Envelope,
    corners: Corners,
    statistics: Array,
    totals: Array,
) -> int:
    """Count and record the corners within reach, and sum the statistics at the step `-reach` in `totals`."""
    lists, scores, slopes, order = lines
    count = 0
    for sentence in sentences:
        first, last = lists[sentence], lists[sentence + 1]
        size = _staircase(scores[first:last], order[first:last], envelope.lines)
        size = _upper_envelope(scores[first:last], slopes[first:last], size, envelope)
        leftmost = 0
        for piece in range(1, size):
            if envelope.starts[piece] <= -reach:
                leftmost = piece
            elif envelope.starts[piece] < reach:
                corners.at[count] = envelope.starts[piece]
                corners.before[count] = first + envelope.lines[piece - 1]
                corners.after[count] = first + envelope.lines[piece]
                count += 1
        for column in range(WIDTH):
            totals[column] += statistics[first + envelope.lines[leftmost], column]
    return count


@step(_nrt=False, forceinline=True)
def _staircase(scores: Array, order: Array, lines: Array) -> int:
    """Keep the lines that outscore all flatter ones or all steeper ones: no other can be on the envelope."""
    size, summit, top = 0, 0, np.float32(-np.inf)
    for rank in range(len(order)):
        score = scores[order[rank]]
        if score > top:
            lines[size] = order[rank]
            size, summit, top = size + 1, rank, score
    tail, top = len(order), np.float32(-np.inf)
    for rank in range(len(order) - 1, summit, -1):
        score = scores[order[rank]]
        if score > top:
            tail, top = tail - 1, score
            lines[tail] = order[rank]
    for place in range(tail, len(order)):
        lines[size] = lines[place]
        size += 1
    return size


@step(_nrt=False, forceinline=True)
def _upper_envelope(scores: Array, slopes: Array, count: int, envelope: Envelope) -> int:
    """Reduce the first `count` lines, in place, to those that are the highest somewhere."""
    lines, starts = envelope
    size = 1
    starts[0] = -np.inf
    for place in range(1, count):
        line, start = lines[place], -np.inf
        while size > 0:
            rival = lines[size - 1]
            lead, gain = np.float64(scores[rival]) - scores[line], np.float64(slopes[line]) - slopes[rival]
            start = lead / gain if gain > 0 else (np.inf if lead >= 0 else -np.inf)
            if start > starts[size - 1]:
                break
            size -= 1
        if start < np.inf:
            lines[size], starts[size] = line, start
            size += 1
    return size


@kernel
def _best_interval(
    corners: Corners, order: Array, reach: float, statistics: Array, totals: Array
) -> tuple[float, float]:
    """Walk the corners from left to right, keeping `totals` up to date. Gives the best step and its BLEU."""
    best_step, best, left = 0.0, -1.0, -reach
    for rank in range(len(order) + 1):
        right = corners.at[order[rank]] if rank < len(order) else reach
        if right - left > NARROWEST:
            score, middle = bleu(totals), (left + right) / 2
            if score > best or (score == best and abs(middle) < abs(best_step)):
                best_step, best = middle, score
        if rank < len(order):
            before, after = statistics[corners.before[order[rank]]], statistics[corners.after[order[rank]]]
            for column in range(WIDTH):
                totals[column] += after[column] - before[column]
        left = right
    return best_step, best


@kernel
def _shift(lists: Array, sentences: Array, scores: Array, slopes: Array, distance: np.float32) -> None:
    for sentence in sentences:
        first, last = lists[sentence], lists[sentence + 1]
        own, along = scores[first:last], slopes[first:last]
        for place in range(len(own)):
            own[place] += distance * along[place]
