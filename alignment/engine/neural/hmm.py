"""Link posteriors from similarities: an HMM in each direction, with nothing to train."""

import threading
from typing import NamedTuple

import numpy as np

from alignment.engine.generative.trellis import Trellis, forward_backward, padded
from workbench.core.compute.arrays import Array
from workbench.core.compute.kernels import kernel, step

BEAM = 1e-5
FIRST_ROOM = 100  # words
JUMP_DECAY = 1.3  # a jump's weight is its distance from the next position, plus 1, to the minus this
CROWDING = 0.2  # an emission is divided by this power of its row's and its column's sums
LEAST_EMISSION = 1e-10  # as a share of the word's best

_scratch = threading.local()


class Temper(NamedTuple):
    """How an HMM reads similarities."""

    sharpness: float  # an emission is exp(sharpness * similarity)
    null_similarity: float  # a word with no better match than about this is left unlinked


def posteriors(similarity: Array, temper: Temper, support: Array | None = None) -> tuple[Array, Array]:
    """The forward and the reverse posteriors. All arrays are [source word, target word].

    Forward, each target word chooses a source word. `support` multiplies the emissions.
    """
    emissions = np.exp(temper.sharpness * similarity)
    if support is not None:
        emissions *= support
    emissions /= emissions.sum(axis=1, keepdims=True) ** CROWDING * emissions.sum(axis=0) ** CROWDING
    null = np.exp(temper.sharpness * temper.null_similarity * (1 - 2 * CROWDING))
    trellis = _trellis_for(max(similarity.shape))
    forward, reverse = emissions.T.copy(), emissions
    for table in (forward, reverse):
        _replace_by_posteriors(table, null, trellis)
    return forward.T, reverse


def _trellis_for(words: int) -> Trellis:
    """This thread's work space. It grows only as needed, since a small one stays in the processor's cache."""
    if getattr(_scratch, "room", 0) < words:
        _scratch.room = max(words, FIRST_ROOM)
        _scratch.trellis = Trellis.new(BEAM, _scratch.room)
    trellis: Trellis = _scratch.trellis
    return trellis


@kernel
def _replace_by_posteriors(emissions: Array, null: float, trellis: Trellis) -> None:
    """`emissions` is [emitted word, state]."""
    words, states = emissions.shape
    for word in range(words):
        best = null
        for state in range(states):
            best = max(best, emissions[word, state])
        trellis.nulls[word] = null / best + LEAST_EMISSION
        for state in range(states):
            trellis.emissions[word, state] = emissions[word, state] / best + LEAST_EMISSION
    _set_transitions(trellis, states)
    forward_backward(trellis, states, words)
    for word in range(words):
        for state in range(states):
            emissions[word, state] = min(trellis.posteriors[word, state], 1)


@step
def _set_transitions(trellis: Trellis, states: int) -> None:
    weights = np.empty(states + 1, np.float32)
    for distance in range(states + 1):
        weights[distance] = (1.0 + distance) ** -JUMP_DECAY
    for position in range(states + 1):
        following = 0 if position == states else position + 1  # the last position stands for the start
        total = 0.0
        for state in range(states):
            total += weights[abs(state - following)]
        for state in range(padded(states)):
            trellis.transitions[position, state] = (
                weights[abs(state - following)] / total if state < states else 0
            )
        trellis.endings[position] = 1 / (1 + states - following)
