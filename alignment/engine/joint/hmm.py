"""Link posteriors in both directions, and what each language's words say about NULL and jumps."""

from typing import NamedTuple

import numpy as np

from alignment.engine.generative.cells import ONE, Cells, sentence_pair
from alignment.engine.generative.ibm1 import FORWARD, REVERSE
from alignment.engine.generative.trellis import SIDE, SUMS, ZERO, Trellis, forward_backward, padded
from alignment.engine.joint.kinds import frequent_marks, word_kinds
from alignment.engine.joint.levels import Vocabulary
from workbench.core.compute.arrays import Array
from workbench.core.compute.kernels import kernel, step

BEAM = 1e-3
NULL_ODDS = 0.2  # of an average word
NULL_PRIOR = 5  # occurrences that the average is worth
KINDS = 150  # frequent words and endings, each with its own jumps
START, OTHER_WORDS = 0, 1  # the first two rows of jumps
JUMP_PRIOR = 150  # chances that the jumps of all words are worth
JUMP_FLOOR = 0.02
JUMP_ONE = np.float32(2**20)  # a sentence's jumps fit 32 bits, which vector instructions convert
FIRST_JUMPS = (
    0.19 / (1 + np.abs(np.arange(-SIDE, SIDE + 1) - 1)) ** 1.5
)  # by SIDE + distance; sums to about 1


class Side(NamedTuple):
    """The parameters that belong to the words of one language."""

    nulls: Array  # each word's odds of being emitted by NULL, in the scale of affinities
    kinds: Array  # each word's row of `jumps`
    jumps: Array  # [kind of the word left, SIDE + distance], weights that each sentence normalises

    @classmethod
    def initial(cls, vocabulary: Vocabulary) -> "Side":
        kinds = OTHER_WORDS + word_kinds(vocabulary.words, frequent_marks(vocabulary, KINDS))
        jumps = np.tile(FIRST_JUMPS.astype(np.float32), (KINDS + 2, 1))
        return cls(np.full(len(kinds), NULL_ODDS, np.float32), kinds, jumps)

    def reestimated(self, frequencies: Array, linked: Array, jumps: Array) -> "Side":
        """From each word's expected links as an emitted word, and the jump counts of `posteriors`."""
        unlinked = np.maximum(frequencies - linked / ONE, 0)
        average = (unlinked.sum() + 1) / (frequencies.sum() + 1)
        nulls = NULL_ODDS * (unlinked / average + NULL_PRIOR) / (frequencies + NULL_PRIOR)
        # A weight is the jumps made over the chances to make them, since a long jump seldom fits.
        made, chances = jumps[0] / JUMP_ONE, jumps[1].cumsum(axis=1) / JUMP_ONE
        pooled = (made[OTHER_WORDS:].sum(axis=0) + 1) / (chances[OTHER_WORDS:].sum(axis=0) + 1 / FIRST_JUMPS)
        weights = (made + JUMP_PRIOR * pooled) / (chances + JUMP_PRIOR)
        weights = weights / weights.sum(axis=1, keepdims=True) + JUMP_FLOOR * FIRST_JUMPS
        return Side(nulls.astype(np.float32), self.kinds, weights.astype(np.float32))


class Parameters(NamedTuple):
    """The model, in the word ids and pair numbers of one text."""

    affinities: Array
    source: Side
    target: Side


def new_jump_counts() -> Array:
    """[FORWARD or REVERSE, jumps made or the change in the chances, kind, SIDE + distance]"""
    return np.zeros((2, 2, KINDS + 2, len(FIRST_JUMPS)), np.int64)


def posteriors(model: Parameters, cells: Cells, start: int, stop: int, jumps: Array | None) -> Array:
    """[cell of these rows, FORWARD or REVERSE], adding to `jumps`. Without them, order is ignored."""
    pairs = cells.pairs[cells.offsets[start] : cells.offsets[stop]]
    values = np.empty((len(pairs), 2), np.float32)
    _gather(model.affinities.view(np.int64).ravel(), pairs, values.view(np.int64).ravel())
    if jumps is None:
        _unordered_posteriors(model, cells, start, stop, values, np.empty(SIDE, np.float32))
    else:
        _hmm_posteriors(model, cells, start, stop, values.reshape(-1), Trellis.new(BEAM), jumps)
    return values


