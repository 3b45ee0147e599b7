"""A partial translation's state, and what extending it by one phrase scores."""

from typing import NamedTuple

import numpy as np
from numba import int32, int64, uint64

from translation.engine.phrases.context import ScoredPhrases, score_after
from translation.engine.phrases.extraction import DISCONTINUOUS, MONOTONE, SWAP
from translation.engine.search.lattice import NONE, write_arc
from workbench.core.compute.arrays import Array
from workbench.core.compute.kernels import step

HYPOTHESIS = np.dtype(
    [
        ("key", np.uint64),  # a hash of all that later scores depend on
        ("future", np.float64),  # the estimate for the uncovered words, less that for the whole sentence
        ("forward", np.float32, 3),  # of the last option
        ("arc", np.int32),
        ("gap", np.int32),  # the first uncovered position
        ("window", np.int32),  # bit i: position gap + i is covered
        ("start", np.int32),  # of the last phrase
        ("stop", np.int32),
        ("word_state", np.int32),
        ("tag_state", np.int32),
    ],
    align=True,
)

# A source span that a hypothesis may translate next.
EDGE = np.dtype(
    [
        ("rank", np.float32),  # its estimate, without that of an option
        ("future", np.float32),  # what covering the span adds to the hypothesis's
        ("hypothesis", np.int32),
        ("option", np.int32),  # the next to try
        ("start", np.int32),
        ("length", np.int16),
        ("orientation", np.int16),
    ],
    align=True,
)

_MIX = np.uint64(0x9E3779B97F4A7C15)


class Scoring(NamedTuple):
    """A text's options and language models under one set of weights."""

    options: Array  # as in `Ranked`
    words: ScoredPhrases
    tags: ScoredPhrases
    word_weight: float
    tag_weight: float
    distortion_weight: float
    lexicalised: bool


@step(_nrt=False, forceinline=True)
def orientation_after(last_start: int, last_stop: int, start: int, stop: int) -> int:
    """How the source span `start:stop` lies to the one that was translated last."""
    if start == last_stop:
        return MONOTONE
    return SWAP if stop == last_start else DISCONTINUOUS


@step(_nrt=False, forceinline=True)
def count_low_ones(bits: int) -> int:
    """How many bits are set in a row, from the lowest. At least one bit must be clear."""
    count = 0
    while (bits >> count) & 1:
        count += 1
    return count


@step(_nrt=False, forceinline=True)
def begin(scoring: Scoring, arcs: Array, empty: np.void) -> None:
    """Write the hypothesis that covers nothing, and the first arc."""
    arc = arcs[0]
    arc["score"], arc["previous"], arc["rival"], arc["option"] = 0.0, NONE, NONE, NONE
    empty["future"] = empty["forward"][0] = empty["forward"][1] = empty["forward"][2] = 0.0
    empty["arc"] = empty["gap"] = empty["window"] = empty["start"] = empty["stop"] = 0
    empty["word_state"], empty["tag_state"] = scoring.words.automaton.start, scoring.tags.automaton.start


@step(_nrt=False, forceinline=True)
def extend(scoring: Scoring, arcs: Array, old: np.void, edge: np.void, new: np.void, complete: bool) -> None:
    """Write `new`, the hypothesis that an edge's current option leads to from `old`, and write its arc.

    `new["arc"]` must already hold that arc's number. `complete` says that no word is left after it.
    """
    option = scoring.options[edge["orientation"], edge["option"]]
    start, first, after = edge["start"], option["first_word"], option["stop_word"]
    words, new["word_state"] = score_after(scoring.words, old["word_state"], first, after, complete)
    tags, new["tag_state"] = score_after(scoring.tags, old["tag_state"], first, after, complete)
    score = arcs[old["arc"]]["score"] + old["forward"][edge["orientation"]] + option["score"]
    score += scoring.word_weight * words + scoring.tag_weight * tags
    score -= scoring.distortion_weight * abs(start - old["stop"])
    write_arc(arcs, new["arc"], score, old["arc"], option["candidate"], start)
    phrase_bits = ((1 << edge["length"]) - 1) << (start - old["gap"])
    window = old["window"] | phrase_bits
    closed = count_low_ones(window)  # how far the first gap moves on
    new["gap"], new["window"] = old["gap"] + closed, window >> closed
    new["start"], new["stop"] = start, start + edge["length"]
    new["future"] = old["future"] + edge["future"]
    for orientation in range(3):
        new["forward"][orientation] = option["forward"][orientation]
    new["key"] = uint64(0) if complete else _key(new, option["tally"], scoring.lexicalised)


@step(_nrt=False, forceinline=True)
def _key(new: np.void, tally: int, lexicalised: bool) -> np.uint64:
    """A hash of all that later scores depend on, so that hypotheses with equal keys can be recombined.

    The last phrase's start counts only if a swap can follow. The stack and the window imply the gap.
    """
    bit_before = new["start"] - 1 - new["gap"]  # the window's bit for the word before the last phrase
    can_swap = lexicalised and bit_before >= 0 and not (new["window"] >> bit_before) & 1
    swap_start = int32(new["start"] if can_swap else 0)
    states, coverage = (new["word_state"], new["tag_state"]), (new["window"], new["stop"])
    key = uint64(0)
    for high, low in (states, coverage, (tally, swap_start)):  # two 32-bit values in each round
        packed = uint64((int64(high) << 32) | low)
        key = (key ^ (key >> uint64(29)) ^ packed) * _MIX
    return key
