"""Link posteriors in both directions, and what each language's words say about NULL and jumps."""

from typing import NamedTuple

import numpy as np

from alignment.engine.generative.cells import ONE, Cells, sentence_pair
from alignment.engine.generative.ibm1 import FORWARD, REVERSE
from alignment.engine.generative.trellis import SUMS, ZERO, Trellis, forward_backward, padded
from alignment.engine.joint.levels import Vocabulary
from alignment.engine.joint.word_kinds import frequent_marks, word_kinds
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
LEAST_REACH = padded(200)  # tables of jumps are wider only for a text with longer sentences
JUMP_DECAY = 1.5
MADE, CHANCES = 0, 1  # the two kinds of jump count


def first_jumps(reach: int) -> Array:
    """The weights of jumps before training, by `reach + distance`. They sum to about 1."""
    from_next_word = np.abs(np.arange(-reach, reach + 1) - 1)
    return 0.19 / (1 + from_next_word) ** JUMP_DECAY


class WordOrder(NamedTuple):
    """What one language's words say about NULL and about jumps."""

    nulls: Array  # each word's odds of being emitted by NULL, in the scale of affinities
    kinds: Array  # each word's row of `jumps`
    jumps: Array  # [kind of the word left, reach + distance], weights that each sentence normalises

    @property
    def reach(self) -> int:
        """The longest jump in the table. It must be at least `padded(n)` for a sentence of n words."""
        return int(self.jumps.shape[1]) // 2

    @classmethod
    def initial(cls, vocabulary: Vocabulary, longest: int) -> "WordOrder":
        kinds = OTHER_WORDS + word_kinds(vocabulary.words, frequent_marks(vocabulary, KINDS))
        reach = max(LEAST_REACH, padded(longest))
        jumps = np.tile(first_jumps(reach).astype(np.float32), (KINDS + 2, 1))
        return cls(np.full(len(kinds), NULL_ODDS, np.float32), kinds, jumps)

    def reestimated(self, frequencies: Array, linked: Array, jumps: Array) -> "WordOrder":
        """From each word's expected links as an emitted word, and the jump counts of `posteriors`."""
        # A weight is the jumps made over the chances to make them, since a long jump seldom fits.
        made, chances = jumps[MADE] / JUMP_ONE, jumps[CHANCES].cumsum(axis=1) / JUMP_ONE
        prior = first_jumps(self.reach)
        pooled = (made[OTHER_WORDS:].sum(axis=0) + 1) / (chances[OTHER_WORDS:].sum(axis=0) + 1 / prior)
        weights = (made + JUMP_PRIOR * pooled) / (chances + JUMP_PRIOR)
        weights = weights / weights.sum(axis=1, keepdims=True) + JUMP_FLOOR * prior
        return WordOrder(null_odds(frequencies, linked), self.kinds, weights.astype(np.float32))

    def reaching(self, longest: int) -> "WordOrder":
        """For sentences of `longest` words. Jumps beyond those of training fall off as untrained ones do."""
        if (lacking := padded(longest) - self.reach) <= 0:
            return self
        prior = first_jumps(self.reach + lacking)
        falling = prior / np.pad(prior[lacking:-lacking], lacking, "edge")
        jumps = np.pad(self.jumps, ((0, 0), (lacking, lacking)), "edge") * falling
        return self._replace(jumps=jumps.astype(np.float32))


def null_odds(frequencies: Array, linked: Array) -> Array:
    """`WordOrder.nulls`, from each word's occurrences and its expected links in fixed point."""
    unlinked = np.maximum(frequencies - linked / ONE, 0)
    average = (unlinked.sum() + 1) / (frequencies.sum() + 1)
    return (NULL_ODDS * (unlinked / average + NULL_PRIOR) / (frequencies + NULL_PRIOR)).astype(np.float32)


class Parameters(NamedTuple):
    """The model, in the word ids and pair numbers of one text."""

    affinities: Array  # float32 [word pair, FORWARD or REVERSE]
    source: WordOrder
    target: WordOrder


def new_jump_counts(model: Parameters) -> Array:
    """[FORWARD or REVERSE, MADE or CHANCES, kind, reach + distance]

    A word has the chance of a whole range of jumps, so CHANCES holds only where such ranges begin (+) and
    end (-), and its running sum gives the counts.
    """
    return np.zeros((2, 2, *model.source.jumps.shape), np.int64)


def posteriors(model: Parameters, cells: Cells, start: int, stop: int, jumps: Array | None) -> Array:
    """[cell of these rows, FORWARD or REVERSE], adding to `jumps`. Without them, order is ignored."""
    pairs, longest = cells.pairs[cells.offsets[start] : cells.offsets[stop]], cells.longest(start, stop)
    values = np.empty((len(pairs), 2), np.float32)
    # A pair's two floats move as one 64-bit word, which halves the loads and stores of the gather.
    _gather(model.affinities.view(np.int64).ravel(), pairs, values.view(np.int64).ravel())
    if jumps is None:
        _unordered_posteriors(model, cells, start, stop, values, np.empty(longest, np.float32))
    else:
        _hmm_posteriors(model, cells, start, stop, values.reshape(-1), Trellis.new(BEAM, longest), jumps)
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
    """Turn affinities into IBM model 1's posteriors, in place. `totals` is scratch, by target position."""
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
    """Turn affinities into the HMMs' posteriors, in place. `values` is [cell, direction], flattened."""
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
def _jumps_from(side: WordOrder, states: Array, position: int) -> tuple[int | np.int64, int]:
    """The row of `side.jumps` for leaving a position, and the column of the jump to position 0."""
    if position == len(states):
        return START, _reach(side) + 1
    return np.int64(side.kinds[states[position]]), _reach(side) - position


@step(_nrt=False, forceinline=True)
def _reach(side: WordOrder) -> int:
    """`WordOrder.reach`, since kernels cannot call a property."""
    return side.jumps.shape[1] >> 1


@step(_nrt=False, fastmath=SUMS)
def _set_transitions(trellis: Trellis, side: WordOrder, states: Array) -> None:
    width = padded(len(states))
    for position in range(len(states) + 1):
        kind, column = _jumps_from(side, states, position)
        total = ZERO
        for i in range(width):
            total += side.jumps[kind, np.uint64(column + i)] * np.float32(i < len(states))
        scale = np.float32(1) / total
        for i in range(width):
            trellis.transitions[position, i] = side.jumps[kind, np.uint64(column + i)] * scale
        to_the_end = len(states) + column - _reach(side)
        trellis.endings[position] = 1 / to_the_end


@step(_nrt=False, fastmath=SUMS)
def _count_jumps(trellis: Trellis, side: WordOrder, states: Array, counts: Array) -> None:
    for position in range(len(states) + 1):
        kind, column = _jumps_from(side, states, position)
        total = np.int64(0)
        for i in range(padded(len(states))):
            made = np.int32(trellis.jumps[position, i] * JUMP_ONE)
            counts[MADE, kind, np.uint64(column + i)] += made
            total += made
        # Each jump from here was a chance for all that fit, weighted by how the sentence normalised them.
        chances = int(total * trellis.transitions[position, 0] / side.jumps[kind, column])
        counts[CHANCES, kind, column] += chances
        counts[CHANCES, kind, column + len(states)] -= chances
