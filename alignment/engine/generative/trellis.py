"""Forward-backward for one sentence pair in one direction of the HMM alignment model.

The states are the positions of one side, and emit the words of the other. A word may come from NULL
instead, which remembers the last position, so that the next jump is measured from there.
"""

from typing import NamedTuple

import numpy as np

from workbench.core.arrays import Array
from workbench.core.corpus import MAX_TRAINING_WORDS
from workbench.core.kernels import step

BEAM = np.float32(1e-5)  # a position with less of the forward probability is dropped
LANES = 8  # rows are padded to a multiple of this, so that their loops are whole vector instructions
SIDE = (MAX_TRAINING_WORDS // LANES + 1) * LANES
ZERO = np.float32(0)
SUMS = {"reassoc", "contract"}


class Trellis(NamedTuple):
    """One thread's float32 work space. With n states, position n stands for the start of the sentence."""

    emissions: Array  # in: [word, state]
    nulls: Array  # in: [word], the probability of choosing NULL times NULL's emission
    transitions: Array  # in: [position, state], including the probability of not choosing NULL
    endings: Array  # in: [position], the probability of ending there; ones unless changed
    posteriors: Array  # out: [word, state]; what a row lacks from 1 is NULL's
    jumps: Array  # out: [position, state], expected transitions
    reached: Array  # [words emitted, position], forward probabilities
    scales: Array
    beta: Array
    ahead: Array

    @classmethod
    def new(cls) -> "Trellis":
        tables = ("emissions", "transitions", "posteriors", "jumps", "reached")
        return cls(*(np.ones((SIDE, SIDE) if name in tables else SIDE, np.float32) for name in cls._fields))


@step(_nrt=False)
def forward_backward(trellis: Trellis, states: int, words: int) -> None:
    """Fill the outputs from the inputs, which must be positive. Neither size may pass MAX_TRAINING_WORDS."""
    width = (states // LANES + 1) * LANES
    for i in range(states, width):
        for j in range(words):
            trellis.emissions[j, i] = 0
    _forward(trellis, states, words, width)
    _backward(trellis, states, words, width)


@step(_nrt=False, fastmath=SUMS)
def _forward(trellis: Trellis, states: int, words: int, width: int) -> None:
    """Leave in `posteriors` the forward probability of each state, before scaling."""
    reached, linked = trellis.reached, trellis.posteriors
    for i in range(width):
        reached[0, i] = i == states
    for j in range(words):
        for i in range(width):
            linked[j, i] = 0
        for position in range(states + 1):
            mass = reached[j, position]
            if mass > 0:
                for i in range(width):
                    linked[j, i] += mass * trellis.transitions[position, i]
        null, total = trellis.nulls[j], ZERO
        for i in range(width):
            linked[j, i] *= trellis.emissions[j, i]
            total += linked[j, i] + null * reached[j, i]
        scale = trellis.scales[j] = np.float32(1) / total
        for i in range(width):
            mass = (linked[j, i] + null * reached[j, i]) * scale
            reached[j + 1, i] = mass if mass > BEAM else ZERO


@step(_nrt=False, fastmath=SUMS)
def _backward(trellis: Trellis, states: int, words: int, width: int) -> None:
    reached, beta, ahead = trellis.reached, trellis.beta, trellis.ahead
    total = ZERO
    for position in range(states + 1):
        total += reached[words, position] * trellis.endings[position]
        for i in range(width):
            trellis.jumps[position, i] = 0
    for i in range(width):
        beta[i] = trellis.endings[i] / total if reached[words, i] > 0 else ZERO
    for j in range(words - 1, -1, -1):
        scale, null = trellis.scales[j], trellis.nulls[j]
        for i in range(width):
            share = beta[i] * scale
            trellis.posteriors[j, i] *= share
            ahead[i] = trellis.emissions[j, i] * share
            beta[i] = null * share if reached[j, i] > 0 else ZERO
        for position in range(states + 1):
            mass = reached[j, position]
            if mass > 0:
                total = ZERO
                for i in range(width):
                    onward = trellis.transitions[position, i] * ahead[i]
                    total += onward
                    trellis.jumps[position, i] += mass * onward
                beta[position] += total
