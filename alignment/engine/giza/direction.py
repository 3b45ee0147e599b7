"""What the chain's models share: one direction's view of the text, and its expected counts.

The positions of one side are the *states*, and each *word* of the other side comes from one of them. With n
states, state n is NULL.
"""

from typing import NamedTuple, Protocol

import numpy as np

from alignment.engine.generative.cells import ONE, Cells, sentence_pair
from alignment.engine.generative.ibm1 import FORWARD
from workbench.core.compute.arrays import Array
from workbench.core.compute.kernels import step

LEAST_REACH = 200  # tables of jumps are wider only for a text with longer sentences


class Direction(NamedTuple):
    """Views of the lexicon, which training overwrites, and the latest alignment."""

    column: int  # FORWARD or REVERSE
    probabilities: Array  # [pair, column]
    nulls: Array  # p(word | NULL)
    alignment: Array  # int64, the state of each token of the words' side
    reach: int  # the longest jump. In a table of jumps, one of d positions is in column `reach + d`

    @property
    def jump_columns(self) -> int:
        return 2 * self.reach + 1


class Classes(NamedTuple):
    """The class of each word id, on the two sides."""

    of_states: Array
    of_words: Array
    number: int


class Counts(NamedTuple):
    """Expected counts, as int64 multiples of 1 / ONE."""

    pairs: Array
    nulls: Array
    jumps: Array  # [context, jump column]; each model has its own contexts
    fertilities: Array  # [word id of a state, fertility], for IBM4 alone


class DirectedPair(NamedTuple):
    """A sentence pair as one direction sees it."""

    states: Array  # word ids
    words: Array
    alignment: Array  # a view of the direction's
    pairs: Array  # the pair of a word and a state is at word * word_stride + state * state_stride
    word_stride: int
    state_stride: int
    reach: int  # the direction's


class DirectionParameters(Protocol):
    """One direction's parameters besides the lexicon."""

    def new_counts(self) -> Counts: ...

    def count(self, cells: Cells, start: int, stop: int, counts: Counts) -> None:
        """Add the expected counts of these rows."""

    def update(self, counts: Counts) -> None: ...

    def align(self, cells: Cells, start: int, stop: int) -> None:
        """Write the best alignment of these rows into the direction."""


def zero_counts(direction: Direction, contexts: int, fertilities: tuple[int, int] = (0, 0)) -> Counts:
    return Counts(
        pairs=np.zeros(len(direction.probabilities), np.int64),
        nulls=np.zeros(len(direction.nulls), np.int64),
        jumps=np.zeros((contexts, direction.jump_columns), np.int64),
        fertilities=np.zeros(fertilities, np.int64),
    )


def smoothed(counts: Array, prior: Array, weight: float) -> Array:
    """Relative frequencies along the last axis, after `weight` more events spread as `prior`."""
    mixed = counts / ONE + weight * prior
    return mixed / mixed.sum(axis=-1, keepdims=True)


def pooled(counts: Array) -> Array:
    """The relative frequencies of a table's columns, none of them zero."""
    return smoothed(counts.sum(axis=0), np.array(1 / counts.shape[1]), 1)


@step
def load_sentence(direction: Direction, cells: Cells, row: int, emissions: Array) -> DirectedPair:
    """A row as this direction sees it. `emissions[word, state]` gets the lexicon's probabilities."""
    source, target, pairs = sentence_pair(cells, row)
    if direction.column == FORWARD:
        states, words, first = source, target, cells.target_offsets[row]
        word_stride, state_stride = 1, len(target)
    else:
        states, words, first = target, source, cells.source_offsets[row]
        word_stride, state_stride = len(target), 1
    for j in range(len(words)):
        for i in range(len(states)):
            pair = np.uint32(pairs[j * word_stride + i * state_stride])
            emissions[j, i] = direction.probabilities[pair, direction.column]
        emissions[j, len(states)] = direction.nulls[words[j]]
    alignment = direction.alignment[first : first + len(words)]
    return DirectedPair(states, words, alignment, pairs, word_stride, state_stride, direction.reach)


@step(_nrt=False)
def count_words(sentence: DirectedPair, posteriors: Array, counts: Counts) -> None:
    """Add `posteriors[word, state]` to the lexical counts. What a word lacks from 1 is NULL's."""
    for j in range(len(sentence.words)):
        rest = int(ONE)
        for i in range(len(sentence.states)):
            share = int(posteriors[j, i] * ONE)
            if share > 0:
                counts.pairs[sentence.pairs[j * sentence.word_stride + i * sentence.state_stride]] += share
                rest -= share
        counts.nulls[sentence.words[j]] += max(rest, 0)
