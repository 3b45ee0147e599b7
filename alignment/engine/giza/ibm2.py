"""IBM model 2, in which a state's probability depends on its distance from the diagonal.

Untrained, every state and NULL are equally likely, which makes it IBM model 1.
"""

import numpy as np

from alignment.engine.generative.cells import ONE, Cells
from alignment.engine.giza.direction import (
    Counts,
    DirectedPair,
    Direction,
    count_words,
    load_sentence,
    pooled,
    zero_counts,
)
from workbench.core.compute.arrays import Array
from workbench.core.compute.kernels import kernel, step

NULL_COLUMN = 0  # no distance is this large
NULL_WEIGHT = 0.2  # beside 1 for all distances; fixed, because EM drives it to 0
DISTANCE_FLOOR = 0.01  # added to each distance's weight, because EM draws the links too close to the diagonal


class Ibm2:
    def __init__(self, direction: Direction) -> None:
        self.direction = direction
        self.distances = np.ones(direction.jump_columns)

    def new_counts(self) -> Counts:
        return zero_counts(self.direction, 1)

    def count(self, cells: Cells, start: int, stop: int, counts: Counts) -> None:
        _count(self.direction, self.distances, cells, start, stop, _scratch(cells, start, stop), counts)

    def update(self, counts: Counts) -> None:
        self.distances = pooled(counts.jumps) + DISTANCE_FLOOR
        self.distances[NULL_COLUMN] = NULL_WEIGHT

    def align(self, cells: Cells, start: int, stop: int) -> None:
        _align(self.direction, self.distances, cells, start, stop, _scratch(cells, start, stop))


def _scratch(cells: Cells, start: int, stop: int) -> Array:
    """Room for [word, state or NULL] of any pair in these rows."""
    longest = cells.longest(start, stop)
    return np.empty((longest, longest + 1), np.float32)


@kernel
def _count(
    direction: Direction, distances: Array, cells: Cells, start: int, stop: int, table: Array, counts: Counts
) -> None:
    for row in range(start, stop):
        sentence = load_sentence(direction, cells, row, table)
        null = len(sentence.states)
        for j in range(len(sentence.words)):
            first = sentence.reach - _diagonal(sentence, j)
            total = table[j, null] * distances[NULL_COLUMN]
            for i in range(null):
                total += table[j, i] * distances[first + i]
            for i in range(null):
                table[j, i] *= distances[first + i] / total
                counts.jumps[0, first + i] += int(table[j, i] * ONE)
        count_words(sentence, table, counts)


@kernel
def _align(direction: Direction, distances: Array, cells: Cells, start: int, stop: int, table: Array) -> None:
    """Of equally likely states, the one nearest the diagonal wins."""
    for row in range(start, stop):
        sentence = load_sentence(direction, cells, row, table)
        null = len(sentence.states)
        for j in range(len(sentence.words)):
            diagonal = _diagonal(sentence, j)
            best, most = null, table[j, null] * distances[NULL_COLUMN]
            for i in range(null):
                score = table[j, i] * distances[sentence.reach + i - diagonal]
                if score > most or (score == most and abs(i - diagonal) < abs(best - diagonal)):
                    best, most = i, score
            sentence.alignment[j] = best


@step(_nrt=False)
def _diagonal(sentence: DirectedPair, word: int) -> int:
    """The state that lies across from the middle of a word."""
    return (2 * word + 1) * len(sentence.states) // (2 * len(sentence.words))
