"""The HMM of GIZA++, in which a jump depends on the class of the word that it leaves."""

import numpy as np

from alignment.engine.generative.cells import ONE, Cells
from alignment.engine.generative.trellis import Trellis, forward_backward
from alignment.engine.giza.direction import (
    Classes,
    Counts,
    DirectedPair,
    Direction,
    count_words,
    load_sentence,
    pooled,
    smoothed,
    zero_counts,
)
from workbench.core.compute.arrays import Array
from workbench.core.compute.kernels import kernel, step

NULL_PROBABILITY = 0.4
UNIFORM_SHARE = 0.2
POOLED_JUMPS = 100.0  # each class's jumps are smoothed with this many of all classes'


class Hmm:
    def __init__(self, direction: Direction, classes: Classes) -> None:
        self.direction, self.classes = direction, classes
        # [class of the word left, jump column]; the last row is for the start of a sentence
        self.jumps = np.ones((classes.number + 1, direction.jump_columns), np.float32)

    def new_counts(self) -> Counts:
        return zero_counts(self.direction, len(self.jumps))

    def count(self, cells: Cells, start: int, stop: int, counts: Counts) -> None:
        trellis = Trellis.new(longest=cells.longest(start, stop))
        _count(self.direction, self.classes, self.jumps, cells, start, stop, trellis, counts)

    def update(self, counts: Counts) -> None:
        self.jumps[:] = smoothed(counts.jumps, pooled(counts.jumps), POOLED_JUMPS)

    def align(self, cells: Cells, start: int, stop: int) -> None:
        trellis = Trellis.new(longest=cells.longest(start, stop))
        _align(self.direction, self.classes, self.jumps, cells, start, stop, trellis)


@kernel
def _count(
    direction: Direction,
    classes: Classes,
    jumps: Array,
    cells: Cells,
    start: int,
    stop: int,
    trellis: Trellis,
    counts: Counts,
) -> None:
    for row in range(start, stop):
        sentence = load_sentence(direction, cells, row, trellis.emissions)
        states = len(sentence.states)
        _fill_trellis(sentence, classes, jumps, trellis)
        forward_backward(trellis, states, len(sentence.words))
        count_words(sentence, trellis.posteriors, counts)
        for position in range(states + 1):
            context, first = _jumps_from(sentence, classes, position)
            for i in range(states):
                counts.jumps[context, first + i] += int(trellis.jumps[position, i] * ONE)


@kernel
def _align(
    direction: Direction,
    classes: Classes,
    jumps: Array,
    cells: Cells,
    start: int,
    stop: int,
    trellis: Trellis,
) -> None:
    for row in range(start, stop):
        sentence = load_sentence(direction, cells, row, trellis.emissions)
        _fill_trellis(sentence, classes, jumps, trellis)
        _trace_back(trellis, sentence, _best_paths(trellis, len(sentence.states), len(sentence.words)))


@step(_nrt=False)
def _jumps_from(sentence: DirectedPair, classes: Classes, position: int) -> tuple[int, int]:
    """The row of a position's jumps, and the column of its jump to state 0."""
    if position == len(sentence.states):
        return classes.number, sentence.reach + 1
    return classes.of_states[sentence.states[position]], sentence.reach - position


@step(_nrt=False)
def _fill_trellis(sentence: DirectedPair, classes: Classes, jumps: Array, trellis: Trellis) -> None:
    """Set the NULL and transition probabilities. `load_sentence` has set the emissions."""
    states = len(sentence.states)
    for j in range(len(sentence.words)):
        trellis.nulls[j] = NULL_PROBABILITY * trellis.emissions[j, states]
    for position in range(states + 1):
        context, first = _jumps_from(sentence, classes, position)
        total = 0.0
        for i in range(states):
            total += jumps[context, first + i]
        scale = (1 - NULL_PROBABILITY) * (1 - UNIFORM_SHARE) / total
        floor = (1 - NULL_PROBABILITY) * UNIFORM_SHARE / states
        for i in range(states):
            trellis.transitions[position, i] = jumps[context, first + i] * scale + floor


@step(_nrt=False)
def _best_paths(trellis: Trellis, states: int, words: int) -> int:
    """Score the best path to each position in `reached`, scaled so that the best is 1; give its end.

    `posteriors` gets the same, unscaled, for paths whose last word is linked. Smoothing bounds how much two
    jumps can differ, so a position far behind the best is skipped with no loss.
    """
    reached, linked, best = trellis.reached, trellis.posteriors, states
    for i in range(states + 1):
        reached[0, i] = i == states
    for j in range(words):
        for i in range(states + 1):
            linked[j, i] = 0
        for position in range(states + 1):
            mass = reached[j, position]
            if mass * states >= UNIFORM_SHARE:
                for i in range(states):
                    linked[j, i] = max(linked[j, i], mass * trellis.transitions[position, i])
        best = 0
        for i in range(states + 1):
            linked[j, i] *= trellis.emissions[j, i]
            reached[j + 1, i] = max(linked[j, i], reached[j, i] * trellis.nulls[j])
            if reached[j + 1, i] > reached[j + 1, best]:
                best = i
        most = reached[j + 1, best]
        for i in range(states + 1):
            reached[j + 1, i] /= most
    return best


@step(_nrt=False)
def _trace_back(trellis: Trellis, sentence: DirectedPair, position: int) -> None:
    """Write the alignment whose best path ends at `position`, from the tables of `_best_paths`."""
    states = len(sentence.states)
    for j in range(len(sentence.words) - 1, -1, -1):
        if trellis.posteriors[j, position] <= trellis.reached[j, position] * trellis.nulls[j]:
            sentence.alignment[j] = states
            continue
        state = sentence.alignment[j] = position
        most = 0.0
        for before in range(states + 1):
            score = trellis.reached[j, before] * trellis.transitions[before, state]
            if score > most:
                position, most = before, score
