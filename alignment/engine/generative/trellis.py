"""Forward-backward for one sentence pair in one direction of the HMM alignment model.

The states are the positions of one side, and emit the words of the other. A word may come from NULL
instead, which remembers the last position, so that the next jump is measured from there. After each word
only the positions within a beam are kept, often three or four, and the backward pass visits only those.
"""

from typing import NamedTuple

import numpy as np

from workbench.core.compute.arrays import Array
from workbench.core.compute.kernels import step
from workbench.core.corpus import MAX_ALIGNED_WORDS

LANES = 8  # floats in a vector instruction
ZERO = np.float32(0)
SUMS = {"reassoc", "contract"}  # the fastmath flags that let a sum use vector instructions


class Trellis(NamedTuple):
    """One thread's work space. With n states, position n stands for the start of the sentence."""

    emissions: Array  # in: [word, state]
    transitions: Array  # in: [position, state], including the probability of not choosing NULL
    nulls: Array  # in: [word], the probability of choosing NULL times NULL's emission
    endings: Array  # in: [position], the probability of ending there; ones unless changed
    posteriors: Array  # out: [word, state]; what a row lacks from 1 is NULL's
    jumps: Array  # out: [position, state], expected transitions
    reached: Array  # [words emitted, position], forward probabilities, scaled to sum to 1 for each word
    scales: Array  # [word], what did that scaling
    backward: Array  # [words emitted modulo 2, position], backward probabilities
    kept: Array  # [words emitted, rank], the positions within the beam
    sizes: Array  # [words emitted], how many of those there are
    beam: np.float32

    @classmethod
    def new(cls, beam: float = 1e-5, longest: int = MAX_ALIGNED_WORDS) -> "Trellis":
        """Room for sentences of `longest` words. A position with under `beam` of the mass is dropped."""
        side = padded(longest)

        def ones(*shape: int) -> Array:
            """Vector loops read past a sentence's end and multiply by 0, so every value must be finite."""
            return np.ones(shape, np.float32)

        return cls(
            emissions=ones(side, side),
            transitions=ones(side, side),
            nulls=ones(side),
            endings=ones(side),
            posteriors=ones(side, side),
            jumps=ones(side, side),
            reached=ones(side, side),
            scales=ones(side),
            backward=ones(2, side),
            kept=np.zeros((side, side), np.uint16),
            sizes=np.zeros(side, np.uint16),
            beam=np.float32(beam),
        )


@step(forceinline=True)
def padded(states: int) -> int:
    """A row's length with the start, rounded up so that a loop over it is whole vector instructions."""
    return (states // LANES + 1) * LANES


@step(_nrt=False)
def forward_backward(trellis: Trellis, states: int, words: int) -> None:
    """Fill the outputs from the inputs, which must be positive. Both sizes must fit the trellis."""
    for i in range(padded(states)):
        trellis.reached[0, i] = i == states
    trellis.kept[0, 0], trellis.sizes[0] = states, 1
    beam = min(trellis.beam, np.float32(0.5 / (states + 1)))  # so that the best position always stays
    for j in range(words):
        _forward(trellis, states, j, beam)
    for position in range(states + 1):
        for i in range(padded(states)):
            trellis.jumps[position, i] = 0
    total = ZERO
    for position in range(states + 1):
        total += trellis.reached[words, position] * trellis.endings[position]
    for position in range(states + 1):
        trellis.backward[words % 2, position] = trellis.endings[position] / total
    for j in range(words - 1, -1, -1):
        _backward(trellis, states, j)


@step(_nrt=False, fastmath=SUMS, forceinline=True)
def _forward(trellis: Trellis, states: int, j: int, beam: np.float32) -> None:
    """Emit word j. Leave in `posteriors` the forward probability of each state, before scaling."""
    reached, linked, width = trellis.reached, trellis.posteriors, padded(states)
    for i in range(width):
        linked[j, i] = 0
    for rank in range(trellis.sizes[j]):
        position = trellis.kept[j, rank]
        mass = reached[j, position]
        for i in range(width):
            linked[j, i] += mass * trellis.transitions[position, i]
    null, total = trellis.nulls[j], ZERO
    for i in range(width):
        mass = linked[j, i] * trellis.emissions[j, i] * np.float32(i < states)
        linked[j, i] = mass
        total += mass + null * reached[j, i]
    scale = trellis.scales[j] = np.float32(1) / total
    for i in range(width):
        mass = (linked[j, i] + null * reached[j, i]) * scale
        within = np.float32(mass > beam)
        reached[j + 1, i] = mass * within
        linked[j, i] *= within
    size = 0  # to spare a branch, every position is written, and a dropped one is overwritten
    for position in range(states + 1):
        trellis.kept[j + 1, np.uint64(size)] = position
        size += reached[j + 1, position] > 0
    trellis.sizes[j + 1] = size


@step(_nrt=False, forceinline=True)
def _backward(trellis: Trellis, states: int, j: int) -> None:
    """Go back over word j. This completes its posteriors, and adds its jumps."""
    beta = trellis.backward
    before, after = j & 1, (j + 1) & 1  # its two rows take turns
    for rank in range(trellis.sizes[j]):
        beta[before, trellis.kept[j, rank]] = 0
    for next_rank in range(trellis.sizes[j + 1]):
        state = trellis.kept[j + 1, next_rank]
        share = beta[after, state] * trellis.scales[j]
        trellis.posteriors[j, state] *= share
        beta[before, state] += trellis.nulls[j] * share  # read later only if the state was kept before too
        ahead = trellis.emissions[j, state] * share if state < states else ZERO
        for rank in range(trellis.sizes[j]):
            position = trellis.kept[j, rank]
            onward = trellis.transitions[position, state] * ahead
            beta[before, position] += onward
            trellis.jumps[position, state] += trellis.reached[j, position] * onward
