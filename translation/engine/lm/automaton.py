"""A backoff model as an automaton: a state is one integer, and each n-gram is one arc in a hash table.

A state is the longest end of the history that the model can tell from a shorter one, so two histories
with the same state score every continuation alike.
"""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numba import int32, int64

from translation.engine.lm.ngrams import END, MARKS, START, UNKNOWN, NgramLevel
from workbench.core.compute.arrays import Array
from workbench.core.compute.kernels import kernel, step
from workbench.core.compute.sorting import pair_keys, stable_order

NO_CONTEXT = 0  # the state of the empty history
FREE = -1  # the `state` of an unused slot
SLOTS_PER_ARC = 2
_MIX = np.uint64(0x9E3779B97F4A7C15)  # odd, with evenly spread bits. Stored tables depend on it

# These are not marked as aligned: saving loses the mark, and numba would compile its kernels twice.
ARC = np.dtype([("state", np.int32), ("word", np.int32), ("log_p", np.float32), ("next", np.int32)])
# `words` has bit `word % 64` set for each arc. It answers most misses without a visit to the table.
STATE = np.dtype([("words", np.int64), ("backoff", np.float32), ("shorter", np.int32)])


class Automaton(NamedTuple):
    arcs: Array  # ARC: the unigrams by id, then the other n-grams, open-addressed
    states: Array  # STATE
    start: int  # the state after `<s>`
    end: int  # the id of `</s>`, which is the last
    unknown: int  # the id of `<unk>`
    order: int

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Automaton":
        start, end, unknown, order = arrays["numbers"].tolist()
        return cls(arrays["arcs"], arrays["states"], start, end, unknown, order)

    def to_arrays(self) -> dict[str, Array]:
        numbers = np.array([self.start, self.end, self.unknown, self.order])
        return {"arcs": self.arcs, "states": self.states, "numbers": numbers}


@step(_nrt=False)
def advance(automaton: Automaton, state: int, word: int) -> tuple[float, int]:
    """The natural log probability of `word`, which must be an id of the model, and the state after it."""
    log_p = 0.0
    at = int64(state)
    while at != NO_CONTEXT:
        history = automaton.states[at]
        may_have_arc = (history["words"] >> (word & 63)) & 1
        if may_have_arc:
            arc = automaton.arcs[_slot(automaton, at, word)]
            if arc["state"] != FREE:
                return log_p + arc["log_p"], arc["next"]
        log_p += history["backoff"]
        at = history["shorter"]
    arc = automaton.arcs[word]
    return log_p + arc["log_p"], arc["next"]


@step(_nrt=False, forceinline=True)
def _slot(automaton: Automaton, state: int, word: int) -> int:
    """Where the arc is, or the free slot where it belongs."""
    arcs, first = automaton.arcs, automaton.end + 1
    key = np.uint64((state << 32) | word)
    hashed = int64((key * _MIX) >> np.uint64(32))
    slot = first + ((hashed * (len(arcs) - first)) >> 32)  # scales 32 bits to the table without a division
    while arcs[slot]["state"] != FREE and (arcs[slot]["state"] != state or arcs[slot]["word"] != word):
        slot = slot + 1 if slot + 1 < len(arcs) else first
    return slot


def build_automaton(levels: list[NgramLevel]) -> Automaton:
    """The automaton of n-grams whose prefixes are all present. Their suffixes need not be."""
    size = len(levels[0].word) - len(MARKS)
    numbers, backoffs = _number_states(levels)
    states = np.zeros(len(backoffs), STATE)
    states["backoff"] = backoffs
    arcs = np.zeros(size + len(MARKS) + SLOTS_PER_ARC * sum(len(level.word) for level in levels[1:]) + 1, ARC)
    arcs["state"] = FREE
    unigrams = _arcs(levels[0], np.array([NO_CONTEXT]), numbers[0])
    arcs[: len(unigrams)] = unigrams
    start = int(numbers[0][size + START])
    automaton = Automaton(arcs, states, start, end=size + END, unknown=size + UNKNOWN, order=len(levels))
    for level, contexts, own in zip(levels[1:], numbers, numbers[1:], strict=False):
        _insert(automaton, _arcs(level, contexts, own))
    return automaton


def _number_states(levels: list[NgramLevel]) -> tuple[list[Array], Array]:
    """Each n-gram's own state, or NO_CONTEXT if it needs none; and each state's backoff weight."""
    numbers, backoffs = [], [np.zeros(1, np.float32)]
    for level, longer in pairwise(levels):
        needed = level.backoff != 0
        needed[longer.context] = True
        numbers.append(needed * (np.cumsum(needed, dtype=np.int32) + sum(map(len, backoffs)) - 1))
        backoffs.append(level.backoff[needed])
    return [*numbers, np.zeros(len(levels[-1].word), np.int32)], np.concatenate(backoffs)


def _arcs(level: NgramLevel, context_states: Array, own_states: Array) -> Array:
    arcs = np.empty(len(level.word), ARC)
    arcs["state"], arcs["word"] = context_states[level.context], level.word
    arcs["log_p"], arcs["next"] = level.log_p, own_states
    return arcs


@kernel(_nrt=False)
def _insert(automaton: Automaton, arcs: Array) -> None:
    """Add the n-grams of one order, after all shorter ones."""
    for index in range(len(arcs)):
        arc = arcs[index]
        history = automaton.states[arc["state"]]
        shorter_log_p, shorter = advance(automaton, history["shorter"], arc["word"])
        if np.isnan(arc["log_p"]):
            arc["log_p"] = history["backoff"] + shorter_log_p
        if arc["next"] == NO_CONTEXT:
            arc["next"] = shorter
        else:
            automaton.states[arc["next"]]["shorter"] = shorter
        history["words"] |= 1 << (arc["word"] & 63)
        automaton.arcs[_slot(automaton, int64(arc["state"]), arc["word"])] = arc


@kernel(_nrt=False)
def score_sentences(automaton: Automaton, tokens: Array, offsets: Array, scores: Array) -> None:
    """Add each sentence's log probability, that of `</s>` included, to `scores`."""
    for sentence in range(len(scores)):
        state = int32(automaton.start)
        for position in range(offsets[sentence], offsets[sentence + 1]):
            log_p, state = advance(automaton, state, tokens[position])
            scores[sentence] += log_p
        scores[sentence] += advance(automaton, state, int32(automaton.end))[0]


def levels_of(automaton: Automaton) -> list[NgramLevel]:
    """The n-grams that the automaton was built from, each order sorted by context and word."""
    arcs = automaton.arcs[: automaton.end + 1]
    others = automaton.arcs[automaton.end + 1 :]
    others = others[others["state"] != FREE]
    row_of_state = np.zeros(len(automaton.states), np.int32)
    levels, last = [], NO_CONTEXT  # states are numbered order by order
    for _ in range(automaton.order):
        context = row_of_state[arcs["state"]]
        by_context = stable_order(pair_keys(context, arcs["word"]))
        arcs = arcs[by_context]
        own = arcs["next"] > last
        row_of_state[arcs["next"][own]] = np.flatnonzero(own)
        backoff = np.where(own, automaton.states["backoff"][arcs["next"]], np.float32(0))
        levels.append(NgramLevel(context[by_context], arcs["word"], arcs["log_p"], backoff))
        first, last = last + 1, last + int(own.sum())
        arcs = others[(others["state"] >= first) & (others["state"] <= last)]
    return levels