@kernel
def _gather(table: Array, items: Array, result: Array) -> None:
    """`np.take` without its checks and its copy of the indices."""
    for place in range(len(items)):
        result[place] = table[np.uint32(items[place])]


@kernel(fastmath=SUMS)
def _unordered_posteriors(
    model: Parameters, cells: Cells, start: int, stop: int, values: Array, totals: Array
) -> None:
    for row in range(start, stop):
        source, target, _ = sentence_pair(cells, row)
        first, width = cells.offsets[row] - cells.offsets[start], len(target)
        for j in range(width):
            totals[j] = model.target.nulls[target[j]] * len(source)
        for i in range(len(source)):
            line, total = np.uint64(first + i * width), model.source.nulls[source[i]] * np.float32(width)
            for j in range(np.uint64(width)):
                totals[j] += values[line + j, FORWARD]
                total += values[line + j, REVERSE]
            for j in range(np.uint64(width)):
                values[line + j, REVERSE] /= total
        for i in range(len(source)):
            line = np.uint64(first + i * width)
            for j in range(np.uint64(width)):
                values[line + j, FORWARD] /= totals[j]


@kernel
def _hmm_posteriors(
    model: Parameters, cells: Cells, start: int, stop: int, values: Array, trellis: Trellis, jumps: Array
) -> None:
    """Turn flat affinities into posteriors."""
    for row in range(start, stop):
        source, target, _ = sentence_pair(cells, row)
        for direction in range(2 if len(source) else 0):
            if direction == FORWARD:
                states, words, left, emitted = source, target, model.source, model.target
                state_stride, word_stride = 2 * len(target), 2
            else:
                states, words, left, emitted = target, source, model.target, model.source
                state_stride, word_stride = 2, 2 * len(target)
            first = 2 * (cells.offsets[row] - cells.offsets[start]) + direction
            for j in range(len(words)):
                trellis.nulls[j] = emitted.nulls[words[j]]
                for i in range(len(states)):
                    trellis.emissions[j, i] = values[np.uint64(first + i * state_stride + j * word_stride)]
            _set_transitions(trellis, left, states)
            forward_backward(trellis, len(states), len(words))
            _count_jumps(trellis, left, states, jumps[direction])
            for j in range(len(words)):
                for i in range(len(states)):
                    values[np.uint64(first + i * state_stride + j * word_stride)] = trellis.posteriors[j, i]


@step(_nrt=False, forceinline=True)
def _jumps_from(side: Side, states: Array, position: int) -> tuple[int | np.int64, int]:
    """The row of `side.jumps` for leaving a position, and the column of the jump to position 0."""
    if position == len(states):
        return START, SIDE + 1
    return np.int64(side.kinds[states[position]]), SIDE - position


@step(_nrt=False, fastmath=SUMS)
def _set_transitions(trellis: Trellis, side: Side, states: Array) -> None:
    width = padded(len(states))
    for position in range(len(states) + 1):
        kind, column = _jumps_from(side, states, position)
        total = ZERO
        for i in range(width):
            total += side.jumps[kind, np.uint64(column + i)] * np.float32(i < len(states))
        scale = np.float32(1) / total
        for i in range(width):
            trellis.transitions[position, i] = side.jumps[kind, np.uint64(column + i)] * scale
        trellis.endings[position] = 1 / (len(states) + column - SIDE)


@step(_nrt=False, fastmath=SUMS)
def _count_jumps(trellis: Trellis, side: Side, states: Array, counts: Array) -> None:
    for position in range(len(states) + 1):
        kind, column = _jumps_from(side, states, position)
        total = np.int64(0)
        for i in range(padded(len(states))):
            made = np.int32(trellis.jumps[position, i] * JUMP_ONE)
            counts[0, kind, np.uint64(column + i)] += made
            total += made
        chances = int(total * trellis.transitions[position, 0] / side.jumps[kind, column])
        counts[1, kind, column] += chances
        counts[1, kind, column + len(states)] -= chances
